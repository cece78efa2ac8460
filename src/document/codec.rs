//! An entry as text: a heading, a quoted body, its concerns as a list, and a comment with its facts.

use std::borrow::Cow;

use super::author::{Author, Kind};
use super::body::{Escaper, Escapes};
use super::entry::Entry;
use super::facts::{FactReader, FactWriter};
use super::labels::CONCERN;
use super::syntax::Syntax;
use super::{format1, items};
use crate::error::{Error, Result};
use crate::text::safe::{escape_markdown, unescape_markdown};

pub const HEADING: &str = "### ";
/// Starts the comment that ends an entry.
pub const FACTS: &str = "entry ";
/// The first fact of an entry in format 2 or later.
pub const VERSION: &str = "v";
const SEPARATOR: &str = " · ";
/// The value of `replaces` on a vote that comes from format 1.
const EARLIER: &str = "earlier";
/// The most line ends above a `CONCERN:` line that is stored in the list alone.
const MAX_GAP: usize = 2;

/// The entry's lines, joined by LF.
pub fn write(entry: &Entry, syntax: Syntax) -> String {
    let (body, gaps) = without_last_concerns(entry);
    let (parts, is_escaped) = Escaper::run(|escaper| {
        [
            items::write_subject(entry, Some(escaper)),
            escaper.quote(body),
            items::write_findings(entry, Some(escaper)),
        ]
    });
    let facts = syntax.comment(&format!("{FACTS}{}{}", entry.id, facts(entry, &gaps, is_escaped)));
    let parts = parts.into_iter().filter(|part| !part.is_empty());
    [format!("{HEADING}{}", heading(entry))]
        .into_iter()
        .chain(parts)
        .chain([facts])
        .collect::<Vec<_>>()
        .join("\n\n")
}

/// The list shows the concerns, so the `CONCERN:` lines that end a body are not stored again.
/// Also gives the number of line ends above each, from the last, by which they are put back.
fn without_last_concerns(entry: &Entry) -> (&str, Vec<usize>) {
    let mut body = entry.body.as_str();
    let mut gaps = Vec::new();
    for concern in entry.concerns.iter().rev() {
        let Some(above) = body.strip_suffix(&format!("{CONCERN}: {}", concern.text)) else { break };
        let rest = above.trim_end_matches('\n');
        let gap = above.len() - rest.len();
        if gap > MAX_GAP || (gap == 0 && !rest.is_empty()) {
            break;
        }
        gaps.push(gap);
        body = rest;
    }
    (body, gaps)
}

fn heading(entry: &Entry) -> String {
    let Some(email) = &entry.author.email else { return escape_markdown(&entry.headline()) };
    let (local, domain) = email.split_once('@').unwrap_or_default();
    let plain = |part: &str, signs: &str| {
        part.starts_with(|c: char| c.is_ascii_alphanumeric())
            && part.chars().all(|c| c.is_ascii_alphanumeric() || signs.contains(c))
    };
    // Without the backslash, MDX would read a tag. Anything but a plain address could be markup too.
    let address = if plain(local, ".+-_") && plain(domain, ".-") {
        format!("\\<{email}>")
    } else {
        escape_markdown(&format!("<{email}>"))
    };
    let label =
        entry.label().map(|label| format!("{SEPARATOR}{}", escape_markdown(&label))).unwrap_or_default();
    format!("{} {address}{label}", escape_markdown(&entry.author.name))
}

fn facts(entry: &Entry, gaps: &[usize], is_escaped: bool) -> String {
    let mut out = FactWriter::default();
    out.one(VERSION, 2);
    entry.event.iter().for_each(|event| out.event(event));
    match &entry.replaces {
        Some(objections) => out.list("replaces", objections),
        None => out.list("replaces", entry.vote.map(|_| EARLIER)),
    };
    let passages =
        entry.passage.iter().chain(entry.concerns.iter().filter_map(|concern| concern.passage.as_ref()));
    out.list("raises", Some(entry.concerns.len()).filter(|count| *count > 0))
        .list("gaps", gaps)
        .list("near", passages.filter_map(|passage| passage.near.as_ref()));
    out.list("model", &entry.model)
        .one("phase", &entry.phase)
        .one("rev", &entry.revision)
        .list("turn", entry.turn)
        .list("round", entry.round)
        .list("answers", &entry.answers)
        .list(
            "tokens",
            entry
                .usage
                .iter()
                .flat_map(|usage| [usage.input_tokens, usage.cached_tokens, usage.output_tokens]),
        )
        .list("usd", entry.usage.and_then(|usage| usage.cost).map(|cost| format!("{cost:.6}")))
        .list("quiet", entry.is_quiet.then_some(true))
        .list("escaped", is_escaped.then_some(true))
        .one("at", &entry.at);
    out.0
}

