//! The caller's comment, or vote, or both.

use crate::document::{Author, Entry, Vote};
use crate::error::{Error, Result};
use crate::providers::mask_keys;
use crate::rules::State;

pub fn entry(state: &State<'_>, caller: Author, text: &str, vote: Option<Vote>) -> Result<Entry> {
    let entry = state.entry_by(caller).with_body(&mask_keys(text)).with_vote(vote);
    if entry.body.is_empty() && vote.is_none() {
        return Err(Error::new("the comment is empty").hint("Give its text with -m TEXT."));
    }
    Ok(entry)
}
