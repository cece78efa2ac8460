//! The decisions that bind a proposal or a change, those that bear most on it first.

use std::collections::{BTreeSet, HashSet};

use git2::Oid;
use rayon::prelude::*;

use super::decision::Decision;
use super::exceptions::Exceptions;
use super::files::Files;
use super::names::Names;
use super::relevance::{MOST_SOURCES, Question, Ranked, Words};
use super::scan::{Archive, Broken};
use crate::document::Document;
use crate::error::Result;
use crate::repo::range::ends_of;
use crate::repo::{Snapshot, is_markdown};
use crate::store::Discussion;

/// More files than this make the search slower, and no better.
const MOST_PATHS: usize = 500;
/// How many of the nearest decisions are read to see whether another has taken their place.
const MOST_FOLLOWED: usize = 40;
/// Unpacking is the slow part, so more decisions than this are read on several threads.
const BATCH: usize = 32;
const BATCHES_AT_A_TIME: usize = 2;

/// Why a decision bears on what is reviewed, the strongest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Bearing {
    /// The review goes through it point by point.
    Against,
    /// The proposal is to take its place.
    Replaced,
    /// The proposal or a commit message names it, or the change edits it.
    Named,
    CoversFile,
    CoversFolder,
    SharesWords,
    None,
}

/// A discussion or record that has not been read yet, and may not be in force.
#[derive(Debug, Clone)]
pub struct Candidate {
    pub path: String,
    pub bearing: Bearing,
    /// By its words.
    pub score: f32,
}

pub struct Candidates {
    pub ranked: Vec<Candidate>,
    pub broken: Vec<Broken>,
    files: Files,
    exceptions: Exceptions,
    /// The commits to read them from. A change is held to its base's decisions, whatever it makes of them.
    commits: Vec<Oid>,
}

/// A decision in force, as it is committed.
pub struct Binding {
    pub decision: Decision,
    pub text: String,
}

impl Archive<'_> {
    /// `paths` are the files that the discussion changes, names or links to, and `snapshot` has them.
    pub fn candidates(
        &self,
        discussion: &Discussion,
        paths: &[String],
        snapshot: &Snapshot<'_>,
    ) -> Result<Candidates> {
        let files = Files::in_commit(snapshot);
        let mut said = discussion.document.proposal().to_owned();
        let mut commits = Vec::new();
        // What the change deletes, and what its base has decided since it began.
        let mut elsewhere = BTreeSet::new();
        if let Some(range) = &discussion.range {
            said.extend(self.repo.messages(range)?.into_iter().map(|message| format!("\n{message}")));
            let base = self.repo.base_tip(ends_of(&discussion.document.settings.range)?.0)?;
            commits.push(base);
            elsewhere.extend(range.changes.iter().map(|change| change.path.clone()));
            if base != range.start {
                elsewhere.extend(self.repo.added_between(range.start, base)?);
            }
        }
        commits.extend(snapshot.commit());
        let names = Names::in_text(&said, &discussion.path, &files.all);
        let mut paths = paths[..paths.len().min(MOST_PATHS)].to_vec();
        let code: BTreeSet<&String> = names.files.iter().filter(|path| !is_markdown(path)).collect();
        paths.extend(code.into_iter().take(MOST_PATHS).cloned());
        let elsewhere = elsewhere.into_iter().filter(|path| !files.has(path)).collect();
        let question =
            Question { commits: &commits, elsewhere, ..self.question(discussion, &said, &paths, snapshot)? };
        let found = self.rank(&question, &files)?;
        let granting =
            found.items.iter().filter(|item| item.may_grant_exception && item.path != discussion.path);
        let exceptions = Exceptions::granted_in(self.committed(granting, &commits)?, &files);

        let settings = &discussion.document.settings;
        let changed: HashSet<&str> =
            discussion.range.iter().flat_map(|range| &range.changes).map(|change| &*change.path).collect();
        let candidate = |Ranked { path, cover, score, is_code_review, .. }| {
            let bearing = match cover {
                _ if settings.against.contains(&path) => Bearing::Against,
                _ if settings.supersedes.contains(&path) => Bearing::Replaced,
                _ if names.has_record(&path) || changed.contains(&*path) => Bearing::Named,
                Some(cover) if cover.distance == 0 => Bearing::CoversFile,
                _ if exceptions.reach(&path, &paths) => Bearing::CoversFile,
                Some(_) => Bearing::CoversFolder,
                // The acceptance of other code sets no rule for this.
                None if is_code_review => return None,
                None if score > 0.0 => Bearing::SharesWords,
                None => Bearing::None,
            };
            Some(Candidate { path, bearing, score })
        };
        let mut ranked: Vec<Candidate> = found.items.into_iter().filter_map(candidate).collect();
        ranked.retain(|candidate| candidate.path != discussion.path);
        let mut candidates = Candidates { ranked, broken: found.broken, files, exceptions, commits };
        candidates.sort();
        candidates.raise_successors(self)?;
        Ok(candidates)
    }

    /// These discussions as the last of the commits that has each one has it.
    fn committed<'r>(
        &self,
        wanted: impl Iterator<Item = &'r Ranked>,
        commits: &[Oid],
    ) -> Result<Vec<Discussion>> {
        let snapshots = self.repo.snapshots(commits)?;
        let read = |Ranked { path, .. }: &Ranked| {
            let source = snapshots.iter().rev().find_map(|snapshot| snapshot.text(path).ok()?)?;
            self.parse(path, &source).ok().filter(|_| !self.repo.is_ignored(path))
        };
        Ok(wanted.filter_map(read).collect())
    }

    fn question<'a>(
        &self,
        discussion: &Discussion,
        said: &str,
        paths: &'a [String],
        snapshot: &Snapshot<'_>,
    ) -> Result<Question<'a>> {
        let mut words = Words::default();
        words.add(said, 1.0);
        if discussion.range.is_none() {
            words.add(&discussion.title(), 3.0);
        }
        let mut sources = Vec::new();
        for path in paths.iter().filter(|path| !is_markdown(path)).take(MOST_SOURCES) {
            words.add_path(path, 1.0);
            let source = snapshot.text(path)?.unwrap_or_default();
            let change =
                discussion.range.iter().flat_map(|range| &range.changes).find(|change| change.path == *path);
            if let Some(change) = change {
                let old = change
                    .old
                    .regular()
                    .map(|blob| self.repo.blob_text(blob))
                    .transpose()?
                    .flatten()
                    .unwrap_or_default();
                let old: HashSet<&str> = old.lines().collect();
                source
                    .lines()
                    .filter(|line| !old.contains(line))
                    .take(200)
                    .for_each(|line| words.add(line, 0.3));
            }
            sources.push(source);
        }
        Ok(Question { paths, sources, words, commits: &[], elsewhere: Vec::new() })
    }
}

