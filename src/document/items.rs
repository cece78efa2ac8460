//! The lists in an entry: what it is about, its concerns, and what its author was not sent.
//!
//! Each item starts with a label in bold, and runs to the next such item. So it reads the same
//! however a formatter has wrapped, joined or indented it.

use super::body::{Escaper, Escapes};
use super::concern::{Concern, Evidence, Passage};
use super::entry::Entry;
use crate::error::{Error, Result};
use crate::text::lines;
use crate::text::safe::code_span;

const NOT_FOUND: &str = ", not found";
const OLDER: &str = ", older than this change";

pub fn is_item(line: &str) -> bool {
    after_bullet(line).is_some()
}

fn after_bullet(line: &str) -> Option<&str> {
    line.trim_start().strip_prefix(['-', '*', '+'])?.strip_prefix(' ')?.trim_start().strip_prefix("**")
}

struct List<'a> {
    /// None where the list is shown, and not stored.
    escaper: Option<&'a Escaper>,
    lines: Vec<String>,
}

impl List<'_> {
    /// An empty value is left out, and one of several lines is a quote below the label.
    fn add(&mut self, indent: &str, label: &str, value: &str) {
        if value.contains('\n') {
            self.lines.push(format!("{indent}- **{label}:**"));
            let block = self.escaper.map_or_else(|| value.to_owned(), |escaper| escaper.quote(value));
            self.lines.extend(block.lines().map(|line| format!("{indent}  {line}")));
        } else if !value.is_empty() {
            let value = self.escaper.map_or_else(|| value.to_owned(), |escaper| escaper.inline(value));
            self.lines.push(format!("{indent}- **{label}:** {value}"));
        }
    }

    fn add_passage(&mut self, indent: &str, label: &str, passage: Option<&Passage>) {
        if let Some(Passage { quote, near }) = passage {
            self.add(indent, &marked(label, near.is_some()), quote);
        }
    }

    fn add_evidence(&mut self, indent: &str, label: &str, evidence: &Evidence) {
        let quote = if evidence.quote.is_empty() {
            String::new()
        } else {
            format!(" {}", code_span(&evidence.quote))
        };
        self.add(
            indent,
            &marked(label, evidence.verified),
            &format!("{}{quote}", code_span(&evidence.place())),
        );
    }
}

fn marked(label: &str, is_found: bool) -> String {
    format!("{label}{}", if is_found { "" } else { NOT_FOUND })
}

/// All that an entry says, as markdown for a reader.
pub fn in_full(entry: &Entry) -> String {
    let parts = [write_subject(entry, None), entry.remark(), write_findings(entry, None)];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}

/// The list above the entry's text.
pub fn write_subject(entry: &Entry, escaper: Option<&Escaper>) -> String {
    let mut list = List { escaper, lines: Vec::new() };
    list.add("", "On", entry.on.as_deref().unwrap_or_default());
    list.add_passage("", "About", entry.passage.as_ref());
    entry.code.iter().for_each(|code| list.add_evidence("", "In", code));
    list.lines.join("\n")
}

/// The list below it.
pub fn write_findings(entry: &Entry, escaper: Option<&Escaper>) -> String {
    let mut list = List { escaper, lines: Vec::new() };
    for (place, concern) in entry.concerns.iter().enumerate() {
        let older = if concern.older { OLDER } else { "" };
        list.add(
            "",
            &format!("{} {}{older}", concern.severity.title(), entry.concern_id(place)),
            &concern.text,
        );
        list.add_passage("  ", "Passage", concern.passage.as_ref());
        concern.at.iter().for_each(|at| list.add_evidence("  ", "At", at));
        list.add("  ", "Breaks", &concern.decision.as_deref().map(code_span).unwrap_or_default());
        list.add("  ", "Detail", &concern.detail);
        concern.evidence.iter().for_each(|evidence| list.add_evidence("  ", "Evidence", evidence));
        list.add("  ", "Fix", &concern.fix);
        list.add("  ", "Replacement", &concern.replacement.as_deref().map(code_span).unwrap_or_default());
    }
    list.add("", "Not read", &entry.unread.iter().map(|path| code_span(path)).collect::<Vec<_>>().join(", "));
    list.lines.join("\n")
}

