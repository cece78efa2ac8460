//! What counts of a discussion in a pull request: the base's settings and entries, and CI's own.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::branch::Branch;
use super::record::{Kept, Thread};
use crate::actions::CODE_REVIEW;
use crate::catalog::Catalog;
use crate::document::settings::{is_address, names};
use crate::document::{Author, Document, Entry, Event, Id, Settings, Vote};
use crate::error::{Error, Result};
use crate::store::Overseer;

/// The author of text that was typed into a thread.
pub fn nobody() -> Author {
    Author::person("Unattributed", "nobody@noreply.invalid")
}

pub struct Trusted {
    /// Only the template, the roster, the range and the context that must be there.
    rules: Settings,
    base: Option<Document>,
    pub thread: Thread,
}

impl Trusted {
    /// `wanted` are the branch's settings, which may only choose among what the base offers.
    pub fn new(
        branch: &Branch<'_>,
        catalog: &Catalog,
        path: &str,
        wanted: &Settings,
        mut thread: Thread,
    ) -> Result<Self> {
        let base = branch.on_base(thread.moved_from.as_deref().unwrap_or(path))?;
        let rule = branch.config.rule_for(path);
        let mut rules = base.as_ref().map(|base| base.settings.clone()).unwrap_or_default();
        if base.is_none() {
            let is_review = branch.is_review(path, wanted)?;
            if thread.template.is_empty() {
                let is_new_record = branch.config.review_records && branch.is_record(path);
                let asked =
                    if wanted.template.is_empty() && is_new_record { "adr" } else { &wanted.template };
                thread.template = branch.config.template_for(path, asked).to_lowercase();
            }
            rules.template = if is_review { CODE_REVIEW } else { &thread.template }.to_owned();
            rules.participants = catalog.template(&rules.template)?.participants.clone();
            rules.range = if is_review { branch.range() } else { String::new() };
        }
        if let Some(rule) = rule.filter(|rule| !rule.participants.is_empty()) {
            rules.participants = names(&rule.participants);
        }
        // A reviewer only makes it stricter, so the branch may name one, and then cannot drop them.
        thread.reviewers.extend(wanted.participants.iter().filter(|member| is_address(member)).cloned());
        rules.participants = names(&[rules.participants, Vec::from_iter(thread.reviewers.clone())].concat());
        if BTreeSet::from_iter(&rules.participants) == BTreeSet::from_iter(&wanted.participants) {
            rules.participants.clone_from(&wanted.participants);
        }
        thread.id = wanted.thread.clone();
        Ok(Self { rules, base, thread })
    }

    pub fn is_code_review(&self) -> bool {
        !self.rules.range.is_empty()
    }

    pub fn base_entries(&self) -> &[Entry] {
        self.base.as_ref().map_or(&[], |base| &base.entries)
    }

    pub fn entries(&self) -> BTreeMap<Id, Entry> {
        let own = self.thread.entries.iter().map(Kept::entry);
        self.base_entries().iter().cloned().chain(own).map(|entry| (entry.id, entry)).collect()
    }

    pub fn settings(&self, wanted: &Settings) -> Settings {
        let Settings { template, participants, range, context, .. } = self.rules.clone();
        let dropped = context.into_iter().filter(|pattern| !wanted.context.contains(pattern));
        let context = wanted.context.iter().cloned().chain(dropped).collect();
        Settings { template, participants, range, context, ..wanted.clone() }
    }

    /// Restores what the branch has deleted or changed, and sets aside what it has added.
    pub fn vet(&self, document: &mut Document) -> Result<()> {
        document.settings = self.settings(&document.settings);
        let mut trusted = self.entries();
        for entry in std::mem::take(&mut document.entries) {
            match trusted.get_mut(&entry.id) {
                // A formatter's layout stays, or it and CI would undo each other's commits.
                Some(known) if known.is_unchanged_in(&entry) => known.raw = entry.raw,
                Some(_) => {}
                None if self.thread.withdrawn.contains(&entry.id) => {}
                None => document.set_aside.push(entry),
            }
        }
        let (early, counted): (Vec<_>, _) =
            trusted.into_values().partition(|entry| self.is_early(entry, &document.revision));
        document.entries = counted;
        document.set_aside.extend(early);
        document.set_aside.sort_by_key(|entry| entry.id);

        // A commit's author is whatever its maker typed, so this text is nobody's and no vote.
        for typed in std::mem::take(&mut document.typed) {
            let entry =
                Entry::new(nobody(), &document.settings.phase, &document.revision).with_body(&typed.text);
            document.append(entry, jiff::Timestamp::now())?;
            document.set_aside.extend(document.entries.pop());
        }
        Ok(())
    }

    /// Whether the base's entry assents to a text that only this pull request brings. An earlier
    /// pull request could have carried it in for that purpose.
    fn is_early(&self, entry: &Entry, revision: &str) -> bool {
        let assents = entry.vote == Some(Vote::Ready)
            || matches!(entry.event, Some(Event::Decided(_) | Event::Reaffirmed { .. }));
        assents
            && entry.revision.split('+').next() == Some(revision)
            && self.base.as_ref().is_some_and(|base| base.revision != revision)
            && self.base_entries().binary_search_by_key(&entry.id, |known| known.id).is_ok()
    }

    /// Takes back the approvals of these reviewers, with the promotions that counted them.
    pub fn withdraw(&mut self, is_dismissed: impl Fn(i64) -> bool) {
        let Thread { approvals, withdrawn, entries, .. } = &mut self.thread;
        withdrawn.extend(approvals.extract_if(.., |_, user| is_dismissed(*user)).map(|(vote, _)| vote));
        for entry in entries.iter().map(Kept::entry) {
            if let Some(Event::Decided(decision)) = &entry.event
                && decision.votes.iter().any(|vote| withdrawn.contains(vote))
            {
                withdrawn.insert(entry.id);
            }
        }
        entries.retain(|kept| !withdrawn.contains(&kept.0.id));
    }
}

/// What is trusted of each discussion, shared with the store that it oversees.
#[derive(Clone, Default)]
pub struct Ledger(pub Rc<RefCell<BTreeMap<String, Trusted>>>);

impl Ledger {
    pub fn with<T>(&self, path: &str, action: impl FnOnce(&mut Trusted) -> T) -> Option<T> {
        self.0.borrow_mut().get_mut(path).map(action)
    }

    /// Each discussion that a writer has closed in favour of another file, with that file.
    pub fn successions(&self) -> Vec<(String, String)> {
        let succession = |(path, trusted): (&String, &Trusted)| {
            let mut newest_first = trusted.thread.entries.iter().rev().map(|kept| &kept.0);
            let last = newest_first
                .find(|entry| matches!(entry.event, Some(Event::Closed { .. } | Event::Reopened)))?;
            Some((path.clone(), last.successor().filter(|_| last.author.is_person())?.to_owned()))
        };
        self.0.borrow().iter().filter_map(succession).collect()
    }
}

impl Overseer for Ledger {
    fn vet(&self, path: &str, document: &mut Document) -> Result<()> {
        let foreign = || Err(Error::new(format!("{path} is not a discussion of this pull request")));
        self.with(path, |trusted| trusted.vet(document)).unwrap_or_else(foreign)
    }

    fn record(&self, path: &str, entries: &[Entry]) {
        self.with(path, |trusted| trusted.thread.entries.extend(entries.iter().cloned().map(Kept)));
    }
}
