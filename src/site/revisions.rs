//! A proposal's revisions: their numbers, and all their lines as one list from which any two can be compared.

use std::collections::HashMap;
use std::time::Duration;

use serde::Serialize;
use similar::{ChangeTag, TextDiff};

use super::privacy::{published, without_any_comments};
use crate::document::{Entry, Event};
use crate::panel::mask::mask;
use crate::rules::{Log, State};
use crate::text::clean;

/// Past this, a coarser comparison is good enough.
const PATIENCE: Duration = Duration::from_secs(2);

/// Numbered from 1 as they appear in the log.
pub struct Revisions<'a> {
    numbers: HashMap<&'a str, usize>,
    /// In order, each with the first entry whose author read it. None for a text that nobody has read.
    pub all: Vec<(&'a str, Option<&'a Entry>)>,
}

/// A line, with the first revision that has it and the first that no longer does.
#[derive(Serialize)]
pub struct Line(String, usize, usize);

impl<'a> Revisions<'a> {
    pub fn of(log: &Log<'a>) -> Self {
        let mut revisions = Self { numbers: HashMap::new(), all: Vec::new() };
        let read = log.entries.iter().map(|entry| (entry.revision.as_str(), Some(entry)));
        for (revision, entry) in read.chain([(log.revision, None)]) {
            revisions.numbers.entry(revision).or_insert_with(|| {
                revisions.all.push((revision, entry));
                revisions.all.len()
            });
        }
        revisions
    }

    pub fn number(&self, revision: &str) -> usize {
        self.numbers.get(revision).copied().unwrap_or_default()
    }

    /// A code review's may differ in their code alone.
    pub fn differ_in_text(&self) -> bool {
        self.all.iter().any(|(revision, _)| !is_same_text(revision, self.all[0].0))
    }
}

/// A code review's revision also names its code.
pub fn of_text(revision: &str) -> &str {
    revision.split_once('+').map_or(revision, |(text, _)| text)
}

fn is_same_text(one: &str, other: &str) -> bool {
    of_text(one) == of_text(other)
}

/// The votes that ended the last phase, also those that no longer stand.
pub fn final_decisions<'a>(state: &State<'a>) -> impl DoubleEndedIterator<Item = &'a Entry> + use<'a> {
    let is_final = |entry: &&Entry| matches!(&entry.event, Some(Event::Decided(vote)) if vote.next.is_none());
    state.log.entries.iter().filter(is_final)
}

/// The entry that last decided it, if that was on another text than today's.
pub fn decided_otherwise<'a>(state: &State<'a>) -> Option<&'a Entry> {
    final_decisions(state).next_back().filter(|entry| !is_same_text(&entry.revision, state.log.revision))
}

/// Each line of these numbered texts once, in an order that every one of them agrees with.
/// A secret may have been taken out for a reason, so all are masked.
pub fn weave(texts: &[(usize, &str)]) -> Vec<Line> {
    let end = texts.last().map_or(0, |(number, _)| number + 1);
    let (mut woven, mut old) = (Vec::<Line>::new(), String::new());
    for (number, text) in texts {
        let new = clean(&published(&mask(&without_any_comments(text)))) + "\n";
        let mut earlier = std::mem::take(&mut woven).into_iter().peekable();
        for change in
            TextDiff::configure().timeout(PATIENCE).diff_lines(old.as_str(), new.as_str()).iter_all_changes()
        {
            woven.extend(std::iter::from_fn(|| earlier.next_if(|Line(_, _, until)| *until < end)));
            woven.extend(match change.tag() {
                ChangeTag::Insert => Some(Line(change.value().trim_end().to_owned(), *number, end)),
                ChangeTag::Delete => earlier.next().map(|Line(text, from, _)| Line(text, from, *number)),
                ChangeTag::Equal => earlier.next(),
            });
        }
        woven.extend(earlier);
        old = new;
    }
    woven
}
