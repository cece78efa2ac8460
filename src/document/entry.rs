//! One entry of the thread: a comment, a pass or an event.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::author::Author;
use super::concern::{Concern, Evidence, Passage, Settlement};
use super::id::Id;
use super::labels::{self, CONCERN};
use super::spend::Spend;
use super::threshold::Threshold;
use super::vote::Vote;
use crate::text;

/// The status until a phase earns another.
pub const OPEN: &str = "open";
pub const SUPERSEDED: &str = "superseded";

/// What a promotion rested on, so that it can be checked when the template has changed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Decision {
    pub status: String,
    /// The phase that follows; none after the last.
    pub next: Option<String>,
    /// The roster's voters: participants' names, and the addresses of people whose READY was needed.
    pub roster: Vec<String>,
    pub threshold: Threshold,
    pub human_required: bool,
    pub votes: Vec<Id>,
    /// The entries that had taken voters out of the count.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub excusing: Vec<Id>,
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
        /// The path of what supersedes it.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        by: Option<String>,
    },
    Resolved {
        concerns: Vec<String>,
        #[serde(default, rename = "as")]
        settlement: Settlement,
    },
    /// One fix would settle all the concerns of each of these groups.
    Grouped {
        groups: Vec<Vec<String>>,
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
    /// From a later release. It is kept, and no rule sees it.
    Unknown {
        name: String,
        label: Option<String>,
    },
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
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub concerns: Vec<Concern>,
    /// The id of the concern that it answers.
    #[serde(default)]
    pub on: Option<String>,
    /// The words of the proposal that it is about.
    #[serde(flatten)]
    pub passage: Option<Passage>,
    /// The line of another file that it is about.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub code: Option<Evidence>,
    /// It was said elsewhere, and is no question to the whole roster.
    #[serde(default, rename = "quiet", skip_serializing_if = "std::ops::Not::not")]
    pub is_quiet: bool,
    /// The changed or linked files that its author could not be sent.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unread: Vec<String>,
    /// Of a vote: the objections that were in the file. It takes the place of its author's among them.
    /// A person's also names each `reopen` that was there.
    /// None for one from format 1, which takes the place of all such votes before it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replaces: Option<Vec<Id>>,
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
            concerns: Vec::new(),
            on: None,
            passage: None,
            code: None,
            is_quiet: false,
            unread: Vec::new(),
            replaces: None,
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

    /// With a concern for each `CONCERN:` line of a comment, unless it has that one already.
    pub fn with_typed_concerns(mut self) -> Self {
        let typed = labels::find(if self.is_comment() { &self.body } else { "" }, CONCERN);
        let mut known: HashSet<String> = self.concerns.iter().map(|concern| concern.text.clone()).collect();
        let new = typed.iter().filter(|line| known.insert(line.text.clone()));
        let placed = Concern { passage: self.passage.clone(), at: self.code.clone(), ..Concern::default() };
        self.concerns.extend(new.map(|line| Concern { text: line.text.clone(), ..placed.clone() }));
        self
    }

    /// The id of the concern at this place among its own.
    pub fn concern_id(&self, place: usize) -> String {
        text::short_id(&text::digest(&[&self.id.nonce().to_string(), &place.to_string()]))
    }

    /// The passage that a comment is about, also where the caller raised a concern with it.
    pub fn subject(&self) -> Option<&Passage> {
        let raised = self.concerns.first().filter(|_| self.author.is_caller());
        self.passage.as_ref().or_else(|| raised?.passage.as_ref())
    }

    /// What it says beside its concerns.
    pub fn remark(&self) -> String {
        if self.concerns.is_empty() { self.body.clone() } else { labels::without_concerns(&self.body) }
    }

    /// It has words, and is more than a vote.
    pub fn says_something(&self) -> bool {
        !self.body.is_empty() || !self.concerns.is_empty()
    }

    /// Whether this vote ends an earlier one by its author. An id's time may come from a wrong clock,
    /// so only a vote that has seen an objection ends it.
    pub fn takes_place_of(&self, objection: &Self) -> bool {
        match &self.replaces {
            Some(seen) => seen.iter().any(|id| id.nonce() == objection.id.nonce()),
            None => objection.replaces.is_none(),
        }
    }

    pub fn is_objection(&self) -> bool {
        matches!(self.vote, Some(Vote::Changes | Vote::Reject))
    }

    /// The revision that it leaves behind, which only the editor changes.
    pub fn revision_after(&self) -> &str {
        match &self.event {
            Some(Event::Revised { to }) => to,
            _ => &self.revision,
        }
    }

    /// The path of the file in whose favour it closes the discussion.
    pub fn successor(&self) -> Option<&str> {
        match &self.event {
            Some(Event::Closed { by, .. }) => by.as_deref(),
            _ => None,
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
            && self.concerns == other.concerns
            && self.on == other.on
            && self.passage == other.passage
    }

    /// The same entry, however a formatter has laid it out.
    pub fn is_unchanged_in(&self, other: &Self) -> bool {
        let facts = |entry: &Self| Self {
            body: String::new(),
            raw: String::new(),
            concerns: Vec::new(),
            ..entry.clone()
        };
        self.raw == other.raw
            || (facts(self) == facts(other)
                && (self.body == other.body || text::markdown::renders_alike(&self.body, &other.body))
                && self.concerns.len() == other.concerns.len()
                && self.concerns.iter().zip(&other.concerns).all(|(one, other)| one.is_unchanged_in(other)))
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
            Some(Event::Decided(decision)) if decision.status == OPEN => {
                format!("Consensus in {}", self.phase)
            }
            Some(Event::Decided(decision)) => format!("Consensus in {}: {}", self.phase, decision.status),
            Some(Event::Lapsed) => "Reopened by an edit".to_owned(),
            Some(Event::Reopened) => "reopened".to_owned(),
            Some(Event::Closed { status, .. }) if status == "closed" => status.clone(),
            Some(Event::Closed { status, .. }) => format!("closed as {status}"),
            Some(Event::Resolved { concerns, settlement }) => match settlement {
                Settlement::Fixed => format!("resolved {}", concerns.join(", ")),
                Settlement::Wrong => format!("settled {} as wrong", concerns.join(", ")),
                Settlement::Accepted => format!("accepted the risk {}", concerns.join(", ")),
            },
            Some(Event::Grouped { .. }) => "compared the concerns".to_owned(),
            Some(Event::Unknown { label, .. }) => label.clone()?,
            Some(Event::Overruled { target, .. }) => format!("overruled {target}"),
            Some(Event::Reaffirmed { .. }) => "reaffirmed".to_owned(),
            Some(Event::Round { number, limit, .. }) => format!("Round {number} of {limit}"),
            Some(Event::Stopped) => "stopped the debate".to_owned(),
        })
    }

    /// Its time to the minute, as people read it.
    pub fn minute(&self) -> String {
        self.at.replace('T', " ").chars().take(16).collect()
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

/// To the second, in UTC.
pub fn timestamp(time: jiff::Timestamp) -> String {
    format!("{time:.0}")
}