/// Reads a list into the entry. `near` gives the surroundings of each passage that was found, in order.
pub fn read(
    list: &str,
    entry: &mut Entry,
    escapes: Escapes,
    near: &mut impl Iterator<Item = String>,
) -> Result<()> {
    for (label, value) in items(list, escapes) {
        let (label, is_found) = label.strip_suffix(NOT_FOUND).map_or((&*label, true), |label| (label, false));
        let mut passage =
            |quote: String| Some(Passage { quote, near: is_found.then(|| near.next()).flatten() });
        let evidence = |value: &str| {
            let mut spans = code_spans(value).into_iter();
            let place = Evidence::at(&spans.next().unwrap_or_default());
            Evidence { quote: spans.next().unwrap_or_default(), verified: is_found, ..place }
        };
        match (label, entry.concerns.last_mut()) {
            ("On", _) => entry.on = Some(value),
            ("About", _) => entry.passage = passage(value),
            ("In", _) => entry.code = Some(evidence(&value)),
            ("Not read", _) => entry.unread = code_spans(&value),
            ("Passage", Some(concern)) => concern.passage = passage(value),
            ("At", Some(concern)) => concern.at = Some(evidence(&value)),
            ("Breaks", Some(concern)) => concern.decision = code_spans(&value).pop(),
            ("Detail", Some(concern)) => concern.detail = value,
            ("Evidence", Some(concern)) => concern.evidence.push(evidence(&value)),
            ("Fix", Some(concern)) => concern.fix = value,
            ("Replacement", Some(concern)) => concern.replacement = code_spans(&value).pop(),
            _ => read_concern(label, value, entry)?,
        }
    }
    Ok(())
}

/// Any other label is passed over, so that a later release may add some.
fn read_concern(label: &str, text: String, entry: &mut Entry) -> Result<()> {
    let heading = label.split_once(' ').and_then(|(word, rest)| Some((word.parse().ok()?, rest)));
    let Some((severity, rest)) = heading else { return Ok(()) };
    let id = rest.trim_end_matches(OLDER);
    if id != entry.concern_id(entry.concerns.len()) {
        return Err(Error::new(format!("the concern {id} is not its own, or one above that is missing")));
    }
    entry.concerns.push(Concern { text, severity, older: id != rest, ..Concern::default() });
    Ok(())
}

/// Each item's label and value.
fn items(list: &str, escapes: Escapes) -> Vec<(String, String)> {
    let mut items: Vec<(String, Vec<&str>)> = Vec::new();
    for line in lines(list).map(|line| line.text.trim()).filter(|line| !line.is_empty()) {
        match (after_bullet(line), items.last_mut()) {
            (Some(start), _) => items.push((start.to_owned(), Vec::new())),
            (None, Some((words, quoted)))
                if line.starts_with('>') && words.find(":**") == words.len().checked_sub(3) =>
            {
                quoted.push(line)
            }
            (None, Some((words, _))) => words.extend([" ", line]),
            (None, None) => {}
        }
    }
    let split = |(words, quoted): (String, Vec<&str>)| {
        let (label, value) = words.split_once(":**")?;
        let value = if quoted.is_empty() {
            escapes.undo(value.trim().to_owned())
        } else {
            escapes.unquote(&quoted.join("\n"))
        };
        Some((label.to_owned(), value))
    };
    items.into_iter().filter_map(split).collect()
}

/// What the spans that [`code_span`] wrote hold.
fn code_spans(mut text: &str) -> Vec<String> {
    let mut spans = Vec::new();
    while let Some(from_ticks) = text.find('`').map(|at| &text[at..]) {
        let inside = from_ticks.trim_start_matches('`');
        let Some((code, rest)) = inside.split_once(&from_ticks[..from_ticks.len() - inside.len()]) else {
            break;
        };
        spans.push(code.trim().to_owned());
        text = rest;
    }
    spans
}
