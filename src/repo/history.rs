//! A file's earlier commits and versions.

use std::ops::ControlFlow;

use serde::Serialize;

use super::{Repo, literal};
use crate::document::{Document, Entry};
use crate::error::Result;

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
    /// The commits that changed a file, newest first, across renames.
    pub fn commits_of(&self, path: &str, limit: Option<usize>) -> Result<Vec<Commit>> {
        if self.commit_id("HEAD").is_err() {
            return Ok(Vec::new());
        }
        let limit =
            format!("--max-count={}", limit.map_or(-1, |limit| i32::try_from(limit).unwrap_or(i32::MAX)));
        let format = "--format=%x00%x00%H%x00%aN%x00%aI%x00%s%n%b";
        let log = self.git([
            "log",
            "--follow",
            "--name-status",
            "-z",
            "--no-show-signature",
            "--no-color",
            &limit,
            format,
            "--",
            &literal(path),
        ])?;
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
                [commit, author, date, subject, body, change.last().unwrap_or(&path)].map(crate::text::clean);
            commits.push(Commit { commit, author, date, subject, body, path });
            // Git would go on into the history of a similar file, which it takes this for a copy of.
            if change.first().is_some_and(|status| status.trim().starts_with('C')) {
                break;
            }
        }
        Ok(commits)
    }

    /// The proposal as `entry`'s author read it, if a commit has it.
    pub fn proposal_read_by(&self, path: &str, entry: &Entry) -> Result<Option<String>> {
        const DAY: i64 = 24 * 3600;
        let wanted = entry.revision.split('+').next().unwrap_or_default();
        let is_wanted = |text: Option<String>| {
            let document = Document::parse(&text?).ok().filter(|document| document.revision == wanted)?;
            Some(document.proposal().to_owned())
        };
        // Most often it is a few commits back, which takes no process to find.
        let written = entry.at.parse::<jiff::Timestamp>().map_or(i64::MAX, |at| at.as_second());
        let mut walk = self.git.revwalk()?;
        let mut last_seen = None;
        let mut renamed = false;
        let found = walk.push_head().is_ok().then(|| {
            walk.flatten().try_for_each(|id| {
                let blob = self.snapshot(Some(id)).ok().and_then(|snapshot| snapshot.blob(path));
                renamed |= blob.is_none();
                if let Some(blob) = blob.filter(|blob| last_seen.replace(*blob) != Some(*blob))
                    && let Some(proposal) = is_wanted(self.blob_text(blob).ok().flatten())
                {
                    return ControlFlow::Break(Some(proposal));
                }
                let too_old =
                    self.git.find_commit(id).is_ok_and(|commit| commit.time().seconds() < written - DAY);
                if too_old { ControlFlow::Break(None) } else { ControlFlow::Continue(()) }
            })
        });
        if let Some(proposal) = found.and_then(ControlFlow::break_value).flatten() {
            return Ok(Some(proposal));
        }
        let under_old_names = if renamed { self.commits_of(path, None)? } else { Vec::new() };
        for commit in under_old_names.iter().filter(|commit| commit.path != path) {
            if let Some(proposal) =
                is_wanted(self.snapshot(Some(self.commit_id(&commit.commit)?))?.text(&commit.path)?)
            {
                return Ok(Some(proposal));
            }
        }
        Ok(None)
    }
}
