//! `git discuss doctor`

use crate::actions::doctor::{diagnose, profile};
use crate::actions::{Listener, Runner};
use crate::cli::exit::Exit;
use crate::cli::flags::{CallFlags, FileArg};
use crate::cli::output::{BOLD, DIM, GREEN, Output, PLAIN, Page, RED};
use crate::error::Result;
use crate::rules::template::DEFAULT_TEMPLATE;
use crate::store::Store;

const FILE_HELP: &str = "Only this discussion's roster";

/// Show each participant's model, and what is missing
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
        let store = Store::anywhere()?;
        let runner = Runner::new(&store, self.calls.options(), Listener::default());
        let (names, roster) = if self.file.file.is_some() {
            let members = store.load(&self.file.find(&store)?)?.roster;
            let roster: Vec<String> = members.iter().map(|member| member.name.clone()).collect();
            (roster.clone(), roster)
        } else {
            (
                store.catalog.participant_names(),
                store
                    .catalog
                    .template(DEFAULT_TEMPLATE)
                    .map(|template| template.participants.clone())
                    .unwrap_or_default(),
            )
        };
        let findings = [diagnose(&runner), crate::ci::diagnose(&store.repo)].concat();
        let profiles: Vec<_> = names.iter().map(|name| profile(&runner, name, &roster)).collect();
        out.show(&store.repo, &serde_json::json!({"checks": findings, "participants": profiles}), |page| {
            for finding in &findings {
                mark(page, finding.ok).cell(BOLD, finding.subject, 14).line(PLAIN, &finding.detail);
            }
            // Neighbours that get the same model for the same reason share their lines.
            for group in profiles.chunk_by(|a, b| {
                a.model.is_some() && (&a.model, &a.reason, &a.problem) == (&b.model, &b.reason, &b.problem)
            }) {
                let (first, names) =
                    (&group[0], group.iter().map(|profile| format!("@{}", profile.name)).collect::<Vec<_>>());
                mark(page.gap(), first.problem.is_none()).line(BOLD, names.join(" "));
                if let Some(target) = first.model.as_ref().or(first.source.as_ref()) {
                    let endpoint =
                        first.endpoint.as_ref().map(|endpoint| format!(" at {endpoint}")).unwrap_or_default();
                    page.add(PLAIN, format_args!("    {target}{endpoint}")).line(
                        DIM,
                        first.reason.as_ref().map(|reason| format!("  ({reason})")).unwrap_or_default(),
                    );
                }
                if let Some(problem) = &first.problem {
                    page.line(RED, format_args!("    {problem}"));
                }
            }
        })
    }
}

fn mark(page: &mut Page, ok: bool) -> &mut Page {
    if ok { page.add(GREEN, "ok  ") } else { page.add(RED, "no  ") }
}
