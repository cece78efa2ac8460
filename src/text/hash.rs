//! Digests, and ids that are made from them.

use sha2::{Digest, Sha256};

/// SHA-256 of the parts, each kept apart from the next.
pub fn digest(parts: &[&str]) -> [u8; 32] {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update(part);
        hasher.update([0]);
    }
    hasher.finalize().into()
}

pub fn hex(bytes: &[u8]) -> String {
    let digit = |nibble: u8| char::from(b"0123456789abcdef"[usize::from(nibble)]);
    bytes.iter().flat_map(|byte| [digit(byte >> 4), digit(byte & 15)]).collect()
}

const ALPHABET: &[u8] = b"abcdefghjkmnpqrstvwxyz0123456789";

/// Whether [`short_id`] could have given this word.
pub fn is_short_id(word: &str) -> bool {
    word.len() == 6 && word.bytes().all(|byte| ALPHABET.contains(&byte.to_ascii_lowercase()))
}

/// Six characters that are easy to type. The first is a letter, so YAML reads no number.
pub fn short_id(seed: &[u8]) -> String {
    let choices = |place: usize| if place == 0 { 22 } else { 32 };
    seed.iter()
        .take(6)
        .enumerate()
        .map(|(place, byte)| char::from(ALPHABET[usize::from(*byte) % choices(place)]))
        .collect()
}
