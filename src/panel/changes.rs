//! What has changed since a reviewer last read: a later turn is about that.

use super::diff::diff;
use super::mask::mask;
use crate::archive::Archive;
use crate::document::Entry;
use crate::error::Result;
use crate::store::review::fingerprint_in;
use crate::store::{Discussion, Store};
use crate::text::one_line;

/// The masked diffs of the proposal and of the code. Empty where history lacks what `reply` read.
pub fn changes_since(store: &Store, discussion: &Discussion, reply: &Entry) -> Result<String> {
    let of_text = mask(&Archive::of(store).changes_since(discussion, reply)?.unwrap_or_default());
    let then = fingerprint_in(&reply.revision);
    let has_changed = |then: &&str| Some(*then) != fingerprint_in(&discussion.document.revision);
    let Some((range, then)) = discussion.range.as_ref().zip(then.filter(has_changed)) else {
        return Ok(of_text);
    };
    // The text's diff alone would pass the code off as unchanged.
    let Some(since) = store.repo.changes_since_version(range, then)? else { return Ok(String::new()) };
    let files = diff(&store.repo, &since, &discussion.path)?;
    let of_code = files.iter().map(|file| format!("=== {}\n{}", one_line(&file.path, 300), file.text));
    Ok(of_code.chain([of_text]).collect())
}
