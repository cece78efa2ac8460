//! An entry as text: a heading, a quoted body, and a comment that holds its facts.

use std::borrow::Cow;
use std::fmt::Write;
use std::str::FromStr;

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

use super::author::{Author, Kind};
use super::body;
use super::entry::{Decision, Entry, Event};
use super::spend::Spend;
use crate::error::{Error, Result};
use crate::text::safe::{escape_markdown, unescape_markdown};

pub const HEADING: &str = "### ";
pub const FACTS: &str = "<!-- entry ";
const SEPARATOR: &str = " · ";
const RESERVED: &AsciiSet = &CONTROLS.add(b' ').add(b'%').add(b',').add(b'<').add(b'>');

/// The entry's lines, joined by LF.
pub fn write(entry: &Entry) -> String {
    let quoted = body::quote(&entry.body);
    let gap = if quoted.text.is_empty() { "" } else { "\n\n" };
    format!(
        "{HEADING}{}\n\n{}{gap}{FACTS}{}{} -->",
        heading(entry),
        quoted.text,
        entry.id,
        facts(entry, quoted.escaped)
    )
}

fn heading(entry: &Entry) -> String {
    let Some(email) = &entry.author.email else { return escape_markdown(&entry.headline()) };
    let (local, domain) = email.split_once('@').unwrap_or_default();
    let plain = |part: &str, signs: &str| {
        part.starts_with(|c: char| c.is_ascii_alphanumeric())
            && part.chars().all(|c| c.is_ascii_alphanumeric() || signs.contains(c))
    };
    // Anything but a plain address between angle brackets could be read as HTML.
    let address = if plain(local, ".+-_") && plain(domain, ".-") {
        format!("<{email}>")
    } else {
        escape_markdown(&format!("<{email}>"))
    };
    let label =
        entry.label().map(|label| format!("{SEPARATOR}{}", escape_markdown(&label))).unwrap_or_default();
    format!("{} {address}{label}", escape_markdown(&entry.author.name))
}

#[derive(Default)]
struct FactWriter(String);

impl FactWriter {
    fn list<T: ToString>(&mut self, key: &str, values: impl IntoIterator<Item = T>) -> &mut Self {
        for (place, value) in values.into_iter().enumerate() {
            let lead = if place == 0 { format!(" {key}=") } else { ",".to_owned() };
            let _ = write!(self.0, "{lead}{}", utf8_percent_encode(&value.to_string(), RESERVED));
        }
        self
    }

    fn one(&mut self, key: &str, value: impl ToString) -> &mut Self {
        self.list(key, [value])
    }
}

fn facts(entry: &Entry, escaped: bool) -> String {
    let mut out = FactWriter::default();
    match &entry.event {
        None => &mut out,
        Some(Event::Pass) => out.one("event", "pass"),
        Some(Event::Summary) => out.one("event", "summary"),
        Some(Event::Revised { to }) => out.one("event", "revise").one("to", to),
        Some(Event::Advanced { to }) => out.one("event", "advance").one("to", to),
        Some(Event::Decided(decision)) => out
            .one("event", "decision")
            .one("status", &decision.status)
            .list("next", &decision.next)
            .list("roster", &decision.roster)
            .one("threshold", decision.threshold)
            .one("human", decision.human_required)
            .list("votes", &decision.votes),
        Some(Event::Lapsed) => out.one("event", "lapse"),
        Some(Event::Reopened) => out.one("event", "reopen"),
        Some(Event::Closed { status }) => out.one("event", "close").one("status", status),
        Some(Event::Resolved { concerns }) => out.one("event", "resolve").list("concerns", concerns),
        Some(Event::Overruled { target, person }) => {
            out.one("event", "overrule").one(if *person { "person" } else { "participant" }, target)
        }
        Some(Event::Reaffirmed { from }) => out.one("event", "reaffirm").one("from", from),
        Some(Event::Round { number, limit, speakers }) => {
            out.one("event", "round").one("number", number).one("limit", limit).list("speakers", speakers)
        }
        Some(Event::Stopped) => out.one("event", "stop"),
    };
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
        .list("escaped", escaped.then_some(true))
        .one("at", &entry.at);
    out.0
}

/// Unknown keys are passed over, so that a later release may add some.
struct FactReader<'a>(Vec<(&'a str, &'a str)>);

