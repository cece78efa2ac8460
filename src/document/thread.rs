//! Splitting the thread into entries, the outcome, and text that someone typed.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::codec::{self, FACTS, HEADING};
use super::entry::Entry;
use super::typed::Typed;
use crate::error::{Error, Result};
use crate::text::clean;
use crate::text::lines::{Fences, Line, Lines, line_number, lines_from};

pub const TITLE: &str = "## Discussion";
const MARKER: &str = "<!-- discussion ";
const OUTCOME: &str = "<!-- outcome ";
const RESTORE: &str =
    "Entries are never edited. Restore it with `git checkout -p`, and type below the last entry.";

/// The summary that opens a decided thread. It is derived from the log at each write.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct OutcomeBlock {
    /// The id of the entry that settled the matter.
    pub entry: String,
    /// Quoted lines.
    pub text: String,
}

impl OutcomeBlock {
    pub fn new(entry: String, markdown: &str) -> Self {
        Self { entry, text: super::body::quote(&clean(markdown)).text }
    }

    pub fn write(&self) -> String {
        format!("{OUTCOME}{} -->\n\n{}", self.entry, self.text)
    }
}

#[derive(Debug, Default)]
pub struct Thread {
    pub outcome: Option<OutcomeBlock>,
    pub entries: Vec<Entry>,
    pub typed: Vec<Typed>,
}

pub fn marker(thread: &str) -> String {
    [MARKER, thread, " -->"].concat()
}

/// The line that ends the proposal. A copy of it inside a fence is only text.
pub fn find_marker<'a>(source: &'a str, from: usize, thread: &str) -> Result<Line<'a>> {
    let marker = marker(thread);
    static START: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new(MARKER));
    let found: Vec<Line<'_>> = START
        .find_iter(&source.as_bytes()[from..])
        .map(|at| from + at)
        .filter(|at| source[..*at].ends_with(['\n', '\r']))
        .filter_map(|at| lines_from(source, at).next().filter(|line| line.text.trim_end() == marker))
        .collect();
    let unfenced = || {
        let mut fences = Fences::default();
        lines_from(source, from)
            .filter(|line| !fences.is_code(line.text) && line.text.trim_end() == marker)
            .collect::<Vec<_>>()
    };
    match found[..] {
        [only] => Ok(only),
        [] => Err(Error::new(format!("the line `{marker}` that starts the thread is missing"))
            .hint("Put it back above `## Discussion`.")),
        [first, second, ..] => match unfenced()[..] {
            [only] => Ok(only),
            _ => {
                let [first, second] = [first, second].map(|line| line_number(source, line.start));
                Err(Error::new(format!("lines {first} and {second} both start the thread"))
                    .hint("Remove the copy, or put it in a code fence."))
            }
        },
    }
}

pub fn read(source: &str, from: usize) -> Result<Thread> {
    let mut thread = Thread::default();
    let mut lines = lines_from(source, from);
    take_line(&mut lines, |line| line.trim().eq_ignore_ascii_case(TITLE));
    if let Some(line) = take_line(&mut lines, |line| line.starts_with(OUTCOME)) {
        let entry = line.text[OUTCOME.len()..].trim_end().trim_end_matches("-->").trim().to_owned();
        thread.outcome = Some(OutcomeBlock { entry, text: take_quote(source, &mut lines).to_owned() });
    }
    let mut typed_from: Option<usize> = None;
    let mut spans = Vec::new();
    let mut fences_close = true;
    while let Some(line) = lines.next() {
        let damaged = |error: Error| {
            error
                .about(format!("the entry at line {} is damaged", line_number(source, line.start)))
                .hint(RESTORE)
        };
        if let Some(entry) = take_entry(source, line, &mut lines) {
            spans.extend(typed_from.take().map(|start| start..line.start));
            thread.entries.push(entry.map_err(damaged)?);
        } else if line.text.starts_with(FACTS) {
            return Err(damaged(Error::new(
                "its heading is missing, or a line of its text does not start with `>`",
            )));
        } else if !line.is_blank() {
            typed_from.get_or_insert(line.start);
            // A fence that never closes must not hide the entries below it.
            fences_close = fences_close && skip_fence(line, &mut lines);
        }
    }
    spans.extend(typed_from.map(|start| start..source.len()));
    let (mut counted, mut number) = (0, 1);
    for span in spans {
        number += lines_from(&source[..span.start], counted).count();
        counted = span.start;
        thread.typed.push(Typed { line: number, text: source[span].trim_end().to_owned() });
    }
    order(&mut thread.entries)?;
    Ok(thread)
}

/// The log's order is that of its ids, wherever a merge by hand left the entries.
fn order(entries: &mut Vec<Entry>) -> Result<()> {
    if entries.is_sorted_by(|a, b| a.id < b.id) {
        return Ok(());
    }
    entries.sort_by_key(|entry| entry.id);
    entries.dedup_by(|a, b| a.is_unchanged_in(b));
    match entries.windows(2).find(|pair| pair[0].id == pair[1].id) {
        Some(pair) => {
            Err(Error::new(format!("two different entries have the id {}", pair[0].id)).hint(RESTORE))
        }
        None => Ok(()),
    }
}

/// Takes the next line with text, if it is the wanted one.
fn take_line<'a>(lines: &mut Lines<'a>, wanted: impl Fn(&str) -> bool) -> Option<Line<'a>> {
    let mut ahead = lines.clone();
    let line = ahead.find(|line| !line.is_blank()).filter(|line| wanted(line.text))?;
    *lines = ahead;
    Some(line)
}

/// Takes one block quote, if one comes next.
fn take_quote<'a>(source: &'a str, lines: &mut Lines<'a>) -> &'a str {
    let Some(first) = take_line(lines, |line| line.starts_with('>')) else { return "" };
    let last = lines.clone().take_while(|line| line.text.starts_with('>')).last().unwrap_or(first);
    *lines = lines_from(source, last.next);
    &source[first.start..last.start + last.text.len()]
}

fn take_entry<'a>(source: &'a str, heading: Line<'a>, lines: &mut Lines<'a>) -> Option<Result<Entry>> {
    if !heading.text.starts_with(HEADING) || heading.text.trim_end().len() <= HEADING.len() {
        return None;
    }
    let mut ahead = lines.clone();
    let quote = take_quote(source, &mut ahead);
    let last = take_line(&mut ahead, |line| line.starts_with(FACTS))?;
    *lines = ahead;
    let raw = &source[heading.start..last.start + last.text.len()];
    Some(codec::read(heading.text, quote, last.text, raw))
}

/// Moves past the fenced block that `line` opens, if it opens one. False if it never closes.
fn skip_fence<'a>(line: Line<'a>, lines: &mut Lines<'a>) -> bool {
    let mut fences = Fences::default();
    fences.is_code(line.text);
    let mut ahead = lines.clone();
    while fences.is_open() {
        let Some(line) = ahead.next() else { return false };
        fences.is_code(line.text);
    }
    *lines = ahead;
    true
}
