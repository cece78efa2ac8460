//! Where a text may be naming code. Thousands of texts are searched at a time, so no markdown is parsed.

use crate::archive::citations::NO_FILE;

/// Nothing longer is a path.
const LONGEST: usize = 600;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mention<'a> {
    /// A link's destination.
    Link(&'a str),
    /// What stands between backticks.
    Code(&'a str),
    /// A word with a slash in it.
    Bare(&'a str),
}

pub fn each_mention<'a>(text: &'a str, mut found: impl FnMut(Mention<'a>)) {
    let bytes = text.as_bytes();
    let mut done = 0;
    let mut closing_backtick = None;
    for at in memchr::memchr3_iter(b'`', b']', b'/', bytes) {
        if at < done || closing_backtick == Some(at) {
            continue;
        }
        let rest = &text[at + 1..text.floor_char_boundary(at + LONGEST)];
        match bytes[at] {
            b'`' => {
                let end = memchr::memchr2(b'`', b'\n', rest.as_bytes());
                let Some(end) = end.filter(|end| *end > 0 && rest.as_bytes()[*end] == b'`') else { continue };
                closing_backtick = Some(at + 1 + end);
                found(Mention::Code(&rest[..end]));
                // A command may have paths among its words.
                if !rest[..end].contains(' ') {
                    done = at + 1 + end;
                }
            }
            b']' => {
                if let Some((destination, end)) = destination(rest) {
                    found(Mention::Link(destination));
                    done = at + 1 + end;
                }
            }
            _ => {
                let word = word_around(text, at, |byte| {
                    !byte.is_ascii_whitespace() && !b"()[]{}<>\"'`,;|*=".contains(&byte)
                });
                done = word.end;
                found(Mention::Bare(text[word].trim_end_matches(['.', ':', '!', '?'])));
            }
        }
    }
}

/// Of `(…)` or of a definition's `: …`, with where it ends.
fn destination(after_bracket: &str) -> Option<(&str, usize)> {
    let inside = after_bracket.strip_prefix(['(', ':'])?.trim_start_matches(' ');
    let start = after_bracket.len() - inside.len();
    if let Some(angled) = inside.strip_prefix('<') {
        return angled.find('>').map(|end| (&angled[..end], start + end));
    }
    let mut depth = 0;
    let ends = |byte: u8| {
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        depth < 0 || byte.is_ascii_whitespace()
    };
    let end = inside.bytes().position(ends).unwrap_or(inside.len());
    Some((&inside[..end], start + end))
}

/// The path of each `path:line` that was not marked as pointing at nothing.
pub fn citations(text: &str) -> impl Iterator<Item = &str> {
    let bytes = text.as_bytes();
    let is_in_path = |byte: u8| byte.is_ascii_alphanumeric() || byte >= 0x80 || b"/._-+@~".contains(&byte);
    memchr::memchr_iter(b':', bytes).filter_map(move |at| {
        if !bytes.get(at + 1)?.is_ascii_digit() || !bytes[at.checked_sub(1)?].is_ascii_alphabetic() {
            return None;
        }
        let path = &text[word_around(text, at - 1, is_in_path)];
        let after = text[at..].trim_start_matches(|c: char| c.is_ascii_digit() || ":-`".contains(c));
        (path.contains('.') && !after.starts_with(NO_FILE)).then_some(path)
    })
}

/// Each name in code's own spelling, such as `retry_budget` or `RetryBudget`, with where it starts.
pub fn each_identifier<'a>(text: &'a str, mut found: impl FnMut(usize, &'a str)) {
    const STRIDE: usize = 32;
    let bytes = text.as_bytes();
    let is_joint =
        |before: u8, byte: u8| (byte == b'_') | (before.is_ascii_lowercase() & byte.is_ascii_uppercase());
    let mut done = 0;
    for start in (1..bytes.len()).step_by(STRIDE) {
        let end = bytes.len().min(start + STRIDE);
        let pairs = || bytes[start - 1..end - 1].iter().zip(&bytes[start..end]);
        // With no early exit, the compiler tests a whole stride at once.
        if !pairs().fold(false, |any, (before, byte)| any | is_joint(*before, *byte)) {
            continue;
        }
        for at in start..end {
            if at >= done && is_joint(bytes[at - 1], bytes[at]) {
                let word = word_around(text, at, |byte| byte.is_ascii_alphanumeric() || byte == b'_');
                done = word.end;
                found(word.start, &text[word]);
            }
        }
    }
}

/// `is_part` must treat all bytes beyond ASCII alike, so that the ends lie between characters.
fn word_around(text: &str, at: usize, is_part: impl Fn(u8) -> bool) -> std::ops::Range<usize> {
    let (before, after) = text.as_bytes().split_at(at);
    let start = before.iter().rposition(|byte| !is_part(*byte)).map_or(0, |gap| gap + 1);
    start..at + after.iter().position(|byte| !is_part(*byte)).unwrap_or(after.len())
}
