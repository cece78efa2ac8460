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
    let mut hasher = Sha256::new();
    let mut hashed = 0;
    // The hash is quickest on long pieces, so a piece ends only at a line that must change.
    for line in lines(text) {
        let end = line.start + line.text.trim_end_matches(SPACES).len();
        if !matches!(text.as_bytes()[end..line.next], [b'\n']) {
            hasher.update(&text[hashed..end]);
            hasher.update("\n");
            hashed = line.next;
        }
    }
    text::hex(&hasher.finalize()[..16])
}

/// A revision as people see it.
pub fn short_revision(revision: &str) -> String {
    revision.split('+').map(|part| &part[..part.floor_char_boundary(7)]).collect::<Vec<_>>().join("+")
}