impl Candidates {
    fn sort(&mut self) {
        self.ranked.sort_by(|one, other| {
            one.bearing
                .cmp(&other.bearing)
                .then(other.score.total_cmp(&one.score))
                .then(one.path.cmp(&other.path))
        });
    }

    /// What has replaced a decision bears on the same files, though it may not name them.
    fn raise_successors(&mut self, archive: &Archive<'_>) -> Result<()> {
        let snapshots = archive.repo.snapshots(&self.commits)?;
        let read = |path: &str| {
            Some(snapshots.iter().find_map(|snapshot| self.read(archive, snapshot, path))?.decision)
        };
        let near = self.ranked.iter().take(MOST_FOLLOWED).filter(|old| old.bearing <= Bearing::CoversFolder);
        let successor = |old: &Candidate| {
            Some((read(&old.path)?.in_its_place(read)?.listing.path, old.bearing.max(Bearing::Named)))
        };
        for (path, bearing) in near.filter_map(successor).collect::<Vec<_>>() {
            let new = self.ranked.iter_mut().find(|new| new.path == path);
            new.into_iter().for_each(|new| new.bearing = new.bearing.min(bearing));
        }
        self.sort();
        Ok(())
    }

    fn read(&self, archive: &Archive<'_>, snapshot: &Snapshot<'_>, path: &str) -> Option<Binding> {
        let source = snapshot.text(path).ok()??;
        let discussion = archive.parse_or_record(path, &source).ok()?;
        let decision = Decision::of(&discussion, &self.files, &self.exceptions);
        let text = if Document::is_discussion(&source) { discussion.document.proposal() } else { &source };
        Some(Binding { decision, text: text.trim().to_owned() })
    }

    /// Those that are committed and in force, in their order. They are read a few at a time, as asked for.
    pub fn in_force<'a>(
        &'a self,
        archive: &'a Archive<'a>,
    ) -> impl Iterator<Item = Result<(&'a Candidate, Binding)>> {
        let catalog = archive.catalog;
        let some = move |candidates: &'a [Candidate]| {
            if candidates.len() <= BATCH {
                return vec![self.bindings(archive, candidates)];
            }
            let reopen = archive.repo.reopener();
            let in_thread = |batch| self.bindings(&Archive { repo: &reopen()?, catalog }, batch);
            candidates.par_chunks(BATCH).map(in_thread).collect()
        };
        let batches = self.ranked.chunks(BATCHES_AT_A_TIME * BATCH).flat_map(some);
        batches.flat_map(|batch| {
            batch.map_or_else(|error| vec![Err(error)], |read| read.into_iter().map(Ok).collect())
        })
    }

    fn bindings<'c>(
        &self,
        archive: &Archive<'_>,
        candidates: &'c [Candidate],
    ) -> Result<Vec<(&'c Candidate, Binding)>> {
        let snapshots = archive.repo.snapshots(&self.commits)?;
        let binding = |candidate: &'c Candidate| {
            let read = |snapshot: &Snapshot<'_>| self.read(archive, snapshot, &candidate.path);
            // What is still open in the base may have been decided on the branch.
            let versions = || snapshots.iter().filter_map(read);
            let settled = versions().find(|binding| binding.decision.listing.settled);
            let binding = match candidate.bearing {
                // The user has asked for it, decided or not.
                Bearing::Against | Bearing::Replaced => settled.or_else(|| versions().next_back()),
                _ => settled.filter(|binding| binding.decision.may_hold()),
            };
            Some((candidate, binding.filter(|_| !archive.repo.is_ignored(&candidate.path))?))
        };
        Ok(candidates.iter().filter_map(binding).collect())
    }
}
