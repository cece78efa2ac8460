//! The tokens that a part of a prompt has left.

use crate::providers::estimate_tokens;

/// Takes a text's size from the room, if it fits.
pub fn take(room: &mut u64, text: &str) -> bool {
    room.checked_sub(estimate_tokens(text) + 1).map(|left| *room = left).is_some()
}
