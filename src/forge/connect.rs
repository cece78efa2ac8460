//! Choosing the job's forge.

use super::job::{Job, Kind};
use super::pull::Forge;
use super::{gitea, github, gitlab};
use crate::error::Result;

/// Connects to the job's forge. `None` where the job has no token that may write.
pub fn connect(job: &Job) -> Result<Option<Box<dyn Forge>>> {
    let Some(token) = job.token.as_deref().filter(|_| !job.read_only) else { return Ok(None) };
    Ok(Some(match job.kind {
        Kind::GitHub => Box::new(github::connect(job, token)?),
        Kind::Gitea => Box::new(gitea::connect(job, token)?),
        Kind::GitLab => Box::new(gitlab::connect(job, token)?),
    }))
}
