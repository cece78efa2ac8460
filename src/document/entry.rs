//! One entry of the thread: a comment, a pass or an event.

use std::fmt::{self, Display};
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use ulid::Ulid;

use super::Threshold;
use crate::error::Error;
use crate::text;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Vote {
    Ready,
    Changes,
    Reject,
}

impl Vote {
    pub const ALL: [Self; 3] = [Self::Ready, Self::Changes, Self::Reject];

    pub fn word(self) -> &'static str {
        match self {
            Self::Ready => "READY",
            Self::Changes => "CHANGES",
            Self::Reject => "REJECT",
        }
    }
}

impl Display for Vote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.word())
    }
}

impl FromStr for Vote {
    type Err = Error;

    fn from_str(word: &str) -> Result<Self, Error> {
        Self::ALL.into_iter().find(|vote| vote.word().eq_ignore_ascii_case(word.trim())).ok_or_else(|| {
            Error::new(format!("`{}` is not a vote", text::one_line(word, 40)))
                .hint("The votes are READY, CHANGES and REJECT.")
        })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Person,
    Model,
    /// A `discussion-<name>` program, a coding agent, or this tool.
    Program,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Author {
    #[serde(rename = "author")]
    pub name: String,
    pub kind: Kind,
    /// A person's address, in lower case.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub email: Option<String>,
}

impl Author {
    /// The name of a coding agent that speaks through MCP.
    pub const AGENT: &str = "agent";
    /// The name on events that the rules bring about.
    pub const TOOL: &str = "git-discuss";

    pub fn person(name: &str, email: &str) -> Self {
        let tidy = |part: &str| text::one_line(&part.replace(['<', '>'], ""), 200).trim().to_owned();
        let email = tidy(email).to_lowercase();
        let name = Some(tidy(name)).filter(|name| !name.is_empty()).unwrap_or_else(|| "Someone".to_owned());
        Self { name, kind: Kind::Person, email: Some(email) }
    }

    pub fn participant(name: &str, kind: Kind) -> Self {
        Self { name: name.to_owned(), kind, email: None }
    }

    pub fn agent() -> Self {
        Self::participant(Self::AGENT, Kind::Program)
    }

    pub fn tool() -> Self {
        Self::participant(Self::TOOL, Kind::Program)
    }

    pub fn is_person(&self) -> bool {
        self.kind == Kind::Person
    }

    /// Whether this is someone who runs the tool, as opposed to someone whom it calls.
    pub fn is_caller(&self) -> bool {
        self.is_person() || self.name == Self::AGENT
    }

    pub fn is_participant(&self, name: &str) -> bool {
        !self.is_person() && self.name == name
    }

    /// Who this is in a count. No person has the key of a participant.
    pub fn voter(&self) -> Voter<'_> {
        self.email.as_deref().map_or(Voter::Participant(&self.name), Voter::Person)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Voter<'a> {
    Participant(&'a str),
    Person(&'a str),
}

/// A ULID. Its time part orders the log, and is set on appending; its random part, the nonce,
/// is set earlier and tells whether a saved reply is in the file already.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Id(Ulid);

impl Id {
    pub fn random() -> Self {
        Self(Ulid::generate())
    }

    /// An id whose nonce is the same wherever these facts are.
    pub fn derived(facts: &[&str]) -> Self {
        let nonce = text::digest(facts).iter().take(10).fold(0, |nonce, byte| nonce << 8 | u128::from(*byte));
        Self(Ulid::from_parts(0, nonce))
    }

    pub fn nonce(self) -> u128 {
        self.0.random()
    }

    /// The same nonce at `now`, or just after `last` where a clock is behind.
    pub fn placed_after(self, last: Option<Self>, now: jiff::Timestamp) -> Self {
        let now = u64::try_from(now.as_millisecond()).unwrap_or(0);
        Self(Ulid::from_parts(last.map_or(now, |last| now.max(last.0.timestamp_ms() + 1)), self.nonce()))
    }
}

impl Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl FromStr for Id {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        // Past the year 6000 the time part would soon overflow.
        let id = Ulid::from_string(text).ok().filter(|_| text.starts_with(['0', '1', '2', '3']));
        id.map(Self).ok_or_else(|| Error::new(format!("`{text}` is not an entry id")))
    }
}

impl From<Id> for String {
    fn from(id: Id) -> Self {
        id.to_string()
    }
}

impl TryFrom<String> for Id {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        text.parse()
    }
}

/// What a promotion rested on, so that it can be checked when the template has changed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Decision {
    pub status: String,
    /// The phase that follows; none after the last.
    pub next: Option<String>,
    pub roster: Vec<String>,
    pub threshold: Threshold,
    pub human_required: bool,
    pub votes: Vec<Id>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Event {
    Pass,
    /// The moderator's agreements and disagreements.
    Summary,
    /// The editor changed the proposal from the entry's revision to this one.
    Revised {
        to: String,
    },
    Advanced {
        to: String,
    },
    Decided(Decision),
    /// The text is no longer the one that was decided.
    Lapsed,
    Reopened,
    Closed {
        status: String,
    },
    Resolved {
        concerns: Vec<String>,
    },
    /// `target` is a participant's name or a person's address. The entry answers their vote.
    Overruled {
        target: String,
        person: bool,
    },
    /// The edit from this revision to the entry's was editorial.
    Reaffirmed {
        from: String,
    },
    Round {
        number: u32,
        limit: u32,
        speakers: Vec<String>,
    },
    Stopped,
}

/// What a reply cost.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Spend {
    pub input_tokens: u64,
    pub cached_tokens: u64,
    pub output_tokens: u64,
    /// Dollars, where the model's price is known.
    pub cost: Option<f64>,
}

impl std::iter::Sum for Spend {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |sum, part| Self {
            input_tokens: sum.input_tokens.saturating_add(part.input_tokens),
            cached_tokens: sum.cached_tokens.saturating_add(part.cached_tokens),
            output_tokens: sum.output_tokens.saturating_add(part.output_tokens),
            cost: sum.cost.into_iter().chain(part.cost).reduce(|a, b| a + b),
        })
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub id: Id,
    #[serde(flatten)]
    pub author: Author,
    pub body: String,
    pub vote: Option<Vote>,
    /// None for a comment.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub event: Option<Event>,
    /// The revision and the phase that the author read.
    pub revision: String,
    pub phase: String,
    /// The mentions, people's comments and `reopen` events that it answers.
    #[serde(default)]
    pub answers: Vec<Id>,
    #[serde(default)]
    pub at: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub turn: Option<u32>,
    /// The debate round that it was said in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub round: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub usage: Option<Spend>,
    /// Its text in the file, which is written back as it is. Empty until it is appended.
    #[serde(skip)]
    pub raw: String,
}

