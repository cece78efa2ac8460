//! Writing into a record that has no thread which one replaces it, or which one it replaces.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::fields::is_opening;
use super::inline::words;
use super::place::own_name;
use super::read::Record;
use super::status::NAMES;
use crate::text::lines::line_end;
use crate::text::path::seen_from;
use crate::text::safe::escape_markdown;

const UNSAFE_IN_LINK: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// A markdown link in the file at `from`. It has no title in it, which could change.
pub fn link(from: &str, to: &str) -> String {
    format!("[{}]({})", escape_markdown(own_name(to)), destination(from, to))
}

fn destination(from: &str, to: &str) -> String {
    utf8_percent_encode(&seen_from(from, to), UNSAFE_IN_LINK).to_string()
}

/// The record's text with each of its status lines saying who replaces it, or else with a notice on top.
pub fn superseded(path: &str, text: &str, by: &str) -> String {
    let lines = Record::read(path, text, None).status_lines();
    let mut places: Vec<_> = lines.iter().filter_map(|line| Some((line.at.clone()?, line))).collect();
    // A value of several lines has no safe place for more words.
    places.retain(|(at, _)| !at.is_empty() && !text[at.clone()].contains(['\n', '\r']));
    // From the bottom up, so that an edit moves none of the others.
    places.sort_by_key(|(at, _)| std::cmp::Reverse(at.start));
    let mut marked = text.to_owned();
    for (at, line) in places {
        let old = &text[at.clone()];
        let successor = if line.is_front_matter { destination(path, by) } else { link(path, by) };
        // A status that tells when or by whom it was accepted stays.
        let lead = match old {
            _ if words(old).nth(1).is_some() => format!("{}, s", old.trim_end_matches('.')),
            _ if old.contains(char::is_uppercase) => "S".to_owned(),
            _ => "s".to_owned(),
        };
        marked.replace_range(at, &format!("{lead}uperseded by {successor}"));
    }
    let status = Record::read(path, &marked, None).status();
    if status.is_some_and(|status| status.successor == Some(destination(path, by))) {
        return marked;
    }
    with_paragraph(
        text,
        top_of(&Record::read(path, text, None)),
        &format!("Superseded by {}", link(path, by)),
    )
}

/// The record's text with a link to the one that it replaces, below its status or on top.
pub fn superseding(path: &str, text: &str, old: &str) -> String {
    if text.contains(&format!("upersedes {}", link(path, old))) {
        return text.to_owned();
    }
    let record = Record::read(path, text, None);
    let status = record.outline.section(&NAMES).filter(|_| !record.status_lines().is_empty());
    let at = status.map_or_else(|| top_of(&record), |section| section.body.end);
    with_paragraph(text, at, &format!("Supersedes {}", link(path, old)))
}

/// Where the text below the title starts.
fn top_of(record: &Record<'_>) -> usize {
    let sections = &record.outline.sections;
    sections[usize::from(sections.len() > 1 && is_opening(&record.outline, 1))].body.start
}

fn with_paragraph(text: &str, at: usize, paragraph: &str) -> String {
    let eol = line_end(text);
    let (mark, above) = text[..at].split_at(if text[..at].starts_with('\u{feff}') { 3 } else { 0 });
    let parts = [above.trim_end(), paragraph, text[at..].trim_start_matches(['\n', '\r'])];
    let joined = parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(&eol.repeat(2));
    [mark, &joined, if parts[2].is_empty() { eol } else { "" }].concat()
}
