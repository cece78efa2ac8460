//! Plain-text tools that every layer shares.

pub mod changes;
pub mod lines;
pub mod markdown;
pub mod safe;
pub mod yaml;

use sha2::{Digest, Sha256};

pub use lines::{Fences, Line, lines};
pub use safe::{clean, one_line};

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

/// Six characters that are easy to type. The first is a letter, so YAML reads no number.
pub fn short_id(seed: &[u8]) -> String {
    const ALPHABET: &[u8] = b"abcdefghjkmnpqrstvwxyz0123456789";
    let choices = |place: usize| if place == 0 { 22 } else { 32 };
    seed.iter()
        .take(6)
        .enumerate()
        .map(|(place, byte)| char::from(ALPHABET[usize::from(*byte) % choices(place)]))
        .collect()
}

/// Lower-case words in any script, joined by hyphens, in `limit` characters at most.
pub fn slug(text: &str, limit: usize) -> String {
    let mut slug = String::new();
    for word in text.to_lowercase().split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()) {
        if slug.is_empty() {
            slug.extend(word.chars().take(limit));
        } else if slug.chars().count() + 1 + word.chars().count() <= limit {
            slug.extend(["-", word]);
        } else {
            break;
        }
    }
    slug
}

pub fn strip_prefix_any_case<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then_some(rest)
}

/// "1 file", "2 files".
pub fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The candidate that `typed` is most likely a slip for.
pub fn closest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let scored =
        candidates.into_iter().map(|candidate| (strsim::damerau_levenshtein(typed, candidate), candidate));
    scored.filter(|(distance, _)| *distance <= 2).min().map(|(_, candidate)| candidate)
}

/// How wide a text is on a terminal.
pub fn columns(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { unicode_width::UnicodeWidthStr::width(text) }
}

/// "420", "9.1k".
pub fn tokens(count: u64) -> String {
    if count < 1000 { count.to_string() } else { format!("{:.1}k", count as f64 / 1000.0) }
}

pub fn dollars(cost: f64) -> String {
    if cost < 0.01 { format!("${cost:.4}") } else { format!("${cost:.2}") }
}
