//! Whether a pull request may merge, and why.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::catalog::Catalog;
use crate::document::{Event, Vote};
use crate::error::Error;
use crate::forge::State;
use crate::panel::Failure;
use crate::rules::count::count;
use crate::store::Discussion;

pub const ASK: &str = "The panel waits for a comment `/run` from someone with write access.";

#[derive(Debug, Clone, Default)]
pub struct Gate {
    pub verdicts: Vec<Verdict>,
    /// The guarded changes that nobody has approved.
    pub unapproved: BTreeSet<String>,
    /// What came of the latest commands.
    pub notes: Vec<String>,
    pub halted: bool,
}

#[derive(Debug, Clone, Serialize)]
pub struct Verdict {
    pub path: String,
    pub state: State,
    pub reason: String,
    pub phase: String,
    pub status: String,
    #[serde(skip)]
    pub details: Details,
}

#[derive(Debug, Clone, Default)]
pub struct Details {
    pub revision: String,
    /// Each speaker's name, vote and latest words.
    pub voices: Vec<[String; 3]>,
    pub concerns: Vec<String>,
    /// The files that a reviewer could not be sent.
    pub unread: Vec<String>,
    /// The moderator's, unless the panel has spoken since.
    pub summary: Option<String>,
    pub failures: Vec<Failure>,
    /// No vote will decide this text.
    pub is_unvoted: bool,
}

impl Verdict {
    pub fn bare(path: &str, state: State, reason: String) -> Self {
        Self {
            path: path.to_owned(),
            state,
            reason,
            phase: String::new(),
            status: String::new(),
            details: Details::default(),
        }
    }

    pub fn broken(path: &str, error: &Error) -> Self {
        Self::bare(path, State::Error, error.to_string())
    }

    pub fn of(discussion: &Discussion, catalog: &Catalog, failures: Vec<Failure>, may_call: bool) -> Self {
        let (state, document) = (discussion.state(), &discussion.document);
        let standings = state.standings();
        let is_due = discussion.calls(&state, &[], catalog).iter().any(|call| call.is_due);
        let has_vote_left = state.is_voting()
            || discussion.template.phases_after(state.phase_name()).any(|phase| phase.voting);
        let is_unvoted = state.is_closed() || !has_vote_left;
        let is_decided = state.decision().is_some() && !state.is_outdated();
        let is_blocked =
            standings.iter().any(|vote| vote.blocks()) || state.concerns.blocking().next().is_some();
        let gate_state = match () {
            () if is_decided || (is_unvoted && !is_due) => State::Success,
            () if is_blocked => State::Failure,
            () => State::Pending,
        };
        let reason =
            if is_due && !may_call && !is_blocked { ASK.to_owned() } else { count(&state).consensus.reason };

        let mut voices: Vec<[String; 3]> = Vec::new();
        let mut heard = BTreeSet::new();
        for entry in document
            .entries
            .iter()
            .rev()
            .filter(|entry| entry.is_comment() && heard.insert(entry.author.voter()))
        {
            let standing = standings.iter().find(|vote| vote.entry.author.voter() == entry.author.voter());
            let vote =
                standing.map(|vote| vote_word(vote.vote, vote.stale, vote.overruled)).unwrap_or_default();
            voices.push([entry.author.name.clone(), vote, entry.remark()]);
        }
        voices.reverse();
        let mut since_last_reply = document.entries.iter().rev().take_while(|entry| !entry.is_reply());
        let details = Details {
            revision: document.revision.clone(),
            voices,
            concerns: state
                .concerns
                .open_problems()
                .iter()
                .map(|open| {
                    format!(
                        "{} {} ({}): {}",
                        open.lead.severity.title(),
                        open.lead.id,
                        open.names(),
                        open.lead.text
                    )
                })
                .collect(),
            unread: state.unread(),
            summary: since_last_reply
                .find(|entry| entry.event == Some(Event::Summary))
                .map(|entry| entry.body.clone()),
            failures,
            is_unvoted,
        };
        let (phase, status) = (state.phase_name().to_owned(), state.status().to_owned());
        Self { path: discussion.path.clone(), state: gate_state, reason, phase, status, details }
    }
}

fn vote_word(vote: Vote, stale: bool, overruled: bool) -> String {
    match (overruled, stale) {
        (true, _) => format!("{vote}, overruled"),
        (_, true) => format!("{vote}, stale"),
        _ => vote.to_string(),
    }
}

impl Gate {
    pub fn has_failed_calls(&self) -> bool {
        self.verdicts.iter().any(|verdict| !verdict.details.failures.is_empty())
    }

    /// For the job's log.
    pub fn plain(&self) -> String {
        let mut lines = self.notes.clone();
        for verdict in &self.verdicts {
            lines.push(format!("{}: {}", verdict.path, verdict.reason));
            lines.extend(
                verdict
                    .details
                    .failures
                    .iter()
                    .map(|failed| format!("  {}: {}", failed.participant, failed.error)),
            );
        }
        lines.extend(self.unapproved.iter().map(|change| format!("Needs approval: it {change}.")));
        let (state, reason) = self.outcome();
        lines.push(format!("{state:?}. {reason}"));
        lines.join("\n")
    }

    /// The state, and the one thing that best explains it.
    pub fn outcome(&self) -> (State, String) {
        if self.halted {
            let restart =
                "The panel's record is gone. A writer other than the author can start anew with `/run`.";
            return (State::Failure, restart.to_owned());
        }
        match (self.verdicts.iter().rev().max_by_key(|verdict| verdict.state), self.unapproved.first()) {
            (Some(worst), _) if worst.state != State::Success => {
                (worst.state, format!("{}: {}", file_name(&worst.path), worst.reason))
            }
            (_, Some(change)) => (State::Pending, format!("Waiting for a writer's approval: it {change}.")),
            (Some(only), None) if self.verdicts.len() == 1 => (State::Success, only.reason.clone()),
            (Some(_), None) => {
                (State::Success, format!("All {} discussions are settled.", self.verdicts.len()))
            }
            (None, None) => (State::Success, "Nothing here needs a decision.".to_owned()),
        }
    }
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
