//! Merging a commit or a file, and the conflicts that a merge leaves.

use std::collections::BTreeMap;
use std::path::Path;

use git2::Oid;

use super::lock::Lock;
use super::open::Repo;
use crate::error::{Context, Result};

impl Repo {
    pub fn merge(&self, lock: &Lock, theirs: Oid, message: &str) -> Result<()> {
        let merge = ["merge", "--quiet", "--ff", "--no-edit", "--no-log", "--commit", "--no-squash"];
        self.git_locked(lock, &[&merge[..], &["--message", message, &theirs.to_string()]].concat()).map(drop)
    }

    /// Commits a merge whose conflicts are mended and staged.
    pub fn conclude_merge(&self, lock: &Lock, message: &str) -> Result<()> {
        self.git_locked(lock, &["commit", "--quiet", "--cleanup=whitespace", "--message", message]).map(drop)
    }

    /// As far as git can. It follows another failure, which is the one to report.
    pub fn abort_merge(&self, lock: &Lock) {
        // What was mended has to be staged, or git refuses to undo it.
        self.conflicts().unwrap_or_default().into_keys().for_each(|path| drop(self.stage(lock, &path)));
        let _ = self.git_locked(lock, &["merge", "--abort"]);
    }

    pub fn drop_last_commit(&self, lock: &Lock) -> Result<()> {
        self.git_locked(lock, &["reset", "--quiet", "--keep", "HEAD^"]).map(drop)
    }

    /// Git's own merge of text, into `ours`. Tells whether it went cleanly.
    pub fn merge_files(&self, [base, ours, theirs]: [&Path; 3], marker_size: u16) -> Result<bool> {
        let mut command = self.command();
        command.args(["merge-file", &format!("--marker-size={marker_size}")]);
        command.args(["-L", "ours", "-L", "base", "-L", "theirs", "--"]).args([ours, base, theirs]);
        Ok(command.status().context("git merge-file")?.success())
    }

    /// Each conflicted file, with its blobs at the base, ours and theirs.
    pub fn conflicts(&self) -> Result<BTreeMap<String, [Option<Oid>; 3]>> {
        let mut conflicts = BTreeMap::<String, [Option<Oid>; 3]>::new();
        for (facts, path) in
            self.git(["ls-files", "--unmerged", "-z"])?.split('\0').filter_map(|line| line.split_once('\t'))
        {
            if let [_, blob, stage @ ("1" | "2" | "3")] = facts.split(' ').collect::<Vec<_>>()[..] {
                let id = Oid::from_str_ext(blob, self.git.object_format())?;
                conflicts.entry(path.to_owned()).or_default()[usize::from(stage.as_bytes()[0] - b'1')] =
                    Some(id);
            }
        }
        Ok(conflicts)
    }
}
