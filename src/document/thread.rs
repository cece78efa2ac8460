//! Splitting the thread into entries, the outcome, and text that someone typed.

use std::borrow::Cow;
use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::body::Escaper;
use super::codec::{self, FACTS, HEADING, Parts, VERSION};
use super::entry::Entry;
use super::items::is_item;
use super::syntax::Syntax;
use super::typed::Typed;
use crate::error::{Error, Result};
use crate::text::lines::{Fences, Line, Lines, line_number, lines, lines_from};
use crate::text::{clean, markdown};

const TITLE: &str = "## Discussion";
const MARKER: &str = "discussion ";
const OUTCOME: &str = "outcome ";
const OPEN_CONCERNS: &str = "open concerns";
/// The thread is a log, which is not for linters and formatters to change.
const LINTER_OFF: &str = "<!-- markdownlint-disable -->";
const FORMATTER_OFF: &str = "prettier-ignore-start";
const FORMATTER_ON: &str = "prettier-ignore-end";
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
        Self { entry, text: quoted(markdown) }
    }
}

/// Markdown that the tool derives, as a quote that nothing in it reaches beyond.
pub fn quoted(markdown: &str) -> String {
    Escaper::default().quote(&clean(markdown))
}

#[derive(Debug, Default)]
pub struct Thread {
    pub outcome: Option<OutcomeBlock>,
    /// Quoted lines.
    pub open_concerns: Option<String>,
    pub entries: Vec<Entry>,
    pub typed: Vec<Typed>,
}

/// The blocks above the first entry.
pub fn opening(
    thread: &str,
    syntax: Syntax,
    outcome: Option<&OutcomeBlock>,
    open_concerns: Option<&str>,
) -> Vec<String> {
    let mut blocks = match syntax {
        Syntax::Markdown => vec![syntax.comment(&[MARKER, thread].concat()), LINTER_OFF.to_owned()],
        // Markdownlint knows only HTML comments, and would take this line itself for bad emphasis.
        Syntax::Mdx => vec![syntax.comment(&format!("{MARKER}{thread} {LINTER_OFF}"))],
    };
    blocks.extend([syntax.comment(FORMATTER_OFF), TITLE.to_owned()]);
    if let Some(OutcomeBlock { entry, text }) = outcome {
        blocks.extend([syntax.comment(&[OUTCOME, entry].concat()), text.clone()]);
    }
    if let Some(text) = open_concerns {
        blocks.extend([syntax.comment(OPEN_CONCERNS), text.to_owned()]);
    }
    blocks
}

/// The line below the last entry.
pub fn closing(syntax: Syntax) -> String {
    syntax.comment(FORMATTER_ON)
}

/// Whether this line is one of the comments that the tool keeps for itself.
pub fn is_bookkeeping(line: &str) -> bool {
    is_directive(line)
        || [MARKER, OUTCOME, OPEN_CONCERNS, FACTS].iter().any(|start| starts_comment(line, start))
}

fn is_directive(line: &str) -> bool {
    line.trim_end() == LINTER_OFF
        || Syntax::inside(line).is_some_and(|inside| [FORMATTER_OFF, FORMATTER_ON].contains(&inside))
}

fn starts_comment(line: &str, start: &str) -> bool {
    Syntax::opening(line).is_some_and(|(_, rest)| rest.starts_with(start))
}

pub fn is_marker(line: &str, thread: &str) -> bool {
    let named = Syntax::inside(line).and_then(|inside| inside.strip_prefix(MARKER));
    named.is_some_and(|named| named.trim_end_matches(LINTER_OFF).trim_end() == thread)
}

/// Whether the text has a line that starts some thread.
pub fn has_marker(source: &str) -> bool {
    Syntax::ALL.iter().any(|syntax| source.contains(&format!("\n{} {MARKER}", syntax.signs()[0])))
}

