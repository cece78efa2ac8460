//! `git discuss ci`: a panel and a gate for a pull request. `docs/ci.md` describes both.
//!
//! A job does all that waits, whatever event started it. So a dropped job loses nothing, and one
//! that is run again does nothing.

mod acts;
mod branch;
mod config;
pub mod defuse;
mod gate;
mod guarded;
mod panel;
mod pass;
mod record;
mod scratch;
mod summary;
mod trust;
mod visit;
pub mod workflows;

use std::io::Write;
use std::path::Path;

use git2::Oid;
use tokio_util::sync::CancellationToken;

use crate::error::{Context, Result};
use crate::forge::{self, Job, Kind, State};
use crate::turn::Progress;
use branch::Branch;
pub use gate::{Gate, Verdict};
use scratch::Scratch;

pub struct Outcome {
    pub gate: Gate,
    /// The commit that was judged.
    pub commit: Oid,
    summary: String,
}

/// None where the job is not for an open pull request. A cancelled job keeps its finished turns.
pub fn run(cancel: &CancellationToken) -> Result<Option<Outcome>> {
    let Some(job) = Job::from_environment()? else { return Ok(None) };
    let scratch = Scratch::new(&job)?;
    let outcome = match forge::connect(&job)? {
        Some(forge) => visit::run(&job, &*forge, &scratch, cancel)?,
        None => Some(preview(&job, &scratch)?),
    };
    if let Some(outcome) = &outcome {
        let discussions = serde_json::to_string(&outcome.gate.verdicts).context("the job's outputs")?;
        let (state, commit) = (serde_json::json!(outcome.gate.outcome().0), outcome.commit);
        // JSON has no line break, so no value can start another output.
        let outputs = format!(
            "state={}\ncommit={commit}\ndiscussions={discussions}",
            state.as_str().unwrap_or_default()
        );
        append(job.output_file.as_deref(), &outputs)?;
        append(job.summary_file.as_deref(), &outcome.summary)?;
    }
    Ok(outcome)
}

/// With no secrets and no write access, a job can only say what waits for one that has them.
fn preview(job: &Job, scratch: &Scratch) -> Result<Outcome> {
    let branch = Branch::fetch(scratch, job, job.base_branch.as_deref().unwrap_or_default(), None)?;
    let (mut paths, needs_review) = branch.subjects()?;
    paths.extend(needs_review.then(|| branch.review_path()));
    let guard = guarded::Guard {
        branch: &branch,
        ledger: &Default::default(),
        paths: &paths,
        unvoted: Default::default(),
    };
    let gate = Gate {
        verdicts: paths
            .iter()
            .map(|path| Verdict::bare(path, State::Pending, gate::ASK.to_owned()))
            .collect(),
        unapproved: guard.changes(branch.head)?.into_iter().map(|change| change.what).collect(),
        ..Gate::default()
    };
    let label = if job.kind == Kind::Gitea { ", and then any new label," } else { "" };
    let footer = format!(
        "This job has no secrets and no write access, so it calls no model and sets no status. \
        A comment `/run` from someone with write access{label} starts one that does."
    );
    Ok(Outcome { summary: summary::write(&gate, None, Some(&footer)), gate, commit: branch.head })
}

fn append(file: Option<&Path>, text: &str) -> Result<()> {
    let Some(file) = file else { return Ok(()) };
    let opened = std::fs::File::options().create(true).append(true).open(file);
    opened.and_then(|mut opened| writeln!(opened, "{text}")).context(file.display())
}

/// Reports progress.
pub fn log(text: &str) {
    // A log that nobody reads is no reason to leave the status unset.
    let _ = writeln!(std::io::stderr(), "{}", defuse::for_log(text));
}

fn log_progress(progress: Progress) {
    match progress {
        Progress::Calling(callees) => callees
            .iter()
            .for_each(|callee| log(&format!("Asking {}: {}", callee.participant, callee.destination))),
        Progress::Answered { participant, result } => log(&format!("{participant}: {result}")),
        Progress::Waiting | Progress::Signal { .. } | Progress::Step(_) => {}
    }
}
