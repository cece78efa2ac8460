//! The frame around every command that writes: its flags, the push, and printing what it did.

use std::time::Instant;

use super::flags::{CallFlags, FileArg};
use super::{Exit, Output, Page, render};
use crate::error::{Error, Result};
use crate::turn::decide::Action;
use crate::turn::{Report, Workspace};

#[derive(Debug, Clone, Default, clap::Args)]
pub struct WriteFlags {
    /// Write the file, and leave the commit to you
    #[arg(long, conflicts_with = "push")]
    no_commit: bool,
    /// Push afterwards, merging what others have pushed meanwhile
    #[arg(long)]
    push: bool,
}

/// What a writing command prints.
pub struct Outcome {
    pub report: Report,
    /// More keys for its JSON.
    pub extra: serde_json::Value,
    /// Its entries have been printed as they came.
    pub is_shown: bool,
}

impl From<Report> for Outcome {
    fn from(report: Report) -> Self {
        Self { report, extra: serde_json::json!({}), is_shown: false }
    }
}

impl WriteFlags {
    /// Runs a command that writes, pushes if asked to, and prints the result.
    pub fn perform<T: Into<Outcome>>(
        &self,
        out: &Output,
        calls: Option<&CallFlags>,
        command: impl FnOnce(&Workspace) -> Result<T>,
    ) -> Result<Exit> {
        let (began, mut workspace) = (Instant::now(), Workspace::discover()?);
        workspace.commits = !self.no_commit;
        let upstream = self.push.then(|| workspace.repo.upstream()).transpose()?;
        let live = calls.map(|calls| calls.attend(&mut workspace, out)).transpose()?;
        let result = command(&workspace);
        live.inspect(|live| live.finish());
        let mut outcome: Outcome = result?.into();
        let pushed = upstream.map(|upstream| workspace.push(&upstream)).transpose();
        outcome
            .report
            .notes
            .extend(pushed.iter().flatten().map(|pushed| format!("Pushed to {}.", pushed.upstream)));
        let exit = outcome.print(out, &workspace, began)?;
        pushed.map(|_| exit)
    }
}

impl Outcome {
    pub fn print(&self, out: &Output, workspace: &Workspace, began: Instant) -> Result<Exit> {
        let report = &self.report;
        if out.json {
            let mut json = serde_json::json!(report);
            self.extra.as_object().into_iter().flatten().for_each(|(key, value)| json[key] = value.clone());
            out.print_json(&json)?;
        } else if !report.all_failed() || report.commit.is_some() {
            let mut page = Page::new(Some(&workspace.repo));
            if !self.is_shown {
                render::entries(&mut page, report);
            }
            render::result(page.gap(), report, &workspace.repo, began.elapsed()).print()?;
        }
        // Those who failed for the same reason share a line.
        let failures = report.failures.chunk_by(|a, b| a.error == b.error).map(|same| {
            let names: Vec<String> = same.iter().map(|failure| format!("@{}", failure.participant)).collect();
            Error::new(format!("{}: {}", names.join(" "), same[0].error))
        });
        if report.all_failed() {
            let causes: String = failures.map(|failure| format!("\n  {}", failure.message)).collect();
            return Err(Error::new(format!("{}: every call failed{causes}", report.path)));
        }
        failures.for_each(|failure| out.warn(&failure));
        Ok(if report.failures.is_empty() { Exit::Done } else { Exit::Partial })
    }
}

/// What each of a person's decisions takes.
#[derive(Debug, Clone, clap::Args)]
pub struct DecisionFlags {
    #[command(flatten)]
    pub file: FileArg,
    /// Why, for the record
    #[arg(long, short, value_name = "REASON", allow_hyphen_values = true)]
    message: Option<String>,
    #[command(flatten)]
    write: WriteFlags,
}

impl DecisionFlags {
    pub fn decide(&self, out: &Output, action: &Action) -> Result<Exit> {
        self.write.perform(out, None, |workspace| {
            let path = match action {
                Action::Reopen => {
                    workspace.archive().find_where(self.file.file.as_deref(), |state| state.is_settled())?
                }
                _ => self.file.find(workspace)?,
            };
            workspace.act(&path, action, self.message.as_deref().unwrap_or_default())
        })
    }
}
