//! A file's earlier commits and versions.

use std::collections::{BTreeSet, HashSet};
use std::ops::ControlFlow;

use git2::Oid;
use serde::Serialize;

use super::{Repo, Snapshot, is_markdown, literal};
use crate::document::{Document, Entry, revision_of};
use crate::error::Result;
use crate::text::clean;

const RECENT_COMMITS: usize = 100;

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
        let head = self.head()?;
        if head.is_unborn() {
            return Ok(None);
        }
        let gone = self.git(["diff-index", "--name-only", "-z", "--diff-filter=D", "HEAD", "--"])?;
        let is_it = |path: &&str| {
            is_markdown(path) && !self.exists(path) && thread_of(&head, path).as_deref() == Some(thread)
        };
        Ok(gone.split_terminator('\0').find(is_it).map(str::to_owned))
    }

    /// The commits that changed a file, newest first, across renames.
    pub fn commits_of(&self, path: &str) -> Result<Vec<Commit>> {
        if self.commit_id("HEAD").is_err() {
            return Ok(Vec::new());
        }
        let followed = self.log(&["--follow", "--", &literal(path)], path)?;
        let names: BTreeSet<String> = followed.iter().map(|commit| literal(&commit.path)).collect();
        if names.len() < 2 {
            return Ok(followed);
        }
        // Git follows one name at a time, and so misses what another branch did under the other.
        let (known, thread) = (
            followed.iter().map(|commit| &commit.commit).collect::<HashSet<_>>(),
            thread_of(&self.head()?, path),
        );
        let is_its = |commit: &Commit| {
            let thread_then =
                || thread_of(&self.snapshot(self.commit_id(&commit.commit).ok()).ok()?, &commit.path);
            known.contains(&commit.commit) || (thread.is_some() && thread_then() == thread)
        };
        let arguments: Vec<&str> = ["--date-order", "--find-renames", "--"]
            .into_iter()
            .chain(names.iter().map(String::as_str))
            .collect();
        Ok(self.log(&arguments, path)?.into_iter().filter(is_its).collect())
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

    /// The proposal as `entry`'s author read it, if a commit has it.
    pub fn proposal_read_by(&self, path: &str, entry: &Entry) -> Result<Option<String>> {
        if self.commit_id("HEAD").is_err() {
            return Ok(None);
        }
        let (wanted, id) = (entry.revision.split('+').next().unwrap_or_default(), entry.id.to_string());
        // Whether this version is the one, or else whether it holds the entry.
        let probe = |blob: Oid| {
            let text = self.blob_text(blob).ok().flatten().unwrap_or_default();
            match Document::proposal_in(&text).filter(|proposal| revision_of(proposal) == wanted) {
                Some(proposal) => ControlFlow::Break(proposal.to_owned()),
                None => ControlFlow::Continue(memchr::memmem::find(text.as_bytes(), id.as_bytes()).is_some()),
            }
        };
        if let ControlFlow::Break(proposal) = search_back(self.recent_versions(path)?, probe) {
            return Ok(Some(proposal));
        }
        // Git walks a long history in half the time, and follows renames.
        let blob =
            |commit: Commit| self.snapshot(self.commit_id(&commit.commit).ok()).ok()?.blob(&commit.path);
        Ok(search_back(self.commits_of(path)?.into_iter().filter_map(blob), probe).break_value())
    }

    /// A file's versions in the latest commits, which most often is far enough and takes no process.
    fn recent_versions(&self, path: &str) -> Result<impl Iterator<Item = Oid>> {
        let mut walk = self.git.revwalk()?;
        walk.push_head()?;
        let mut seen = HashSet::new();
        let blobs = walk
            .flatten()
            .take(RECENT_COMMITS)
            .filter_map(move |id| self.snapshot(Some(id)).ok()?.blob(path));
        Ok(blobs.filter(move |blob| seen.insert(*blob)))
    }
}

fn thread_of(snapshot: &Snapshot<'_>, path: &str) -> Option<String> {
    let settings = Document::preset(&snapshot.text(path).ok()??).ok()?;
    Some(settings.thread).filter(|thread| !thread.is_empty())
}

/// Probes versions, newest first, until one is the wanted one. That is nearly always the oldest that
/// holds the entry, so growing strides and then halving look there first.
fn search_back(
    mut versions: impl Iterator<Item = Oid>,
    probe: impl Fn(Oid) -> ControlFlow<String, bool>,
) -> ControlFlow<String> {
    let mut listed: Vec<Oid> = Vec::new();
    // Those before `holds` hold the entry, and those from `lacks` on do not.
    let (mut holds, mut lacks) = (0, usize::MAX);
    while holds < lacks {
        let place = (2 * holds).min(holds + (lacks - holds) / 2);
        listed.extend(versions.by_ref().take((place + 1).saturating_sub(listed.len())));
        match listed.get(place) {
            Some(blob) if probe(*blob)? => holds = place + 1,
            _ => lacks = place.min(listed.len()),
        }
    }
    listed.into_iter().chain(versions).try_for_each(|blob| probe(blob).map_continue(drop))
}
