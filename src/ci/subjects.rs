//! The discussions of a pull request, followed through removals and moves.

use std::collections::{BTreeMap, BTreeSet};

use super::branch::Branch;
use super::record::Thread;
use crate::document::Document;
use crate::error::Result;

/// A path, with its discussion or why it cannot be one.
pub type Read = (String, Result<Document>);

impl Branch<'_> {
    /// Every path that is or was a discussion of this pull request, and the files that are there.
    pub fn documents(&self, threads: &mut BTreeMap<String, Thread>) -> Result<(BTreeSet<String>, Vec<Read>)> {
        let (mut paths, needs_review) = self.subjects()?;
        paths.extend(threads.keys().cloned());
        let read = |path: &String| Some((path.clone(), self.document(self.head, path).transpose()?));
        let mut documents: Vec<Read> = paths.iter().filter_map(read).collect();
        let is_review = |(path, document): &Read| {
            let wanted = document.as_ref().map(|document| document.settings.clone()).unwrap_or_default();
            self.is_review(path, &wanted) == Ok(true)
        };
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
