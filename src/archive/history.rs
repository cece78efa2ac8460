//! What is new: to someone since they last spoke, and in a clone since a commit.

use std::collections::{HashMap, HashSet};

use serde::Serialize;

use super::scan::Archive;
use crate::document::{Author, Document, Entry};
use crate::error::Result;
use crate::repo::{Oid, Snapshot, is_markdown};
use crate::store::Discussion;
use crate::text::{changes, plural};

/// How many of the latest entries a line about an arrival names.
const NAMED_ENTRIES: usize = 6;

#[derive(Debug, Clone, Serialize)]
pub struct Since {
    pub path: String,
    /// The entry with which they last spoke; None if they have not.
    pub since: Option<Entry>,
    pub changed: bool,
    /// Of the proposal. None where no commit has the text that they read.
    pub diff: Option<String>,
    /// What was said after that, and what had not reached them then.
    pub entries: Vec<Entry>,
}

/// What a merge has brought to one discussion.
#[derive(Debug, Clone, Serialize)]
pub struct Arrival {
    pub path: String,
    /// This branch did not have the discussion.
    pub new: bool,
    /// The proposal has changed.
    pub changed: bool,
    pub entries: Vec<Entry>,
}

impl Arrival {
    /// "the proposal has changed; Bob · REJECT; a comment by Eve"
    pub fn summary(&self) -> String {
        let unnamed = self.entries.len().saturating_sub(NAMED_ENTRIES);
        let mut parts = Vec::new();
        parts.extend(self.new.then(|| "a new discussion".to_owned()));
        parts.extend(self.changed.then(|| "the proposal has changed".to_owned()));
        parts.extend(self.entries[unnamed..].iter().map(|entry| match entry.label() {
            Some(_) => entry.headline(),
            None => format!("a comment by {}", entry.author.name),
        }));
        parts.extend((unnamed > 0).then(|| format!("and {} before", plural(unnamed, "other"))));
        parts.join("; ")
    }
}

impl Archive<'_> {
    /// What the discussions of HEAD have gained since this commit.
    pub fn arrivals(&self, before: Oid) -> Result<Vec<Arrival>> {
        let paths = self.repo.changed_since(before)?;
        let discussions = |commit: Snapshot<'_>| -> Vec<(&String, Document)> {
            let read = |path: &String| Document::parse(&commit.text(path).ok()??).ok();
            paths
                .iter()
                .filter(|path| is_markdown(path))
                .filter_map(|path| Some((path, read(path)?)))
                .collect()
        };
        let old = discussions(self.repo.snapshot(Some(before))?);
        let by_thread: HashMap<&str, &Document> =
            old.iter().map(|(_, document)| (document.settings.thread.as_str(), document)).collect();
        let known: HashSet<u128> = old.iter().flat_map(|(_, document)| nonces(document)).collect();
        let arrival = |(path, now): (&String, Document)| {
            let old = by_thread.get(now.settings.thread.as_str());
            let changed = old.is_some_and(|old| old.revision != now.revision);
            let entries =
                now.entries.into_iter().filter(|entry| !known.contains(&entry.id.nonce())).collect();
            Arrival { path: path.clone(), new: old.is_none(), changed, entries }
        };
        let is_news = |arrival: &Arrival| arrival.new || arrival.changed || !arrival.entries.is_empty();
        Ok(discussions(self.repo.head()?).into_iter().map(arrival).filter(is_news).collect())
    }

    pub fn since_last_word(&self, discussion: &Discussion, speaker: &Author) -> Result<Since> {
        let entries = &discussion.document.entries;
        let last = entries.iter().rposition(|entry| entry.author.voter() == speaker.voter());
        let since = last.map(|place| &entries[place]);
        let diff = match since {
            Some(entry) => self.changes_since(discussion, entry)?,
            None => Some(changes::unified("", discussion.document.proposal())?),
        };
        let versions =
            since.map(|entry| self.repo.versions_that_added(&discussion.path, entry)).transpose()?;
        let had: Vec<HashSet<u128>> = versions.iter().flatten().map(|then| nonces(then).collect()).collect();
        let (earlier, later) = entries.split_at(last.map_or(0, |place| place + 1));
        let missed = earlier.iter().filter(|entry| {
            entry.author.voter() != speaker.voter() && had.iter().any(|had| !had.contains(&entry.id.nonce()))
        });
        Ok(Since {
            path: discussion.path.clone(),
            since: since.cloned(),
            changed: since.is_none_or(|entry| entry.revision != discussion.document.revision),
            diff,
            entries: missed.chain(later).cloned().collect(),
        })
    }

    /// The diff of the proposal since this entry's author read it; None where no commit has that text.
    pub fn changes_since(&self, discussion: &Discussion, entry: &Entry) -> Result<Option<String>> {
        if entry.revision == discussion.document.revision {
            return Ok(Some(String::new()));
        }
        let read = self.repo.proposal_read_by(&discussion.path, entry)?;
        read.map(|old| changes::unified(&old, discussion.document.proposal())).transpose()
    }
}

fn nonces(document: &Document) -> impl Iterator<Item = u128> {
    document.entries.iter().map(|entry| entry.id.nonce())
}
