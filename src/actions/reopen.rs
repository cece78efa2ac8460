//! Taking up a decided or closed discussion.

use crate::document::{Entry, Event};
use crate::error::{Error, Result};
use crate::rules::State;
use crate::rules::template::UNKNOWN;

pub fn reopen(state: &State<'_>, entry: Entry) -> Result<Entry> {
    if !state.is_settled() {
        return Err(Error::refused("it is not decided or closed, so there is nothing to reopen")
            .hint("`git discuss status` shows where it stands."));
    }
    if is_ended_by_hand(state) {
        return Err(needs_reopening(state));
    }
    Ok(entry.with_event(Event::Reopened))
}

/// The refusal of anything else that is asked of a settled discussion.
pub fn needs_reopening(state: &State<'_>) -> Error {
    Error::refused(format!("it is {}", state.status())).hint(how_to_reopen(is_ended_by_hand(state)))
}

pub fn how_to_reopen(is_ended_by_hand: bool) -> &'static str {
    if is_ended_by_hand {
        "Its own status line says so: edit that to take it up again."
    } else {
        "`git discuss reopen` takes it up again."
    }
}

fn is_ended_by_hand(state: &State<'_>) -> bool {
    state.own_status().is_some_and(|own| own != UNKNOWN)
}
