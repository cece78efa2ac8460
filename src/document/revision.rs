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
    // Lines that are in that form already, as most are, are hashed in one piece.
    let (mut hasher, mut hashed) = (Sha256::new(), 0);
    for line in lines(text)
        .filter(|line| line.text.ends_with(SPACES) || &text[line.start + line.text.len()..line.next] != "\n")
    {
        hasher.update(&text[hashed..line.start + line.text.trim_end_matches(SPACES).len()]);
        hasher.update("\n");
        hashed = line.next;
    }
    text::hex(&hasher.finalize()[..16])
}

/// A revision as people see it.
pub fn short_revision(revision: &str) -> String {
    revision.split('+').map(|part| &part[..part.floor_char_boundary(7)]).collect::<Vec<_>>().join("+")
}
