//! From the job's environment to its outputs.

use std::io::Write;
use std::path::Path;

use tokio_util::sync::CancellationToken;

use super::branch::Branch;
use super::gate::{self, Gate, Verdict};
use super::job::{self, Outcome};
use super::{guarded, summary};
use crate::error::{Context, Result};
use crate::forge::{self, Job, Kind, State, TOKEN_VARIABLE};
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
