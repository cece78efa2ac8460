//! A discussion that is being changed in memory, beside what HEAD has of it.

use std::collections::HashSet;

use super::discussion::Discussion;
use super::journal::PendingReply;
use super::load::Store;
use super::review;
use crate::document::{Author, Document, Entry, Event};
use crate::error::{Error, Result};
use crate::rules::State;
use crate::rules::count::count;
use crate::rules::promote::{self, promote};

pub struct Draft<'s> {
    pub store: &'s Store,
    /// Who speaks; the store's caller if None.
    caller: Option<Author>,
    pub discussion: Discussion,
    /// The file as it was read.
    pub source: String,
    /// The file in HEAD, without its log. None if it is no discussion there.
    pub committed: Option<Document>,
    pub committed_source: Option<String>,
    /// Its path in HEAD, where it has been moved since.
    pub moved_from: Option<String>,
    /// The nonces of the entries in HEAD or, without commits, of those reported already.
    pub(super) old: HashSet<u128>,
    /// A committed entry that the file has lost or changed, in words.
    pub(super) departure: Option<String>,
    /// How many entries this draft has appended.
    pub appended: usize,
    /// The file has to be written, or committed, although no entry is new.
    pub is_edited: bool,
    /// The other files that change in the same commit.
    pub others: Vec<Rewrite>,
}

/// A new text for a committed file.
pub struct Rewrite {
    pub path: String,
    /// None where the work tree lacks it.
    pub(super) before: Option<String>,
    pub(super) after: String,
    /// What its thread has gained.
    pub(super) entry: Option<Entry>,
}

impl<'s> Draft<'s> {
    /// `is_started` tells that this command has made the file, which then cannot have been moved.
    pub(super) fn new(
        store: &'s Store,
        caller: Option<Author>,
        path: &str,
        source: String,
        is_started: bool,
    ) -> Result<Self> {
        let document = Document::parse(&source).map_err(|error| error.about(path))?;
        let head = store.repo.head()?;
        let may_be_moved = head.blob(path).is_none() && !is_started;
        let moved_from = if may_be_moved { store.repo.former_path(&document.settings.thread)? } else { None };
        let committed_source = head.text(moved_from.as_deref().unwrap_or(path))?;
        let other =
            committed_source.as_ref().filter(|text| **text != source).map(|text| Document::parse(text).ok());
        let committed = committed_source.as_ref().and(other.as_ref().map_or(Some(&document), Option::as_ref));
        let known = if store.commits() { committed } else { Some(&document) };
        let old = known.iter().flat_map(|known| &known.entries).map(|entry| entry.id.nonce()).collect();
        let departure = other.as_ref().and(committed).and_then(|committed| departure(&document, committed));
        let committed = committed.map(Document::without_log);
        let mut draft = Self {
            store,
            caller,
            discussion: store.resolve(path, document)?,
            source,
            committed_source,
            committed,
            moved_from,
            old,
            departure,
            appended: 0,
            is_edited: false,
            others: Vec::new(),
        };
        draft.update_files()?;
        Ok(draft)
    }

    /// One that is never written. Only what is appended from here on is new.
    pub fn unwritten(store: &'s Store, discussion: Discussion) -> Result<Self> {
        let mut draft = Self {
            store,
            caller: None,
            old: discussion.document.entries.iter().map(|entry| entry.id.nonce()).collect(),
            discussion,
            source: String::new(),
            committed: None,
            committed_source: None,
            moved_from: None,
            departure: None,
            appended: 0,
            is_edited: false,
            others: Vec::new(),
        };
        draft.update_files()?;
        Ok(draft)
    }

    pub fn caller(&self) -> Result<Author> {
        self.caller.clone().map_or_else(|| self.store.caller(), Ok)
    }

    fn update_files(&mut self) -> Result<()> {
        let Discussion { document, range, .. } = &mut self.discussion;
        if let Some(range) = range
            && review::update_files(document, range)?
        {
            self.is_edited = true;
        }
        Ok(())
    }

