//! A record's own status line, which may change while its revision stays the same.
//!
//! The settings keep the words that the line had when they were first written, and the hash is
//! taken with those in its place. So no revision that was recorded before them changes.

use std::borrow::Cow;
use std::ops::Range;

use super::record::Record;
use super::settings::Settings;

/// Where the status stands in the text below the front matter.
pub fn find(head: &str) -> Option<Range<usize>> {
    Record::read("", head, None).status_lines().into_iter().find(|line| !line.is_front_matter)?.at
}

/// The head as it is hashed.
pub fn hashed<'a>(head: &'a str, settings: &Settings) -> Cow<'a, str> {
    let words = &settings.status_hashed_as;
    // With a line end in them, the words could stand in for text that was taken out.
    let is_usable = !words.is_empty() && !words.contains(['\n', '\r']);
    match is_usable.then(|| find(head)).flatten() {
        Some(at) => [&head[..at.start], words, &head[at.end..]].concat().into(),
        None => head.into(),
    }
}

/// The words of a status that say which it is: "Accepted" in "**Accepted** (see #12)". Where a link
/// or a date goes on with them, that belongs to them.
pub fn leading_words(value: &str) -> Range<usize> {
    let unticked = value.strip_prefix("[x]").or(value.strip_prefix("[X]")).unwrap_or(value);
    let from_word = unticked.trim_start_matches(|c: char| !c.is_alphabetic());
    let rest = from_word.trim_start_matches(|c: char| c.is_alphabetic() || c == ' ');
    let start = value.len() - from_word.len();
    if rest.starts_with(|c: char| c.is_numeric() || "[-".contains(c)) && !rest.starts_with("- ") {
        return start..value.trim_end_matches(['*', '_']).len().max(start);
    }
    start..start + from_word[..from_word.len() - rest.len()].trim_end().len()
}
