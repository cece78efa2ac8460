//! Lines such as `CONCERN: …` and `VOTE: READY` in what someone wrote.

use std::ops::Range;

use crate::text::lines::{Fences, Line, labelled, lines, lines_from, may_have_label};
use crate::text::markdown::{Voice, voices};

pub const CONCERN: &str = "CONCERN";
/// An editor or a formatter may have wrapped a line of this length.
const FULL_LINE: usize = 60;

#[derive(Debug, Clone)]
pub struct Labelled {
    /// What follows the label, on one line.
    pub text: String,
    /// From the label, or the start of its line, to the start of the line below it.
    pub span: Range<usize>,
    /// It only runs on from a quote above it, or stands in raw HTML.
    pub is_quoted: bool,
}

/// Each `LABEL:` that starts a line or a list item, or in capitals a sentence. The markdown parser
/// tells which of them are code or commented out, and those are left out.
pub fn find(body: &str, label: &str) -> Vec<Labelled> {
    if !may_have_label(body, label) {
        return Vec::new();
    }
    let starts: Vec<(Line<'_>, usize)> =
        lines(body).flat_map(|line| starts_in(line, label).into_iter().map(move |at| (line, at))).collect();
    // Inside the label's word, a probe changes no markup.
    let probes: Vec<usize> =
        starts.iter().map(|(_, at)| at + body[*at..].find(char::is_alphabetic).unwrap_or(0) + 1).collect();
    let mut found = Vec::new();
    for (place, ((line, at), voice)) in starts.iter().zip(voices(body, &probes)).enumerate() {
        let line_end = line.start + line.text.len();
        let until = starts.get(place + 1).map_or(usize::MAX, |(_, next)| *next);
        let mut text = labelled(&body[*at..until.min(line_end)], label).unwrap_or_default().to_owned();
        let is_first = without_markers(line.text).len() == line_end - at;
        let mut span =
            if is_first { line.start } else { *at }..if until < line_end { until } else { line.next };
        let mut above = *line;
        for below in lines_from(body, line.next).take_while(|below| below.next <= until) {
            // A label that stands alone is about what follows it.
            if text.is_empty() && !Fences::default().is_code(below.text) {
                text = without_markers(below.text).trim_end().to_owned();
            } else if runs_on(&text, above, below) {
                text = format!("{text} {}", below.text.trim());
            } else {
                break;
            }
            span.end = below.next;
            above = below;
        }
        if voice != Voice::Silent && !text.is_empty() {
            found.push(Labelled { text, span, is_quoted: voice == Voice::Quoted });
        }
    }
    found
}

/// The body without the lines that raise its concerns.
pub fn without_concerns(body: &str) -> String {
    let mut rest = String::new();
    let mut copied = 0;
    for Labelled { span, .. } in find(body, CONCERN) {
        rest.push_str(&body[copied..span.start]);
        copied = span.end;
    }
    (rest + &body[copied..]).trim().to_owned()
}

fn starts_in(line: Line<'_>, label: &str) -> Vec<usize> {
    let words = without_markers(line.text);
    let start = line.start + line.text.len() - words.len();
    // A formatter that joins lines leaves the label after a sentence.
    let after_sentence = words.match_indices(label).map(|(at, _)| at).filter(|at| {
        let before = &words[..*at];
        before.ends_with(' ')
            && before.trim_end().ends_with(['.', '?', '!', ',', ';', ')'])
            && words[at + label.len()..].starts_with(':')
    });
    let first = labelled(words, label).map(|_| 0);
    if words.starts_with('>') {
        Vec::new()
    } else {
        first.into_iter().chain(after_sentence).map(|at| start + at).collect()
    }
}

/// A line without its indent, a heading's signs, and the bullets, numbers or boxes of its list items.
fn without_markers(line: &str) -> &str {
    let mut line = line.trim_start();
    loop {
        let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
        let signs: &[char] = if after_number.len() < line.len() { &['.', ')'] } else { &['-', '*', '+'] };
        let after_box = || ["[ ]", "[x]"].iter().find_map(|mark| line.strip_prefix(mark));
        let after_heading = || line.strip_prefix('#').map(|rest| rest.trim_start_matches('#'));
        let after_marker = after_number.strip_prefix(signs).or_else(after_box).or_else(after_heading);
        match after_marker.filter(|rest| rest.starts_with([' ', '\t'])) {
            Some(rest) => line = rest.trim_start(),
            None => return line,
        }
    }
}

/// Whether `below` goes on with a sentence that was wrapped.
fn runs_on(so_far: &str, above: Line<'_>, below: Line<'_>) -> bool {
    let words = below.text.trim_start();
    let is_labelled =
        words.split_whitespace().next().is_some_and(|first| first.trim_end_matches('*').ends_with(':'));
    let is_prose = words.starts_with(|c: char| c.is_alphanumeric() || "(\"'“@".contains(c))
        && without_markers(words).len() == words.len()
        && !is_labelled;
    let is_unfinished = !so_far.ends_with(['.', '?', '!', '。']);
    is_prose && is_unfinished && (words.starts_with(char::is_lowercase) || above.text.len() >= FULL_LINE)
}
