//! The frame around every command that writes: its flags, the push, and printing what it did.

use std::time::Instant;

use tokio_util::sync::CancellationToken;

use super::exit::Exit;
use super::flags::{CallFlags, FileArg};
use super::output::{Output, Page};
use super::progress::attend;
use super::render;
use crate::actions::{Action, Command, Listener, Report, Runner, Target};
use crate::archive::Archive;
use crate::error::{Error, Result};
use crate::repo::Repo;
use crate::repo::remote::Upstream;
use crate::store::{Policy, Store, sync};

#[derive(Debug, Clone, Default, clap::Args)]
pub struct WriteFlags {
    /// Write the file, and leave the commit to you
    #[arg(long, conflicts_with = "push", help_heading = "Commit")]
    no_commit: bool,
    /// Push afterwards, merging what others have pushed
    #[arg(long, help_heading = "Commit")]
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
        Self { is_shown: report.is_of_folder, report, extra: serde_json::json!({}) }
    }
}

impl WriteFlags {
    /// Sends one command to the runner. `calls` is None for one that calls nobody.
    pub fn send(
        &self,
        out: &Output,
        calls: Option<&CallFlags>,
        target: Target<'_>,
        command: &Command,
    ) -> Result<Exit> {
        self.perform(out, calls, |runner| runner.run(target, command))
    }

    /// Gives `command` a runner, pushes if asked to, and prints the result.
    pub fn perform<T: Into<Outcome>>(
        &self,
        out: &Output,
        calls: Option<&CallFlags>,
        command: impl FnOnce(&Runner<'_>) -> Result<T>,
    ) -> Result<Exit> {
        let began = Instant::now();
        let store =
            Store::with_policy(Repo::discover()?, Policy { no_commit: self.no_commit, ..Policy::default() });
        let upstream = self.push.then(|| store.repo.upstream()).transpose()?;
        let (listener, live) = calls.map(|_| attend(&store.repo, out.json)).transpose()?.unzip();
        let listener: Listener = listener.unwrap_or_default();
        let cancel = listener.cancel.clone();
        let runner = Runner::new(&store, calls.map(CallFlags::options).unwrap_or_default(), listener);
        let result = command(&runner);
        live.inspect(|live| live.finish());
        let mut outcome: Outcome = result?.into();
        let pushed = upstream.map(|upstream| push(&store, &upstream, &cancel)).transpose();
        outcome.report.notes.extend(pushed.iter().flatten().flatten().cloned());
        let exit = outcome.print(out, &store.repo, began)?;
        pushed.map(|_| exit)
    }
}

/// Pushes, and returns the notes that say so, with what a lost race has brought in.
fn push(store: &Store, upstream: &Upstream, cancel: &CancellationToken) -> Result<Vec<String>> {
    let before = store.repo.commit_id("HEAD")?;
    let pushed = sync::push(store, upstream, cancel)?;
    let arrived = if pushed.merges == 0 { Vec::new() } else { Archive::of(store).arrivals(before)? };
    let news = arrived.iter().map(|arrival| format!("Arrived in {}: {}", arrival.path, arrival.summary()));
    Ok(std::iter::once(format!("Pushed to {}.", pushed.upstream)).chain(news).collect())
}

impl Outcome {
    pub fn print(&self, out: &Output, repo: &Repo, began: Instant) -> Result<Exit> {
        let report = &self.report;
        if out.json {
            let mut json = serde_json::json!(report);
            self.extra.as_object().into_iter().flatten().for_each(|(key, value)| json[key] = value.clone());
            out.print_json(&json)?;
        } else if !report.all_failed() || report.commit.is_some() {
            let mut page = Page::new(Some(repo));
            if !self.is_shown {
                render::entries(&mut page, report);
            }
            render::result(page.gap(), report, repo, began.elapsed()).print()?;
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
    pub fn decide(self, out: &Output, action: Action) -> Result<Exit> {
        self.write.send(
            out,
            None,
            self.file.target(),
            &Command::Act(action, self.message.unwrap_or_default()),
        )
    }
}
