//! The work tree as a commit that no ref leads to, so that it can be reviewed like any other.

use std::fs::{self, File};

use git2::Oid;

use super::open::Repo;
use super::program::run;
use crate::error::{Context, Result};

impl Repo {
    /// HEAD with all that `git add --all` would stage; HEAD itself where that is nothing. Like
    /// `git stash create`, it writes only objects, which git prunes in time.
    pub fn work_tree_commit(&self) -> Result<Oid> {
        let head = self.commit_id("HEAD")?;
        let folder = tempfile::tempdir().context("a temporary folder")?;
        let (own, index) = (self.git.path().join("index"), folder.path().join("index"));
        // A copy knows which files are unchanged, as long as it keeps the index's time.
        let copy = || {
            let written = fs::metadata(&own)?.modified()?;
            fs::copy(&own, &index)?;
            File::options().write(true).open(&index)?.set_modified(written)
        };
        copy().context("git's index")?;
        let git = |args: &[&str]| {
            let mut git = self.command();
            git.env("GIT_INDEX_FILE", &index).args([
                "-c",
                "core.splitIndex=false",
                "-c",
                "core.safecrlf=false",
            ]);
            git.args(["-c", "user.name=git-discuss", "-c", "user.email=git-discuss@noreply.invalid"]);
            Result::<_>::Ok(String::from_utf8_lossy(&run(git.args(args))?).trim().to_owned())
        };
        git(&["add", "--all"])?;
        let tree = git(&["write-tree"])?;
        if tree == self.git.find_commit(head)?.tree_id().to_string() {
            return Ok(head);
        }
        let parent = head.to_string();
        self.commit_id(&git(&[
            "commit-tree",
            "--no-gpg-sign",
            "-m",
            "Uncommitted changes",
            "-p",
            &parent,
            &tree,
        ])?)
    }
}
