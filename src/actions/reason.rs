//! The reason that a person gives for a decision.

use crate::document::{Author, Entry};
use crate::error::{Error, Result};
use crate::providers::mask_keys;
use crate::rules::State;
use crate::rules::next::REASON;

/// An entry that holds the reason, which may be empty.
pub fn entry(state: &State<'_>, caller: Author, text: &str) -> Result<Entry> {
    if text == REASON {
        return Err(Error::new(format!("{REASON} is only a placeholder"))
            .hint("Put your own words in its place: they go on the record."));
    }
    Ok(state.entry_by(caller).with_body(&mask_keys(text)))
}

/// Refuses an entry without one. `what` names the decision.
pub fn required(entry: Entry, what: &str) -> Result<Entry> {
    if entry.body.is_empty() {
        return Err(Error::new(format!("{what} needs a reason")).hint("Give it with -m REASON."));
    }
    Ok(entry)
}
