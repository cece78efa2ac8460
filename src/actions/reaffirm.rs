//! Recording that an edit was editorial.

use super::reason;
use crate::document::{Entry, Event, short_revision};
use crate::error::{Error, Result};
use crate::rules::State;

pub fn reaffirm(state: &State<'_>, entry: Entry) -> Result<Entry> {
    reason::required(entry.with_event(last_edit(state)?), "calling an edit editorial")
}

/// Carries over the last edit: from the latest other revision that anyone voted on or answered.
fn last_edit(state: &State<'_>) -> Result<Event> {
    let is_position = |entry: &&Entry| {
        entry.vote.is_some()
            || entry.is_reply()
            || matches!(entry.event, Some(Event::Reaffirmed { .. } | Event::Decided(_)))
    };
    let last = state.log.entries.iter().filter(is_position).rfind(|entry| !state.is_current(&entry.revision));
    let is_stale =
        state.is_outdated() || state.standings().iter().any(|vote| !state.is_current(&vote.entry.revision));
    let unchanged = || {
        Error::refused(format!("no vote is on another revision than {}", short_revision(state.log.revision)))
            .hint("There is nothing to reaffirm.")
    };
    last.filter(|_| is_stale || state.standings().is_empty())
        .map(|entry| Event::Reaffirmed { from: entry.revision.clone() })
        .ok_or_else(unchanged)
}