    /// Appends an entry, unless the file has it already.
    pub fn append(&mut self, entry: Entry) -> Result<()> {
        let document = &mut self.discussion.document;
        if !document.holds(&entry) {
            // An entry that was set aside makes way for the same one from a trusted hand.
            document.set_aside.retain(|known| known.id.nonce() != entry.id.nonce());
            document
                .append(entry, jiff::Timestamp::now())
                .map_err(|error| error.about(&self.discussion.path))?;
            self.appended += 1;
        }
        Ok(())
    }

    pub fn append_replies(&mut self, replies: &[PendingReply]) -> Result<()> {
        replies.iter().flat_map(PendingReply::entries).try_for_each(|entry| self.append(entry))
    }

    /// Appends what the caller says or decides. If a failed commit has left just that in the file,
    /// this command only finishes that one.
    pub fn act(&mut self, action: impl Fn(&State<'_>, Author) -> Result<Entry>) -> Result<()> {
        let caller = self.caller()?;
        let document = &self.discussion.document;
        let last_own = document.entries.iter().rposition(|entry| entry.author.voter() == caller.voter());
        if let Some(place) = last_own.filter(|place| {
            self.is_new(&document.entries[*place]) && *place < document.entries.len() - self.appended
        }) {
            let left = &document.entries[place];
            let before = self.discussion.state_of(&document.entries[..place], &document.revision);
            if action(&before, caller.clone()).is_ok_and(|again| {
                again.clone().with_typed_concerns().says_the_same(left) && again.revision == left.revision
            }) {
                return Ok(());
            }
        }
        let entry = action(&self.discussion.state(), caller)
            .map_err(|error: Error| error.about(&self.discussion.path))?;
        self.append(entry)
    }

    /// Reopens a decision whose text has changed.
    pub fn lapse(&mut self) -> Result<()> {
        promote::lapse(&self.discussion.state()).map_or(Ok(()), |entry| self.append(entry))
    }

    /// Counts, and promotes through each phase that has consensus.
    pub fn count_and_promote(&mut self) -> Result<()> {
        for _ in 0..self.discussion.template.phases.len() {
            let state = self.discussion.state();
            let Some(decision) = promote(&count(&state)).decision else { break };
            let entry = promote::record(&state, decision);
            self.append(entry)?;
        }
        Ok(())
    }

    /// Where HEAD has the file, if it has.
    pub fn path_in_head(&self) -> Option<&str> {
        self.committed_source.as_ref().map(|_| self.moved_from.as_deref().unwrap_or(&self.discussion.path))
    }

    pub fn is_new(&self, entry: &Entry) -> bool {
        !self.old.contains(&entry.id.nonce())
    }

    /// The entries that HEAD lacks: this command's, and any that a failed commit has left.
    pub fn new_entries(&self) -> Vec<&Entry> {
        self.discussion.document.entries.iter().filter(|entry| self.is_new(entry)).collect()
    }

    /// The log up to the first entry that HEAD lacks.
    pub fn old_entries(&self) -> &[Entry] {
        let entries = &self.discussion.document.entries;
        &entries[..entries.iter().position(|entry| self.is_new(entry)).unwrap_or(entries.len())]
    }

    /// The state in which the votes were counted, before a promotion moved it on to an empty phase.
    pub fn counted_state(&self) -> State<'_> {
        let document = &self.discussion.document;
        let promoted = document
            .entries
            .iter()
            .rposition(|entry| matches!(entry.event, Some(Event::Decided(_))) && self.is_new(entry));
        let until =
            promoted.filter(|place| place + 1 == document.entries.len()).unwrap_or(document.entries.len());
        self.discussion.state_of(&document.entries[..until], &document.revision)
    }
}

/// Says which committed entry the document has lost or changed, if any.
pub(super) fn departure(document: &Document, committed: &Document) -> Option<String> {
    let (entry, fate) = document.departures_from(&committed.entries).into_iter().next()?;
    Some(format!("the committed entry `{}` {fate}", entry.headline()))
}
