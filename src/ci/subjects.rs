//! The discussions of a pull request, followed through removals and moves.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::branch::Branch;
use super::record::Thread;
use crate::document::Document;
use crate::document::record::Record;
use crate::error::Result;
use crate::repo::{Oid, is_markdown};
use crate::store::succession::is_only_superseded;

/// A path, with its discussion or why it cannot be one.
pub type Read = (String, Result<Document>);

/// What the files that a commit changes need.
#[derive(Default)]
pub struct Subjects {
    /// Those that are, were or must be discussions.
    pub documents: BTreeSet<String>,
    /// Records with no thread that say that they have ended. No vote decides them.
    pub ended: BTreeSet<String>,
    pub needs_review: bool,
}

impl Branch<'_> {
    pub fn subjects(&self, commit: Oid) -> Result<Subjects> {
        let mut changed = self.changed_paths(commit)?;
        changed.retain(|path| !self.config.ignores(path));
        let replaced = self.only_superseded(commit, &changed)?;
        let new_records = self.new_records(commit, &changed)?;
        let has_ended = |commit: Oid, path: &str| {
            let text = self.text(commit, path)?.filter(|_| self.is_record(path)).unwrap_or_default();
            let status = Record::read(path, &text, None).status();
            Result::<_>::Ok(status.is_some_and(|status| status.standing.has_ended()))
        };
        let mut subjects = Subjects::default();
        for path in changed.into_iter().filter(|path| !replaced.contains(path)) {
            let has_thread = is_markdown(&path)
                && (self.discussion_text(commit, &path)?.is_some()
                    || self.discussion_text(self.base, &path)?.is_some());
            let is_wanted =
                is_markdown(&path) && (self.config.rule_for(&path).is_some() || new_records.contains(&path));
            let is_watched = is_markdown(&path) && self.config.review_records && self.is_record(&path);
            let was_in_force =
                || Result::<_>::Ok(self.text(self.base, &path)?.is_some() && !has_ended(self.base, &path)?);
            if !has_thread && (is_wanted || (is_watched && was_in_force()?)) && has_ended(commit, &path)? {
                subjects.ended.insert(path);
            } else if is_wanted || has_thread {
                subjects.documents.insert(path);
            } else {
                subjects.needs_review = self.config.review_code;
            }
        }
        Ok(subjects)
    }

    /// The records that a commit adds, if the base wants those discussed.
    fn new_records(&self, commit: Oid, changed: &BTreeSet<String>) -> Result<BTreeSet<String>> {
        let (before, after) = (self.repo().snapshot(Some(self.base))?, self.repo().snapshot(Some(commit))?);
        let is_new = |path: &&String| {
            self.config.review_records
                && is_markdown(path)
                && self.is_record(path)
                && before.blob(path).is_none()
                && after.blob(path).is_some()
        };
        let mut added: BTreeSet<String> = changed.iter().filter(is_new).cloned().collect();
        if !added.is_empty() {
            for start in self.merge_bases(commit)? {
                let renames = self.scratch.renames(&start, commit)?;
                added.retain(|path| !renames.get(path).is_some_and(|old| self.is_record(old)));
            }
        }
        Ok(added)
    }

    /// The decisions that a changed discussion has closed, with no other change. Its verdict is theirs.
    fn only_superseded(&self, commit: Oid, changed: &BTreeSet<String>) -> Result<BTreeSet<String>> {
        let mut replaced = HashMap::new();
        for new in changed.iter().filter(|path| is_markdown(path)) {
            let settings = self.discussion_text(commit, new)?.and_then(|text| Document::preset(&text).ok());
            for old in settings.into_iter().flat_map(|settings| settings.supersedes) {
                if changed.contains(&old)
                    && let (Some(before), Some(after)) =
                        (self.text(self.base, &old)?, self.text(commit, &old)?)
                    && is_only_superseded(&old, &before, &after, new)
                    && self.on_base(new)?.is_none_or(|base| base.outcome.is_none())
                {
                    replaced.insert(old, new);
                }
            }
        }
        // Two that close each other would leave nothing to judge.
        Ok(replaced
            .iter()
            .filter(|(_, new)| !replaced.contains_key(**new))
            .map(|(old, _)| old.clone())
            .collect())
    }

    /// Every path that is or was a discussion of this pull request, and the files that are there.
    pub fn documents(&self, threads: &mut BTreeMap<String, Thread>) -> Result<(BTreeSet<String>, Vec<Read>)> {
        let Subjects { documents: mut paths, needs_review, .. } = self.subjects(self.head)?;
        paths.extend(threads.keys().cloned());
        let read = |path: &String| Some((path.clone(), self.document(self.head, path).transpose()?));
        let mut documents: Vec<Read> = paths.iter().filter_map(read).collect();
        let is_review = |(path, document): &Read| self.reads_as_review(path, document);
        self.follow_moves(&paths, &documents, threads)?;
        let is_reviewed = documents.iter().any(|read| {
            is_review(read) && threads.get(&read.0).is_none_or(|thread| thread.moved_from.is_none())
        });
        if needs_review && !is_reviewed {
            documents.extend(read(&self.review_path()));
            paths.insert(self.review_path());
        }
        // The diff under review holds the other discussions' revisions, so it comes last.
        documents.sort_by_cached_key(is_review);
        Ok((paths, documents))
    }

    /// A new file with the thread of one that is gone takes over its votes, if the same rules apply.
    fn follow_moves(
        &self,
        paths: &BTreeSet<String>,
        documents: &[Read],
        threads: &mut BTreeMap<String, Thread>,
    ) -> Result<()> {
        let rule = |path: &str| self.config.rule_for(path).map(std::ptr::from_ref);
        for old in paths.iter().filter(|old| documents.iter().all(|(path, _)| path != *old)) {
            let on_base =
                self.on_base(old)?.map(|base| Thread { id: base.settings.thread, ..Thread::default() });
            let Some(thread) = threads.get(old).cloned().or(on_base) else { continue };
            for (path, document) in documents {
                let is_same = document.as_ref().is_ok_and(|document| document.settings.thread == thread.id);
                let is_new = !threads.contains_key(path) && *path != self.review_path();
                if is_same && is_new && rule(old) == rule(path) && self.on_base(path)?.is_none() {
                    let moved_from = thread.moved_from.clone().or_else(|| Some(old.clone()));
                    threads.insert(path.clone(), Thread { moved_from, ..thread.clone() });
                }
            }
        }
        Ok(())
    }
}
