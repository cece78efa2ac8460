//! What a writing command did, for any way in to show.

use std::time::Duration;

use serde::Serialize;

use crate::archive::status::{ConcernStatus, DebateStatus, Next};
use crate::document::{Entry, Spend, Vote};
use crate::error::Error;
use crate::providers::Usage;
use crate::rules::concerns::Concern;
use crate::rules::count::{Consensus, Tally};
use crate::rules::outcome::Outcome;
use crate::text::clean;

#[derive(Debug, Clone, Serialize)]
pub struct Report {
    pub path: String,
    pub phase: String,
    pub status: String,
    /// The latest turn's number.
    pub turn: u32,
    pub responses: Vec<Response>,
    pub passes: Vec<String>,
    pub failures: Vec<Failure>,
    /// Whether the phase that was counted votes.
    pub voting: bool,
    /// The count that any promotion rests on.
    pub vote_summary: Tally,
    pub consensus: Consensus,
    pub should_promote: bool,
    pub new_status: Option<String>,
    /// None if nothing was committed.
    pub commit: Option<String>,
    /// What this command's calls used, also those that failed.
    pub usage: Usage,
    /// The entries that it recorded.
    pub entries: Vec<Entry>,
    pub open_concerns: Vec<ConcernStatus>,
    pub debate: Option<DebateStatus>,
    pub outcome: Option<Outcome>,
    /// What else the user should know, such as why nobody was called or what was left out.
    pub notes: Vec<String>,
    pub next: Option<Next>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Response {
    pub participant: String,
    pub comment: String,
    pub vote: Option<Vote>,
    pub model: Option<String>,
    pub usage: Option<Spend>,
    /// The concerns that it raised.
    pub concerns: Vec<RaisedConcern>,
}

#[derive(Debug, Clone, Serialize)]
pub struct RaisedConcern {
    pub id: String,
    pub text: String,
}

impl Response {
    pub(super) fn of(entry: &Entry, concerns: &[Concern<'_>]) -> Self {
        let own = concerns.iter().filter(|concern| concern.entry.id == entry.id);
        Self {
            participant: entry.author.name.clone(),
            comment: entry.body.clone(),
            vote: entry.vote,
            model: entry.model.clone(),
            usage: entry.usage,
            concerns: own
                .map(|concern| RaisedConcern { id: concern.id.clone(), text: concern.text.to_owned() })
                .collect(),
        }
    }
}

#[derive(Debug, Clone, Serialize)]
pub struct Failure {
    pub participant: String,
    pub error: String,
}

impl Failure {
    pub(super) fn new(participant: &str, error: &Error) -> Self {
        Self { participant: participant.to_owned(), error: clean(&error.to_string()) }
    }
}

impl Report {
    /// Someone was called, and nobody answered.
    pub fn all_failed(&self) -> bool {
        !self.failures.is_empty() && self.responses.is_empty() && self.passes.is_empty()
    }

    /// "11.2 s, 9.1k tokens in, …"; None if no model was called.
    pub fn cost(&self, took: Duration) -> Option<String> {
        (self.usage.input_tokens > 0)
            .then(|| format!("{:.1} s, {}", took.as_secs_f64(), Spend::from(self.usage)))
    }

    /// This report followed by a later one of the same command.
    pub fn then(self, later: Self) -> Self {
        let mut usage = self.usage;
        usage += later.usage;
        Self {
            responses: [self.responses, later.responses].concat(),
            passes: [self.passes, later.passes].concat(),
            failures: [self.failures, later.failures].concat(),
            entries: [self.entries, later.entries].concat(),
            notes: [self.notes, later.notes].concat(),
            should_promote: self.should_promote || later.should_promote,
            new_status: later.new_status.or(self.new_status),
            commit: later.commit.or(self.commit),
            usage,
            ..later
        }
    }
}
