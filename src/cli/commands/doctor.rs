//! `git discuss doctor`

use crate::cli::flags::{CallFlags, FileArg};
use crate::cli::output::{BOLD, DIM, GREEN, PLAIN, Page, RED};
use crate::cli::{Exit, Output};
use crate::error::Result;
use crate::rules::template::DEFAULT_TEMPLATE;
use crate::turn::Workspace;

const FILE_HELP: &str = "Look at this discussion's roster [default: all participants]";

/// Show which model each participant gets and why, and what is missing
#[derive(clap::Args)]
#[command(mut_arg("file", |file| file.help(FILE_HELP)), after_help = "Example:\n  git discuss doctor")]
pub struct Args {
    #[command(flatten)]
    file: FileArg,
    #[command(flatten)]
    calls: CallFlags,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Exit> {
        let mut workspace = Workspace::anywhere()?;
        self.calls.apply(&mut workspace);
        let (names, roster) = if self.file.file.is_some() {
            let roster = workspace.load(&self.file.find(&workspace)?)?.document.settings.participants;
            (roster.clone(), roster)
        } else {
            (
                workspace.catalog.participant_names(),
                workspace
                    .catalog
                    .template(DEFAULT_TEMPLATE)
                    .map(|template| template.participants.clone())
                    .unwrap_or_default(),
            )
        };
        let (findings, profiles) = (
            workspace.diagnose(),
            names.iter().map(|name| workspace.profile(name, &roster)).collect::<Vec<_>>(),
        );
        out.show(
            &workspace.repo,
            &serde_json::json!({"checks": findings, "participants": profiles}),
            |page| {
                for finding in &findings {
                    mark(page, finding.ok).cell(BOLD, finding.subject, 14).line(PLAIN, &finding.detail);
                }
                // Neighbours that get the same model for the same reason share their lines.
                for group in profiles.chunk_by(|a, b| {
                    a.model.is_some()
                        && (&a.model, &a.reason, &a.problem) == (&b.model, &b.reason, &b.problem)
                }) {
                    let (first, names) = (
                        &group[0],
                        group.iter().map(|profile| format!("@{}", profile.name)).collect::<Vec<_>>(),
                    );
                    mark(page.gap(), first.problem.is_none()).line(BOLD, names.join(" "));
                    if let Some(target) = first.model.as_ref().or(first.source.as_ref()) {
                        let endpoint = first
                            .endpoint
                            .as_ref()
                            .map(|endpoint| format!(" at {endpoint}"))
                            .unwrap_or_default();
                        page.add(PLAIN, format_args!("    {target}{endpoint}")).line(
                            DIM,
                            first.reason.as_ref().map(|reason| format!("  ({reason})")).unwrap_or_default(),
                        );
                    }
                    if let Some(problem) = &first.problem {
                        page.line(RED, format_args!("    {problem}"));
                    }
                }
            },
        )
    }
}

fn mark(page: &mut Page, ok: bool) -> &mut Page {
    if ok { page.add(GREEN, "ok  ") } else { page.add(RED, "no  ") }
}