impl FactReader<'_> {
    fn raw(&self, key: &str) -> Option<&str> {
        self.0.iter().find(|(name, _)| *name == key).map(|(_, value)| *value)
    }

    fn decode<T: FromStr>(key: &str, value: &str) -> Result<T> {
        let text = if value.bytes().any(|byte| byte == b'%') {
            percent_decode_str(value).decode_utf8_lossy()
        } else {
            Cow::Borrowed(value)
        };
        text.parse().map_err(|_| Error::new(format!("its `{key}` cannot be `{value}`")))
    }

    fn list<T: FromStr>(&self, key: &str) -> Result<Vec<T>> {
        self.raw(key)
            .into_iter()
            .flat_map(|values| values.split(','))
            .map(|value| Self::decode(key, value))
            .collect()
    }

    fn optional<T: FromStr>(&self, key: &str) -> Result<Option<T>> {
        self.raw(key).map(|value| Self::decode(key, value)).transpose()
    }

    fn one<T: FromStr>(&self, key: &str) -> Result<T> {
        self.optional(key)?.ok_or_else(|| Error::new(format!("its `{key}` is missing")))
    }

    fn event(&self, kind: &str) -> Result<Event> {
        Ok(match kind {
            "pass" => Event::Pass,
            "summary" => Event::Summary,
            "revise" => Event::Revised { to: self.one("to")? },
            "advance" => Event::Advanced { to: self.one("to")? },
            "decision" => Event::Decided(Decision {
                status: self.one("status")?,
                next: self.optional("next")?,
                roster: self.list("roster")?,
                threshold: self.one("threshold")?,
                human_required: self.one("human")?,
                votes: self.list("votes")?,
            }),
            "lapse" => Event::Lapsed,
            "reopen" => Event::Reopened,
            "close" => Event::Closed { status: self.one("status")? },
            "resolve" => Event::Resolved { concerns: self.list("concerns")? },
            "overrule" => match self.optional("person")? {
                Some(target) => Event::Overruled { target, person: true },
                None => Event::Overruled { target: self.one("participant")?, person: false },
            },
            "reaffirm" => Event::Reaffirmed { from: self.one("from")? },
            "round" => Event::Round {
                number: self.one("number")?,
                limit: self.one("limit")?,
                speakers: self.list("speakers")?,
            },
            "stop" => Event::Stopped,
            other => return Err(Error::new(format!("`{other}` is no event that this release knows"))),
        })
    }

    fn usage(&self) -> Result<Option<Spend>> {
        Ok(match self.list("tokens")?[..] {
            [input_tokens, cached_tokens, output_tokens] => {
                Some(Spend { input_tokens, cached_tokens, output_tokens, cost: self.optional("usd")? })
            }
            _ => None,
        })
    }
}

/// Reads an entry from its heading's line, its quoted lines and its last line.
pub fn read(heading: &str, quote: &str, last: &str, raw: &str) -> Result<Entry> {
    let inside = last.trim_end().strip_prefix(FACTS).and_then(|rest| rest.strip_suffix("-->"));
    let mut words =
        inside.ok_or_else(|| Error::new("its last line does not end in `-->`"))?.split_ascii_whitespace();
    let id = words.next().unwrap_or_default().parse()?;
    let mut facts = FactReader(Vec::with_capacity(12));
    facts.0.extend(
        words
            .filter_map(|word| Some(word.split_at(word.bytes().position(|byte| byte == b'=')?)))
            .map(|(key, value)| (key, &value[1..])),
    );
    let event = facts.raw("event").map(|kind| facts.event(kind)).transpose()?;
    let model: Option<String> = facts.optional("model")?;

    let heading = heading[HEADING.len()..].trim();
    let heading = if heading.contains(['\\', '&']) {
        Cow::Owned(unescape_markdown(heading))
    } else {
        Cow::Borrowed(heading)
    };
    let kind = if model.is_some() { Kind::Model } else { Kind::Program };
    let person = heading
        .split_once('<')
        .and_then(|(name, rest)| Some((name.strip_suffix(' ')?, rest.split_once('>')?)));
    let labelled = heading
        .split_once('·')
        .and_then(|(name, label)| Some((name.strip_suffix(' ')?, label.strip_prefix(' ')?)));
    let (author, label) = match (person, labelled) {
        (Some((name, (email, rest))), _) => (
            Author::person(name, email),
            Some(rest.strip_prefix(SEPARATOR).unwrap_or(rest)).filter(|label| !label.is_empty()),
        ),
        (None, Some((name, label))) => (Author::participant(name, kind), Some(label)),
        (None, None) if event.is_some() => (Author::tool(), Some(&*heading)),
        (None, None) => (Author::participant(&heading, kind), None),
    };
    let entry = Entry {
        id,
        author,
        body: body::unquote(quote, facts.raw("escaped").is_some()),
        vote: label.filter(|_| event.is_none()).map(str::parse).transpose()?,
        event,
        revision: facts.one("rev")?,
        phase: facts.one("phase")?,
        answers: facts.list("answers")?,
        at: facts.optional("at")?.unwrap_or_default(),
        model,
        turn: facts.optional("turn")?,
        round: facts.optional("round")?,
        usage: facts.usage()?,
        raw: raw.to_owned(),
    };
    // The reader of the page and the rules must see the same thing.
    if entry.event.is_some() && entry.label().as_deref() != label {
        return Err(Error::new("its heading disagrees with its last line"));
    }
    Ok(entry)
}
