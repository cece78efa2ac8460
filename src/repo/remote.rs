//! The branch on the remote that discussions are shared through.

use git2::Oid;

use super::open::Repo;
use crate::error::{Error, Result};

#[derive(Debug, Clone)]
pub struct Upstream {
    /// A remote's name, or a URL.
    pub remote: String,
    pub branch: String,
}

impl std::fmt::Display for Upstream {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        // A URL may hold a token.
        let remote = if self.remote.contains("://") { "the remote" } else { &self.remote };
        write!(f, "{} on {remote}", self.branch)
    }
}

impl Repo {
    /// Where `git push` would send this branch.
    pub fn upstream(&self) -> Result<Upstream> {
        let branch = self.branch().ok_or_else(|| {
            Error::new("HEAD is detached, so there is no branch to push").hint("Switch to a branch first.")
        })?;
        let config = self.config()?;
        let of_branch = |key: &str| config.get(&format!("branch.{branch}.{key}"));
        let named = of_branch("pushRemote")
            .or(config.get("remote.pushDefault"))
            .or(of_branch("remote"))
            .filter(|remote| *remote != ".");
        let remote = named.or(config.get("remote.origin.url").map(|_| "origin"));
        let remote = remote.ok_or_else(|| {
            Error::new(format!("the branch {branch} has no remote"))
                .hint("Add one with `git remote add origin URL`.")
        })?;
        // A branch that only tracks main must never be pushed to it.
        let tracked = of_branch("merge").filter(|_| config.get("push.default") == Some("upstream"));
        Ok(Upstream {
            remote: remote.to_owned(),
            branch: tracked.map_or(&*branch, |name| name.trim_start_matches("refs/heads/")).to_owned(),
        })
    }

    /// Never by force.
    pub fn push(&self, upstream: &Upstream) -> Result<()> {
        self.git(["push", "--quiet", "--", &upstream.remote, &format!("HEAD:refs/heads/{}", upstream.branch)])
            .map(drop)
    }

    /// The remote branch's newest commit; None if the remote has no such branch.
    pub fn fetch(&self, upstream: &Upstream) -> Result<Option<Oid>> {
        let name = format!("refs/heads/{}", upstream.branch);
        match self.git(["fetch", "--quiet", "--no-tags", "--", &upstream.remote, &name]) {
            Ok(_) => Ok(Some(self.commit_id(self.git(["rev-parse", "FETCH_HEAD"])?.trim())?)),
            Err(_)
                if self
                    .git(["ls-remote", "--", &upstream.remote, &name])
                    .is_ok_and(|found| found.is_empty()) =>
            {
                Ok(None)
            }
            Err(error) => Err(error),
        }
    }

    /// Whether HEAD's history holds this commit.
    pub fn has_merged(&self, commit: Oid) -> Result<bool> {
        let head = self.commit_id("HEAD")?;
        Ok(head == commit || self.git.graph_descendant_of(head, commit)?)
    }
}
