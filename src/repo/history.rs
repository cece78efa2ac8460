//! A file's earlier commits and names.

use std::collections::{BTreeSet, HashMap, HashSet};

use git2::Oid;
use serde::Serialize;

use super::files::is_markdown;
use super::open::Repo;
use super::program::{literal, run};
use crate::document::Document;
use crate::error::Result;
use crate::text::clean;

#[derive(Debug, Clone, Serialize)]
pub struct Commit {
    pub commit: String,
    pub author: String,
    pub date: String,
    pub subject: String,
    pub body: String,
    /// The file's path in that commit.
    pub path: String,
}

impl Repo {
    /// The commits whose parents a shallow clone lacks.
    pub fn cut_off_commits(&self) -> HashSet<String> {
        let listed = std::fs::read_to_string(self.git.commondir().join("shallow")).unwrap_or_default();
        listed.lines().map(str::to_owned).collect()
    }

    /// The path in HEAD of the discussion with this thread, if the work tree no longer has it there.
    pub fn former_path(&self, thread: &str) -> Result<Option<String>> {
        let Ok(head) = self.commit_id("HEAD") else { return Ok(None) };
        self.left_by(thread, head, &self.changed_since(head)?, |path| self.read(path).ok())
    }

    /// Which of the `changed` files held this thread in the commit `before`, and does not `now`.
    fn left_by(
        &self,
        thread: &str,
        before: Oid,
        changed: &[String],
        now: impl Fn(&str) -> Option<String>,
    ) -> Result<Option<String>> {
        let (before, holds_it) =
            (self.snapshot(Some(before))?, |text| thread_of(text).as_deref() == Some(thread));
        let is_it = |path: &&String| {
            is_markdown(path) && holds_it(before.text(path).ok().flatten()) && !holds_it(now(path))
        };
        Ok(changed.iter().find(is_it).cloned())
    }

    /// The commit before this one with the file's path there, where it was moved with so much new
    /// text that git saw no rename.
    fn before_unseen_move(&self, commit: &Commit) -> Result<Option<(String, String)>> {
        let (Ok(parent), Some(thread)) =
            (self.commit_id(&format!("{}^", commit.commit)), thread_of(self.text_in(commit, &commit.path)))
        else {
            return Ok(None);
        };
        let changed = self.git_paths(&[
            "diff-tree",
            "-r",
            "-z",
            "--name-only",
            "--diff-filter=a",
            &parent.to_string(),
            &commit.commit,
        ])?;
        let path = self.left_by(&thread, parent, &changed, |path| self.text_in(commit, path))?;
        Ok(path.map(|path| (parent.to_string(), path)))
    }

    fn text_in(&self, commit: &Commit, path: &str) -> Option<String> {
        self.snapshot(self.commit_id(&commit.commit).ok()).ok()?.text(path).ok()?
    }

    /// The commits that changed a file, newest first, across renames.
    pub fn commits_of(&self, path: &str) -> Result<Vec<Commit>> {
        let (mut followed, mut next) =
            (Vec::new(), self.commit_id("HEAD").ok().map(|head| (head.to_string(), path.to_owned())));
        while let Some((start, path)) = next {
            let commits = self.log(&["--follow", &start, "--", &literal(&path)], &path)?;
            next = commits.last().map(|oldest| self.before_unseen_move(oldest)).transpose()?.flatten();
            followed.extend(commits);
        }
        let names: BTreeSet<String> = followed.iter().map(|commit| literal(&commit.path)).collect();
        if names.len() < 2 {
            return Ok(followed);
        }
        // Git follows one name at a time, and so misses what another branch did under the other.
        let known: HashMap<&String, &Commit> =
            followed.iter().map(|commit| (&commit.commit, commit)).collect();
        let thread = thread_of(self.head()?.text(path)?);
        let is_its =
            |commit: &Commit| thread.is_some() && thread_of(self.text_in(commit, &commit.path)) == thread;
        let arguments: Vec<&str> = ["--date-order", "--find-renames", "--"]
            .into_iter()
            .chain(names.iter().map(String::as_str))
            .collect();
        // Of a commit with both names, only the first pass has told which is the later.
        let as_followed = |commit: Commit| {
            known
                .get(&commit.commit)
                .map(|seen| (*seen).clone())
                .or_else(|| is_its(&commit).then_some(commit))
        };
        Ok(self.log(&arguments, path)?.into_iter().filter_map(as_followed).collect())
    }

    /// A job for any thread: the latest messages about a path, without those of discussions, which hold votes.
    pub fn messages_job(&self, commit: Oid, path: &str) -> impl FnOnce() -> Result<String> + Send + use<> {
        let mut log = self.command();
        log.args(["log", "--max-count=15", "--follow", "--no-merges", "--no-show-signature", "--no-color"]);
        log.args(["--format=%h %as %B", "--invert-grep", "--grep=^Discussion: "]);
        log.args([&commit.to_string(), "--", &literal(path)]);
        move || Ok(String::from_utf8_lossy(&run(&mut log)?).into_owned())
    }

    fn log(&self, arguments: &[&str], path: &str) -> Result<Vec<Commit>> {
        let format = "--format=%x00%x00%H%x00%aN%x00%aI%x00%s%n%b";
        let options =
            ["log", "--name-status", "-z", "--no-show-signature", "--no-color", "--no-merges", format];
        let log = self.git([&options, arguments].concat())?;
        let mut commits = Vec::new();
        for record in
            log.split("\0\0").map(|record| record.trim_matches('\0')).filter(|record| !record.is_empty())
        {
            let [commit, author, date, message, ref change @ ..] = record.split('\0').collect::<Vec<_>>()[..]
            else {
                continue;
            };
            let (subject, body) = message.split_once('\n').unwrap_or((message, ""));
            let [commit, author, date, subject, body, path] =
                [commit, author, date, subject, body, change.last().unwrap_or(&path)].map(clean);
            commits.push(Commit { commit, author, date, subject, body, path });
            // Git would go on into the history of a similar file, which it takes this for a copy of.
            if change.first().is_some_and(|status| status.trim().starts_with('C')) {
                break;
            }
        }
        Ok(commits)
    }
}

fn thread_of(text: Option<String>) -> Option<String> {
    let settings = Document::preset(&text?).ok()?;
    Some(settings.thread).filter(|thread| !thread.is_empty())
}
