//! The `key=value` facts in an entry's last line.

use std::borrow::Cow;
use std::fmt::Write;
use std::str::FromStr;

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

use super::entry::{Decision, Event};
use super::spend::Spend;
use crate::error::{Error, Result};

/// What would end a value, a list, or the comment in either syntax, or start a site generator's tag.
const RESERVED: &AsciiSet = &CONTROLS.add(b' ').add(b'%').add(b',').add(b'<').add(b'>').add(b'*').add(b'{');

#[derive(Default)]
pub struct FactWriter(pub String);

impl FactWriter {
    pub fn list<T: ToString>(&mut self, key: &str, values: impl IntoIterator<Item = T>) -> &mut Self {
        for (place, value) in values.into_iter().enumerate() {
            let lead = if place == 0 { format!(" {key}=") } else { ",".to_owned() };
            let _ = write!(self.0, "{lead}{}", utf8_percent_encode(&value.to_string(), RESERVED));
        }
        self
    }

    pub fn one(&mut self, key: &str, value: impl ToString) -> &mut Self {
        self.list(key, [value])
    }

    pub fn event(&mut self, event: &Event) {
        match event {
            Event::Pass => self.one("event", "pass"),
            Event::Summary => self.one("event", "summary"),
            Event::Revised { to } => self.one("event", "revise").one("to", to),
            Event::Advanced { to } => self.one("event", "advance").one("to", to),
            Event::Decided(decision) => self
                .one("event", "decision")
                .one("status", &decision.status)
                .list("next", &decision.next)
                .list("roster", &decision.roster)
                .one("threshold", decision.threshold)
                .one("human", decision.human_required)
                .list("votes", &decision.votes)
                .list("excusing", &decision.excusing),
            Event::Lapsed => self.one("event", "lapse"),
            Event::Reopened => self.one("event", "reopen"),
            Event::Closed { status, by } => self.one("event", "close").one("status", status).list("by", by),
            Event::Resolved { concerns, settlement } => {
                self.one("event", "resolve").list("concerns", concerns).one("as", settlement)
            }
            Event::Grouped { groups } => {
                self.one("event", "group").list("groups", groups.iter().map(|group| group.join("+")))
            }
            Event::Unknown { name, .. } => self.one("event", name),
            Event::Overruled { target, person } => {
                self.one("event", "overrule").one(if *person { "person" } else { "participant" }, target)
            }
            Event::Reaffirmed { from } => self.one("event", "reaffirm").one("from", from),
            Event::Round { number, limit, speakers } => self
                .one("event", "round")
                .one("number", number)
                .one("limit", limit)
                .list("speakers", speakers),
            Event::Stopped => self.one("event", "stop"),
        };
    }
}

/// Unknown keys are passed over, so that a later release may add some.
pub struct FactReader<'a>(Vec<(&'a str, &'a str)>);

impl<'a> FactReader<'a> {
    pub fn of(words: impl Iterator<Item = &'a str>) -> Self {
        let mut facts = Vec::with_capacity(12);
        let pairs = words.filter_map(|word| Some(word.split_at(word.bytes().position(|byte| byte == b'=')?)));
        facts.extend(pairs.map(|(key, value)| (key, &value[1..])));
        Self(facts)
    }

    pub fn raw(&self, key: &str) -> Option<&str> {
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

    pub fn list<T: FromStr>(&self, key: &str) -> Result<Vec<T>> {
        self.raw(key)
            .into_iter()
            .flat_map(|values| values.split(','))
            .map(|value| Self::decode(key, value))
            .collect()
    }

    pub fn optional<T: FromStr>(&self, key: &str) -> Result<Option<T>> {
        self.raw(key).map(|value| Self::decode(key, value)).transpose()
    }

    pub fn one<T: FromStr>(&self, key: &str) -> Result<T> {
        self.optional(key)?.ok_or_else(|| Error::new(format!("its `{key}` is missing")))
    }

    pub fn usage(&self) -> Result<Option<Spend>> {
        Ok(match self.list("tokens")?[..] {
            [input_tokens, cached_tokens, output_tokens] => {
                Some(Spend { input_tokens, cached_tokens, output_tokens, cost: self.optional("usd")? })
            }
            _ => None,
        })
    }

    /// `label` is what the heading calls it.
    pub fn event(&self, kind: &str, label: Option<&str>) -> Result<Event> {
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
                excusing: self.list("excusing")?,
            }),
            "lapse" => Event::Lapsed,
            "reopen" => Event::Reopened,
            "close" => Event::Closed { status: self.one("status")?, by: self.optional("by")? },
            "resolve" => Event::Resolved {
                concerns: self.list("concerns")?,
                settlement: self.optional("as")?.unwrap_or_default(),
            },
            "group" => {
                let groups: Vec<String> = self.list("groups")?;
                Event::Grouped {
                    groups: groups
                        .iter()
                        .map(|group| group.split('+').map(str::to_owned).collect())
                        .collect(),
                }
            }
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
            other if self.raw("counts").is_some_and(|counts| counts != "false") => {
                return Err(Error::new(format!(
                    "`{other}` is no event that this release knows, and it bears on the count"
                ))
                .hint("Upgrade git-discuss."));
            }
            other => Event::Unknown { name: other.to_owned(), label: label.map(str::to_owned) },
        })
    }
}