/// The line that ends the proposal. A copy of it inside a fence is only text.
pub fn find_marker<'a>(source: &'a str, from: usize, thread: &str) -> Result<Line<'a>> {
    static START: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new(MARKER));
    let found: Vec<Line<'_>> = START
        .find_iter(&source.as_bytes()[from..])
        .filter_map(|at| {
            let above = source[..from + at].strip_suffix(' ')?;
            Syntax::ALL.iter().find_map(|syntax| above.strip_suffix(syntax.signs()[0]))
        })
        .filter(|above| above.ends_with(['\n', '\r']))
        .filter_map(|above| {
            lines_from(source, above.len()).next().filter(|line| is_marker(line.text, thread))
        })
        .collect();
    let unfenced = || {
        let mut fences = Fences::default();
        lines_from(source, from)
            .filter(|line| !fences.is_code(line.text) && is_marker(line.text, thread))
            .collect::<Vec<_>>()
    };
    match found[..] {
        [only] => Ok(only),
        [] => {
            Err(Error::new(format!("the line `<!-- {MARKER}{thread} -->` that starts the thread is missing"))
                .hint("Put it back above `## Discussion`."))
        }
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
    while take_line(&mut lines, is_directive).is_some() {}
    take_line(&mut lines, |line| line.trim().eq_ignore_ascii_case(TITLE));
    if let Some(line) = take_line(&mut lines, |line| starts_comment(line, OUTCOME)) {
        let entry =
            Syntax::inside(line.text).and_then(|inside| inside.strip_prefix(OUTCOME)).unwrap_or_default();
        thread.outcome = Some(OutcomeBlock {
            entry: entry.trim().to_owned(),
            text: take_quote(source, &mut lines).to_owned(),
        });
    }
    if take_line(&mut lines, |line| starts_comment(line, OPEN_CONCERNS)).is_some() {
        thread.open_concerns = Some(take_quote(source, &mut lines).to_owned());
    }
    let mut typed_from: Option<usize> = None;
    let mut spans = Vec::new();
    // Where the typed text starts that may have a fence open.
    let mut fence_from = 0;
    let mut fences_close = true;
    while let Some(line) = lines.next() {
        let damaged = |error: Error| {
            let about = format!("the entry at line {}", line_number(source, line.start));
            if error.hint.as_ref().is_some_and(|hint| hint.starts_with("Upgrade")) {
                return error.about(about);
            }
            error.about(about + " is damaged").hint(RESTORE)
        };
        if let Some(parts) = take_entry(source, line, &mut lines) {
            spans.extend(typed_from.take().map(|start| start..line.start));
            thread.entries.push(codec::read(&parts).map_err(damaged)?);
        } else if starts_comment(line.text, FACTS) {
            return Err(damaged(Error::new(
                "its heading is missing, or a line of its text does not start with `>`",
            )));
        } else if is_directive(line.text) {
            spans.extend(typed_from.take().map(|start| start..line.start));
        } else if !line.is_blank() {
            fence_from = fence_from.max(*typed_from.get_or_insert(line.start));
            if fences_close && Fences::default().is_code(line.text) {
                // The line may also end a fence that began on a bullet. One that never closes must
                // not hide the entries below it.
                fences_close = markdown::closer(&source[fence_from..line.next]).is_none()
                    || skip_fence(line, &mut lines);
                fence_from = lines.clone().next().map_or(source.len(), |next| next.start);
            }
        }
    }
    spans.extend(typed_from.map(|start| start..source.len()));
    let mut counted = 0;
    let mut number = 1;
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

/// Takes one list, if one comes next.
fn take_list<'a>(source: &'a str, lines: &mut Lines<'a>) -> &'a str {
    let Some(first) = take_line(lines, is_item) else { return "" };
    let mut last = first;
    for line in lines.clone().filter(|line| !line.is_blank()) {
        let runs_on = line.start == last.next
            && !line.text.starts_with(['>', '#'])
            && Syntax::opening(line.text).is_none();
        if !(runs_on || line.text.starts_with([' ', '\t']) || is_item(line.text)) {
            break;
        }
        last = line;
    }
    *lines = lines_from(source, last.next);
    &source[first.start..last.start + last.text.len()]
}

fn take_entry<'a>(source: &'a str, heading: Line<'a>, lines: &mut Lines<'a>) -> Option<Parts<'a>> {
    if !heading.text.starts_with(HEADING) || heading.text.trim_end().len() <= HEADING.len() {
        return None;
    }
    let mut ahead = lines.clone();
    let above = take_list(source, &mut ahead);
    let quote = take_quote(source, &mut ahead);
    let below = take_list(source, &mut ahead);
    let last = take_line(&mut ahead, |line| starts_comment(line, FACTS))?;
    *lines = ahead;
    let whole = &source[heading.start..last.start + last.text.len()];
    Some(Parts { heading: heading.text, lists: [above, below], quote, last: last.text, whole })
}

/// Reads the text of one entry, in any format.
pub fn read_entry(text: &str) -> Result<Entry> {
    let mut rest = lines(text);
    let parts = rest.next().and_then(|heading| take_entry(text, heading, &mut rest));
    codec::read(&parts.ok_or_else(|| Error::new("it is no entry"))?)
}

/// An entry's text in today's format and this syntax. This is the one way in which an entry is upgraded.
pub fn upgraded(text: &str, syntax: Syntax) -> Result<Cow<'_, str>> {
    let (above, last) = text.split_at(text.rfind(['\n', '\r']).map_or(0, |end| end + 1));
    let inside = Syntax::inside(last).unwrap_or_default();
    let is_version = |fact: &str| fact.split_once('=').is_some_and(|(key, _)| key == VERSION);
    Ok(if !inside.split_ascii_whitespace().any(is_version) {
        codec::write(&read_entry(text)?, syntax).into()
    } else if last.starts_with(syntax.signs()[0]) {
        text.into()
    } else {
        format!("{above}{}", syntax.comment(inside)).into()
    })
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