impl Entry {
    /// An empty comment, to be filled in and appended.
    pub fn new(author: Author, phase: &str, revision: &str) -> Self {
        Self {
            id: Id::random(),
            author,
            body: String::new(),
            vote: None,
            event: None,
            revision: revision.to_owned(),
            phase: phase.to_owned(),
            answers: Vec::new(),
            at: String::new(),
            model: None,
            turn: None,
            round: None,
            usage: None,
            raw: String::new(),
        }
    }

    pub fn with_event(self, event: Event) -> Self {
        Self { event: Some(event), ..self }
    }

    pub fn with_body(self, body: &str) -> Self {
        Self { body: text::clean(body), ..self }
    }

    pub fn with_vote(self, vote: Option<Vote>) -> Self {
        Self { vote, ..self }
    }

    /// The revision that it leaves behind, which only the editor changes.
    pub fn revision_after(&self) -> &str {
        match &self.event {
            Some(Event::Revised { to }) => to,
            _ => &self.revision,
        }
    }

    pub fn is_comment(&self) -> bool {
        self.event.is_none()
    }

    /// A called participant's comment or pass.
    pub fn is_reply(&self) -> bool {
        !self.author.is_caller() && matches!(self.event, None | Some(Event::Pass))
    }

    /// The same statement by the same author, whenever it was made.
    pub fn says_the_same(&self, other: &Self) -> bool {
        self.author.voter() == other.author.voter()
            && self.vote == other.vote
            && self.event == other.event
            && self.body == other.body
    }

    /// The same entry, however a formatter has laid it out.
    pub fn is_unchanged_in(&self, other: &Self) -> bool {
        let facts = |entry: &Self| Self { body: String::new(), raw: String::new(), ..entry.clone() };
        self.raw == other.raw
            || (facts(self) == facts(other)
                && (self.body == other.body || text::markdown::renders_alike(&self.body, &other.body)))
    }

    /// What the heading says after the author.
    pub fn label(&self) -> Option<String> {
        Some(match self.event.as_ref() {
            None => self.vote?.word().to_owned(),
            Some(Event::Pass) => "pass".to_owned(),
            Some(Event::Summary) => "summary".to_owned(),
            Some(Event::Revised { to }) if *to == self.revision => "left the proposal as it is".to_owned(),
            Some(Event::Revised { .. }) => "revised the proposal".to_owned(),
            Some(Event::Advanced { to }) => format!("advanced to {to}"),
            Some(Event::Decided(decision)) => format!("Consensus in {}: {}", self.phase, decision.status),
            Some(Event::Lapsed) => "Reopened by an edit".to_owned(),
            Some(Event::Reopened) => "reopened".to_owned(),
            Some(Event::Closed { status }) if status == "closed" => status.clone(),
            Some(Event::Closed { status }) => format!("closed as {status}"),
            Some(Event::Resolved { concerns }) => format!("resolved {}", concerns.join(", ")),
            Some(Event::Overruled { target, .. }) => format!("overruled {target}"),
            Some(Event::Reaffirmed { .. }) => "reaffirmed".to_owned(),
            Some(Event::Round { number, limit, .. }) => format!("Round {number} of {limit}"),
            Some(Event::Stopped) => "stopped the debate".to_owned(),
        })
    }

    /// The heading as plain text, without an address.
    pub fn headline(&self) -> String {
        match self.label() {
            Some(label) if self.author.is_participant(Author::TOOL) => label,
            Some(label) => format!("{} · {label}", self.author.name),
            None => self.author.name.clone(),
        }
    }
}