/// An entry's parts, as they stand in the file.
pub struct Parts<'a> {
    pub heading: &'a str,
    /// The lists above and below the quote.
    pub lists: [&'a str; 2],
    pub quote: &'a str,
    pub last: &'a str,
    pub whole: &'a str,
}

/// Reads an entry of any format.
pub fn read(parts: &Parts<'_>) -> Result<Entry> {
    let inside = Syntax::inside(parts.last).and_then(|inside| inside.strip_prefix(FACTS));
    let mut words =
        inside.ok_or_else(|| Error::new("its last line does not end in `-->`"))?.split_ascii_whitespace();
    let id = words.next().unwrap_or_default().parse()?;
    let facts = FactReader::of(words);
    let is_format_1 = facts.raw(VERSION).is_none();
    let escapes = match facts.raw("escaped") {
        None => Escapes::None,
        Some(_) if is_format_1 => Escapes::Format1,
        Some(_) => Escapes::Current,
    };
    let model: Option<String> = facts.optional("model")?;
    let heading = parts.heading[HEADING.len()..].trim();
    let heading = if heading.contains(['\\', '&']) {
        Cow::Owned(unescape_markdown(heading))
    } else {
        Cow::Borrowed(heading)
    };
    let kind = if model.is_some() { Kind::Model } else { Kind::Program };
    let (author, label) = read_heading(&heading, kind, facts.raw("event").is_some());
    let event = facts.raw("event").map(|kind| facts.event(kind, label)).transpose()?;
    let vote = label.filter(|_| event.is_none()).map(str::parse).transpose()?;
    let names_replaced = vote.is_some() && !is_format_1 && facts.raw("replaces") != Some(EARLIER);
    let mut entry = Entry {
        id,
        author,
        body: escapes.unquote(parts.quote),
        vote,
        event,
        revision: facts.one("rev")?,
        phase: facts.one("phase")?,
        answers: facts.list("answers")?,
        at: facts.optional("at")?.unwrap_or_default(),
        model,
        turn: facts.optional("turn")?,
        round: facts.optional("round")?,
        usage: facts.usage()?,
        concerns: Vec::new(),
        on: None,
        passage: None,
        code: None,
        is_quiet: facts.raw("quiet").is_some(),
        unread: Vec::new(),
        replaces: names_replaced.then(|| facts.list("replaces")).transpose()?,
        raw: parts.whole.to_owned(),
    };
    // The reader of the page and the rules must see the same thing.
    if entry.event.is_some() && entry.label().as_deref() != label {
        return Err(Error::new("its heading disagrees with its last line"));
    }
    if !is_format_1 {
        read_lists(&mut entry, parts, &facts, escapes)?;
    } else if parts.lists != [""; 2] {
        return Err(Error::new("a line of its text does not start with `>`"));
    } else if entry.is_comment() {
        entry.concerns = format1::concerns(&entry.body);
    }
    Ok(entry)
}

/// The author, and the vote or the event.
fn read_heading(heading: &str, kind: Kind, is_event: bool) -> (Author, Option<&str>) {
    let person = heading
        .split_once('<')
        .and_then(|(name, rest)| Some((name.strip_suffix(' ')?, rest.split_once('>')?)));
    let labelled = heading
        .split_once('·')
        .and_then(|(name, label)| Some((name.strip_suffix(' ')?, label.strip_prefix(' ')?)));
    match (person, labelled) {
        (Some((name, (address, rest))), _) => {
            // A formatter may have made the address a link, in either of markdown's two ways.
            let email =
                address.split_once("](mailto:").map_or(address, |(text, _)| text.trim_start_matches('['));
            let rest = rest.trim_start_matches('>');
            let label = rest.strip_prefix(SEPARATOR).unwrap_or(rest);
            (Author::person(name, email), Some(label).filter(|label| !label.is_empty()))
        }
        (None, Some((name, label))) => (Author::participant(name, kind), Some(label)),
        (None, None) if is_event => (Author::tool(), Some(heading)),
        (None, None) => (Author::participant(heading, kind), None),
    }
}

fn read_lists(entry: &mut Entry, parts: &Parts<'_>, facts: &FactReader<'_>, escapes: Escapes) -> Result<()> {
    let mut near = facts.list::<String>("near")?.into_iter();
    parts.lists.iter().try_for_each(|list| items::read(list, entry, escapes, &mut near))?;
    let raised: usize = facts.optional("raises")?.unwrap_or(0);
    if raised != entry.concerns.len() {
        return Err(Error::new(format!("it lists {} of its {raised} concerns", entry.concerns.len())));
    }
    let gaps: Vec<usize> = facts.list("gaps")?;
    for (concern, gap) in entry.concerns.iter().rev().zip(gaps).collect::<Vec<_>>().into_iter().rev() {
        entry.body += &format!("{}{CONCERN}: {}", "\n".repeat(gap.min(MAX_GAP)), concern.text);
    }
    Ok(())
}
