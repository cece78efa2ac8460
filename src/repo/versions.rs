//! Finding the version of a discussion that an entry's author read.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};
use std::ops::ControlFlow;

use git2::Oid;

use super::history::Commit;
use super::open::Repo;
use super::program::literal;
use super::range::Range;
use crate::document::{Document, Entry};
use crate::error::Result;

const RECENT_COMMITS: usize = 100;
/// Each takes a diff to recognise.
const RECENT_VERSIONS_OF_CODE: usize = 12;

impl Repo {
    /// The proposal as `entry`'s author read it, if a commit has it.
    pub fn proposal_read_by(&self, path: &str, entry: &Entry) -> Result<Option<String>> {
        if self.commit_id("HEAD").is_err() {
            return Ok(None);
        }
        if let Some(proposal) = self.proposal_among(self.recent_versions(path)?, entry) {
            return Ok(Some(proposal));
        }
        // Git walks a long history in half the time, and follows renames.
        Ok(self.proposal_among(self.versions_of(path)?, entry))
    }

    /// What a file has held, also under other names, newest first.
    pub(super) fn versions_of(&self, path: &str) -> Result<impl Iterator<Item = Oid>> {
        let blob =
            |commit: Commit| self.snapshot(self.commit_id(&commit.commit).ok()).ok()?.blob(&commit.path);
        Ok(self.commits_of(path)?.into_iter().filter_map(blob))
    }

    /// `versions` are the file's, newest first.
    fn proposal_among(&self, versions: impl Iterator<Item = Oid>, entry: &Entry) -> Option<String> {
        let (wanted, id) = (entry.revision.split('+').next().unwrap_or_default(), entry.id.to_string());
        // Whether this version is the one, or else whether it holds the entry.
        let probe = |blob: Oid| {
            let text = self.blob_text(blob).ok().flatten().unwrap_or_default();
            match Document::proposal_in(&text)
                .filter(|_| Document::revision_in(&text).as_deref() == Some(wanted))
            {
                Some(proposal) => ControlFlow::Break(proposal.to_owned()),
                None => ControlFlow::Continue(memchr::memmem::find(text.as_bytes(), id.as_bytes()).is_some()),
            }
        };
        search_back(versions, probe).break_value()
    }

    /// What each file beside these has held under its present name, newest first, from one walk.
    pub fn versions_of_each(&self, paths: &[&str]) -> Result<HashMap<String, Vec<Oid>>> {
        let mut versions: HashMap<String, Vec<Oid>> = HashMap::new();
        if paths.is_empty() || self.commit_id("HEAD").is_err() {
            return Ok(versions);
        }
        // Git tries each pathspec on each file, so folders are named.
        let folder = |path: &&str| {
            path.rsplit_once('/').map_or(":(top,glob)*".to_owned(), |(folder, _)| literal(folder))
        };
        let folders: HashSet<String> = paths.iter().map(folder).collect();
        let log = "log --format= --raw --root -z --no-abbrev --no-renames --no-follow --no-relative --no-show-signature HEAD --";
        let listed = self.git(log.split(' ').chain(folders.iter().map(String::as_str)))?;
        let mut fields = listed.split('\0');
        while let Some((change, path)) = fields.next().zip(fields.next()) {
            let blob = change.split(' ').nth(3).filter(|_| !change.ends_with('D'));
            let blob = blob.and_then(|id| Oid::from_str_ext(id, self.git.object_format()).ok());
            versions.entry(path.to_owned()).or_default().extend(blob);
        }
        Ok(versions)
    }

    /// How a review's files have changed since its diff had this fingerprint, if a recent commit of the
    /// branch or of the reflog has that diff.
    pub fn changes_since_version(&self, range: &Range, fingerprint: &str) -> Result<Option<Range>> {
        let most = format!("--max-count={RECENT_VERSIONS_OF_CODE}");
        let listed = ["rev-list", &most, "--invert-grep", "--grep=^Discussion: "];
        let own = self.git([&listed[..], &[&format!("{}..{}", range.start, range.head), "--"]].concat())?;
        let replaced = self.git([&listed[..], &["--walk-reflogs", "HEAD", "--"]].concat())?;
        let mut seen = HashSet::new();
        let version = |name: &str| {
            let commit = self.commit_id(name).ok()?;
            let then = self.changes_between(self.fork_point(range.start, commit).ok()?, commit).ok()?;
            self.fingerprint(&then).is_ok_and(|its| its == fingerprint).then_some(then)
        };
        let Some(then) =
            own.lines().chain(replaced.lines()).filter(|name| seen.insert(*name)).find_map(version)
        else {
            return Ok(None);
        };
        // After a rebase, the other files have the base's changes.
        let paths: HashSet<&String> =
            then.changes.iter().chain(&range.changes).map(|change| &change.path).collect();
        let mut since = self.changes_between(then.head, range.head)?;
        since.records.clear();
        since.changes.retain(|change| paths.contains(&change.path));
        since.changes.iter_mut().for_each(|change| change.moved = None);
        Ok(Some(since))
    }

    /// The discussion as it was committed with this entry. There are several where the reflog remembers
    /// the commit from before a rebase or a squash.
    pub fn versions_that_added(&self, path: &str, entry: &Entry) -> Result<Vec<Document>> {
        let Ok(head) = self.commit_id("HEAD") else { return Ok(Vec::new()) };
        let former_names = LazyCell::new(|| -> HashSet<String> {
            self.commits_of(path).into_iter().flatten().map(|commit| commit.path).collect()
        });
        let id = entry.id.to_string();
        let mut holds = HashMap::new();
        let mut holding = |commit: Oid| {
            let snapshot = self.snapshot(Some(commit)).ok()?;
            let blob =
                snapshot.blob(path).or_else(|| former_names.iter().find_map(|name| snapshot.blob(name)))?;
            let probe = || self.blob_text(blob).ok().flatten().is_some_and(|text| text.contains(&id));
            holds.entry(blob).or_insert_with(probe).then_some(blob)
        };
        let reflog = self.git(["rev-list", "--walk-reflogs", &format!("-{RECENT_COMMITS}"), "HEAD", "--"])?;
        let mut pending: Vec<Oid> =
            reflog.lines().flat_map(|name| self.commit_id(name)).chain([head]).collect();
        let mut visited = HashSet::new();
        let mut versions = Vec::new();
        while let Some(commit) = pending.pop() {
            let Some(blob) = visited.insert(commit).then(|| holding(commit)).flatten() else { continue };
            let parents: Vec<Oid> = self.git.find_commit(commit)?.parent_ids().collect();
            if parents.iter().all(|parent| holding(*parent).is_none()) {
                versions.extend(self.blob_text(blob)?.and_then(|text| Document::parse(&text).ok()));
            }
            pending.extend(parents);
        }
        Ok(versions)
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
