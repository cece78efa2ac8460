//! Leaving a phase that has no vote.

use super::reopen::needs_reopening;
use crate::document::{Entry, Event};
use crate::error::{Error, Result};
use crate::rules::State;
use crate::rules::count::count;

pub fn advance(state: &State<'_>, entry: Entry) -> Result<Entry> {
    let phase = state.phase_name();
    match state.next_phase() {
        _ if state.is_settled() => Err(needs_reopening(state)),
        _ if state.is_voting() => {
            Err(Error::refused(format!("the {phase} phase ends by a vote, which cannot be skipped"))
                .hint(count(state).consensus.reason))
        }
        Some(next) => Ok(entry.with_event(Event::Advanced { to: next.name.clone() })),
        None => Err(Error::refused(format!("{phase} is the last phase"))
            .hint("End the discussion with `git discuss close`.")),
    }
}
