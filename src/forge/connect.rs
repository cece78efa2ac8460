//! Choosing the job's forge.

use super::job::{Job, Kind};
use super::pull::{Forge, Protection};
use super::{gitea, github, gitlab};
use crate::error::{Error, Result};

/// Connects to the job's forge. `None` where the job has no token that may write.
pub fn connect(job: &Job) -> Result<Option<Box<dyn Forge>>> {
    let Some(token) = job.token.as_deref().filter(|_| !job.read_only) else { return Ok(None) };
    Ok(Some(match job.kind {
        Kind::GitHub => Box::new(github::connect(job, token)?),
        Kind::Gitea => Box::new(gitea::connect(job, token)?),
        Kind::GitLab => Box::new(gitlab::connect(job, token)?),
    }))
}

/// The rules for a merge into a branch of the repository at `remote`. None without a token.
pub fn protection(kind: Kind, remote: &str, branch: &str) -> Result<Option<Protection>> {
    let job = Job::outside_ci(kind, remote).ok_or_else(|| {
        Error::new("the remote `origin` is on no forge")
            .hint("Run this in a clone of the forge's repository.")
    });
    if Job::token().is_none() {
        return Ok(None);
    }
    connect(&job?)?.map(|forge| forge.protection(branch)).transpose()
}
