//! Dividing a diff among as many prompts as it takes.

use super::diff::FileDiff;
use super::tags::tagged;
use crate::providers::estimate_tokens;

/// Starts the rest of a line that was too long for one piece.
const GOES_ON: &str = "(the line goes on) ";
/// No byte counts for more than this many tokens.
const TOKENS_PER_BYTE: u64 = 1;

/// The tagged diff, in parts of `room` tokens at most. Only a file that no part could hold is divided.
pub fn split(diff: &[FileDiff], room: u64) -> Vec<String> {
    let mut pieces = Vec::new();
    for FileDiff { path, text, .. } in diff {
        let whole = tagged("diff", &[("path", path)], text);
        if estimate_tokens(&whole) < room {
            pieces.push(whole);
            continue;
        }
        // A quarter leaves room for the tags, and lets the pieces fill a part well.
        let texts = pack(short_lines(text, room / 4), room / 4);
        pieces.extend(texts.iter().enumerate().map(|(place, text)| {
            tagged("diff", &[("path", path), ("piece", &format!("{} of {}", place + 1, texts.len()))], text)
        }));
    }
    pack(pieces, room)
}

/// The text's lines, each cut into lengths of about `room` tokens at most.
fn short_lines(text: &str, room: u64) -> Vec<String> {
    let mut lines = Vec::new();
    for mut line in text.split_terminator('\n') {
        let is_short = estimate_tokens(line) <= room;
        let mut start = "";
        while !line.is_empty() {
            let end = if is_short { line.len() } else { cut_at(line, (room / TOKENS_PER_BYTE) as usize) };
            lines.push(format!("{start}{}", &line[..end]));
            line = &line[end..];
            start = GOES_ON;
        }
    }
    lines
}

/// Before a word that starts near the limit, if there is one.
fn cut_at(line: &str, limit: usize) -> usize {
    let end = line.ceil_char_boundary(limit.max(1));
    let between_words = line[..end].rfind([' ', ',', ';']).filter(|at| end < line.len() && *at > end / 2);
    between_words.unwrap_or(end)
}

/// Joins neighbours, a line end between them, for as long as they fit.
fn pack(texts: Vec<String>, room: u64) -> Vec<String> {
    let mut packed: Vec<String> = Vec::new();
    let mut used = 0;
    for text in texts {
        let size = estimate_tokens(&text) + 1;
        match packed.last_mut().filter(|_| used + size <= room) {
            Some(last) => last.extend(["\n", &text]),
            None => {
                packed.push(text);
                used = 0;
            }
        }
        used += size;
    }
    packed
}
