//! Committing one file with the repository's hooks and signing.

use git2::RepositoryState;

use super::{Lock, Repo, literal};
use crate::error::{Error, Result};

impl Repo {
    /// The git command that has stopped halfway, if one has.
    pub fn operation(&self) -> Option<&'static str> {
        Some(match self.git.state() {
            RepositoryState::Clean | RepositoryState::Bisect => return None,
            RepositoryState::Merge => "merge",
            RepositoryState::Revert | RepositoryState::RevertSequence => "revert",
            RepositoryState::CherryPick | RepositoryState::CherryPickSequence => "cherry-pick",
            RepositoryState::ApplyMailbox => "am",
            _ => "rebase",
        })
    }

    /// Refuses where a commit of one file would fail, or land in the middle of something else.
    pub fn check_idle(&self) -> Result<()> {
        let Some(operation) = self.operation() else { return Ok(()) };
        let go_on = format!("`git {operation} --continue` or `--abort`");
        Err(Error::new(format!("a git {operation} is under way"))
            .hint(format!("Mend any conflicted discussion with `git discuss merge`, then run {go_on}.")))
    }

    /// Commits this file alone, and returns the commit's id. `in_head` is the path that HEAD has it at.
    pub fn commit_file(
        &self,
        lock: &Lock,
        path: &str,
        in_head: Option<&str>,
        message: &str,
    ) -> Result<String> {
        let (pathspec, former) = (literal(path), in_head.filter(|former| *former != path).map(literal));
        if in_head != Some(path) {
            self.git_locked(lock, &["add", "--sparse", "--", &pathspec])?;
        }
        let mut commit = vec![
            "commit",
            "--quiet",
            "--only",
            "--cleanup=whitespace",
            "--message",
            message,
            "--",
            &pathspec,
        ];
        commit.extend(former.as_deref());
        self.git_committing(lock, path, &commit)?;
        Ok(self.commit_id("HEAD")?.to_string())
    }

    /// After a hook has changed the file during a partial commit, git's index still has the old one.
    pub fn refresh_index(&self, lock: &Lock, path: &str) -> Result<()> {
        self.git_locked(lock, &["reset", "--quiet", "--", &literal(path)]).map(drop)
    }
}
