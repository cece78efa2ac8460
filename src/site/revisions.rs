//! A proposal's revisions: their numbers, and all their lines as one list from which any two can be compared.

use std::collections::HashMap;

use serde::Serialize;

use super::privacy::{published, without_any_comments};
use crate::document::{Entry, Event};
use crate::error::Result;
use crate::panel::mask::mask;
use crate::rules::{Log, State};
use crate::text::clean;
use crate::text::hunks::hunks;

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
pub fn weave(texts: &[(usize, &str)]) -> Result<Vec<Line>> {
    let end = texts.last().map_or(0, |(number, _)| number + 1);
    let (mut woven, mut old) = (Vec::<Line>::new(), String::new());
    for (number, text) in texts {
        let new = clean(&published(&mask(&without_any_comments(text)))) + "\n";
        let new_lines: Vec<&str> = new.lines().collect();
        let mut earlier = std::mem::take(&mut woven).into_iter();
        // How many lines of `old` are behind. `earlier` also has those that went before it.
        let mut passed = 0;
        for hunk in hunks(old.as_bytes(), new.as_bytes())? {
            while passed < hunk.old.end
                && let Some(Line(text, from, until)) = earlier.next()
            {
                let is_in_old = until == end;
                woven.push(Line(
                    text,
                    from,
                    if is_in_old && passed >= hunk.old.start { *number } else { until },
                ));
                passed += usize::from(is_in_old);
            }
            while earlier.as_slice().first().is_some_and(|Line(_, _, until)| *until < end) {
                woven.extend(earlier.next());
            }
            woven.extend(new_lines[hunk.new].iter().map(|line| Line((*line).to_owned(), *number, end)));
        }
        woven.extend(earlier);
        old = new;
    }
    Ok(woven)
}
