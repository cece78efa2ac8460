//! The hash that binds a vote to a text.

use sha2::{Digest, Sha256};

use crate::text::{self, lines};

/// The first 128 bits of the SHA-256 of the text's lines, each without trailing spaces and ended
/// by LF, leaving out blank lines at the start and the end.
pub fn revision_of(proposal: &str) -> String {
    const SPACES: [char; 2] = [' ', '\t'];
    let text = proposal.trim_end_matches([' ', '\t', '\r', '\n']);
    let first = lines(text).find(|line| !line.text.trim_start_matches(SPACES).is_empty());
    let text = &text[first.map_or(0, |line| line.start)..];
    // Most texts are in that form already.
    let bytes = text.as_bytes();
    if memchr::memchr2(b'\r', b'\t', bytes).is_none() && memchr::memmem::find(bytes, b" \n").is_none() {
        let end = if text.is_empty() { "" } else { "\n" };
        return text::hex(&Sha256::new().chain_update(text).chain_update(end).finalize()[..16]);
    }
    let mut hasher = Sha256::new();
    for line in lines(text) {
        hasher.update(line.text.trim_end_matches(SPACES));
        hasher.update("\n");
    }
    text::hex(&hasher.finalize()[..16])
}

/// A revision as people see it.
pub fn short_revision(revision: &str) -> String {
    revision.split('+').map(|part| &part[..part.floor_char_boundary(7)]).collect::<Vec<_>>().join("+")
}
