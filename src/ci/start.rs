//! From the job's environment to its outputs.

use std::io::Write;
use std::path::Path;

use tokio_util::sync::CancellationToken;

use super::branch::Branch;
use super::gate::{self, Gate, Verdict};
use super::job::{self, Outcome};
use super::subjects::Subjects;
use super::summary::Summary;
use super::{guarded, record, status};
use crate::error::{Context, Result};
use crate::forge::{self, Forge, Job, Kind, State, TOKEN_VARIABLE};
use crate::repo::scratch::{Origin, Scratch};

/// None where the job is not for an open pull request. A cancelled job keeps its finished turns.
pub fn run(cancel: &CancellationToken) -> Result<Option<Outcome>> {
    let Some(job) = Job::from_environment()? else { return Ok(None) };
    let origin = Origin {
        url: job.git_url(),
        user: job.git_user(),
        token_variable: TOKEN_VARIABLE,
        token: job.token.as_deref(),
    };
    let scratch = Scratch::new(&origin)?;
    let outcome = match forge::connect(&job)? {
        Some(forge) if job.queued.is_some() => Some(queue(&job, &*forge, &scratch)?),
        Some(forge) if job.lacks_secrets => Some(without_secrets(&job, &*forge, &scratch)?),
        Some(forge) => job::run(&job, &*forge, &scratch, cancel)?,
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

/// A merge queue asks for the status on a commit of its own, which gets that of the pull request's head.
fn queue(job: &Job, forge: &dyn Forge, scratch: &Scratch) -> Result<Outcome> {
    let pull = forge.pull()?;
    let head = scratch.fetch_tip(&job.head_ref())?;
    let (state, reason) = match status::latest(forge, &pull, head)? {
        Some(status) if status.success => (State::Success, status.description),
        _ => (State::Failure, format!("Pull request {} is not decided.", job.number)),
    };
    let commit = scratch.fetch_tip(job.queued.as_deref().unwrap_or_default())?;
    status::set(job, forge, &pull, commit, (state, &reason), || Ok(()))?;
    let verdicts = vec![Verdict::bare(&format!("Pull request {}", job.number), state, reason.clone())];
    Ok(Outcome { gate: Gate { verdicts, ..Gate::default() }, commit, summary: reason })
}

/// Its token is not the account that keeps the record, so it passes only what needs no decision.
fn without_secrets(job: &Job, forge: &dyn Forge, scratch: &Scratch) -> Result<Outcome> {
    let (pull, mut outcome) = (forge.pull()?, preview(job, scratch)?);
    if outcome.gate.verdicts.is_empty() && scratch.remote_has(&record::reference(job.number))? {
        outcome.gate.verdicts.push(Verdict::bare("The record", State::Pending, gate::ASK.to_owned()));
    }
    let (state, reason) = outcome.gate.outcome();
    let reason = if state == State::Success { &reason } else { gate::ASK };
    status::set(job, forge, &pull, outcome.commit, (state, reason), || Ok(())).map(|()| outcome)
}

/// With no secrets and no write access, a job can only say what waits for one that has them.
fn preview(job: &Job, scratch: &Scratch) -> Result<Outcome> {
    let branch = Branch::fetch(scratch, job, job.base_branch.as_deref().unwrap_or_default(), None)?;
    let Subjects { documents: mut paths, needs_review, .. } = branch.subjects(branch.head)?;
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
        "This job has no secrets, so it calls no model and counts no vote. \
        A comment `/run` from someone with write access{label} starts one that does."
    );
    let summary = Summary::plain(&gate, vec![footer]).write();
    Ok(Outcome { summary, gate, commit: branch.head })
}

fn append(file: Option<&Path>, text: &str) -> Result<()> {
    let Some(file) = file else { return Ok(()) };
    let opened = std::fs::File::options().create(true).append(true).open(file);
    opened.and_then(|mut opened| writeln!(opened, "{text}")).context(file.display())
}
