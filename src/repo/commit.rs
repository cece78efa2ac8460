//! Committing our own files with the repository's hooks and signing.

use git2::RepositoryState;

use super::lock::Lock;
use super::open::Repo;
use super::program::literal;
use crate::error::{Context, Error, Result};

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
        Err(Error::refused(format!("a git {operation} is under way"))
            .hint(format!("Mend any conflicted discussion with `git discuss merge`, then run {go_on}.")))
    }

    /// Commits this file and the tracked `others` alone, and returns the commit's id. `in_head` is the path that HEAD has it at.
    pub fn commit_file(
        &self,
        lock: &Lock,
        path: &str,
        in_head: Option<&str>,
        others: &[&str],
        message: &str,
    ) -> Result<String> {
        let (pathspec, former) = (literal(path), in_head.filter(|former| *former != path).map(literal));
        if in_head != Some(path) {
            self.stage(lock, path)?;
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
        let pathspecs: Vec<String> = others.iter().map(|other| literal(other)).chain(former).collect();
        commit.extend(pathspecs.iter().map(String::as_str));
        self.git_committing(lock, path, &commit)?;
        others.iter().try_for_each(|other| self.refresh_index(lock, other))?;
        Ok(self.commit_id("HEAD")?.to_string())
    }

    /// Commits these tracked files alone, which may be more than a command line holds.
    pub fn commit_files(&self, lock: &Lock, paths: &[&str], message: &str) -> Result<String> {
        let pathspecs: Vec<String> = paths.iter().map(|path| literal(path)).collect();
        let list = self.state_dir().join("paths");
        std::fs::write(&list, pathspecs.join("\0")).context(list.display())?;
        let from_list = format!("--pathspec-from-file={}", list.display());
        let options = ["--quiet", "--only", "--cleanup=whitespace", "--pathspec-file-nul", &from_list];
        self.git_locked(lock, &[&["commit", "--message", message], &options[..]].concat())?;
        // A hook may have changed them, and the index would then keep their old text.
        self.git_locked(lock, &["reset", "--quiet", "--pathspec-file-nul", &from_list])?;
        Ok(self.commit_id("HEAD")?.to_string())
    }

    pub fn stage(&self, lock: &Lock, path: &str) -> Result<()> {
        self.git_locked(lock, &["add", "--sparse", "--", &literal(path)]).map(drop)
    }

    /// Makes git know of a file, and stages none of its text.
    pub fn intend_to_add(&self, lock: &Lock, path: &str) -> Result<()> {
        self.git_locked(lock, &["add", "--intent-to-add", "--sparse", "--", &literal(path)]).map(drop)
    }

    /// Commits the whole work tree of a repository that we have made.
    pub fn commit_everything(&self, message: &str) -> Result<()> {
        self.git(["add", "--force", "."])?;
        self.git(["commit", "--quiet", "--message", message]).map(drop)
    }

    /// The last commit's message and changed files, as git prints them.
    pub fn show_last_commit(&self) -> Result<String> {
        self.git(["show", "--stat", "--no-color", "--no-show-signature"])
    }

    /// After a hook has changed the file during a partial commit, git's index still has the old one.
    pub fn refresh_index(&self, lock: &Lock, path: &str) -> Result<()> {
        self.git_locked(lock, &["reset", "--quiet", "--", &literal(path)]).map(drop)
    }
}
