//! Taking up a decided or closed discussion.

use crate::document::{Entry, Event};
use crate::error::{Error, Result};
use crate::rules::State;

pub fn reopen(state: &State<'_>, entry: Entry) -> Result<Entry> {
    if !state.is_settled() {
        return Err(Error::refused("it is not decided or closed, so there is nothing to reopen")
            .hint("`git discuss status` shows where it stands."));
    }
    Ok(entry.with_event(Event::Reopened))
}

/// The refusal of anything else that is asked of a settled discussion.
pub fn needs_reopening(state: &State<'_>) -> Error {
    Error::refused(format!("it is {}", state.status())).hint("`git discuss reopen` takes it up again.")
}
