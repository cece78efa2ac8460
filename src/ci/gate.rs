//! Whether a pull request may merge, and why.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::archive::concerns::{Places, ProblemStatus};
use crate::document::{Author, Concern, Entry, Event, Id, Voter};
use crate::error::Error;
use crate::forge::State;
use crate::panel::Failure;
use crate::rules::concerns::{Problem, Raised};
use crate::rules::count::count;
use crate::rules::{self, Standing};
use crate::store::{Discussion, Store};

pub const ASK: &str = "The panel waits for a comment `/run` from someone with write access.";
pub const DRAFT: &str = "The panel waits until the draft is marked as ready, or for a comment `/run`.";

#[derive(Debug, Clone, Default)]
pub struct Gate {
    pub verdicts: Vec<Verdict>,
    /// The guarded changes that nobody has approved.
    pub unapproved: BTreeSet<String>,
    /// What came of this job's commands.
    pub notes: Vec<String>,
    pub halted: bool,
    /// Where it has halted: the unknown account that kept the record.
    pub other_account: Option<String>,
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
    pub voices: Vec<Speaker>,
    /// The worst first.
    pub problems: Vec<OpenProblem>,
    /// The files that a reviewer could not be sent.
    pub unread: Vec<String>,
    /// The moderator's, unless the panel has spoken since.
    pub summary: Option<String>,
    pub failures: Vec<Failure>,
    /// No vote will decide this text.
    pub is_unvoted: bool,
    pub is_code_review: bool,
    /// The panel has not read this text, and waits to be asked.
    pub is_unasked: bool,
    pub is_debating: bool,
    /// Whose votes block.
    pub objectors: Vec<Author>,
    /// The addresses of the roster's people who have not voted.
    pub awaited: Vec<String>,
}

#[derive(Debug, Clone)]
pub struct Speaker {
    pub author: Author,
    /// Such as "READY, stale".
    pub vote: Option<String>,
    pub latest: Id,
    pub latest_words: String,
}

#[derive(Debug, Clone)]
pub struct OpenProblem {
    pub lead: Concern,
    /// Its `ids` are also those that were raised with it and withdrawn.
    pub status: ProblemStatus,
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

    /// `unasked` says why the panel reads no new text, if it does not.
    pub fn of(discussion: &Discussion, store: &Store, failures: Vec<Failure>, unasked: Option<&str>) -> Self {
        let (state, document) = (discussion.state(), &discussion.document);
        let standings = state.standings();
        let is_due = discussion.calls(&state, &[], &store.catalog).iter().any(|call| call.is_due);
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
        let unasked = unasked.filter(|_| is_due && !is_blocked);
        let reason = unasked.map_or_else(|| count(&state).consensus.reason, str::to_owned);

        let places = Places::new(&store.repo, discussion);
        let open = |problem: &Problem<'_, '_>| {
            let mut status = places.problem(&state, problem);
            let withdrawn = raised_with(&state, problem.lead).filter(|concern| !concern.is_open());
            status.ids.extend(withdrawn.map(|concern| concern.id.clone()));
            OpenProblem { lead: Concern::clone(problem.lead), status }
        };
        let has_voted =
            |email: &&String| standings.iter().any(|vote| vote.entry.author.email.as_ref() == Some(*email));
        let reviewers = discussion.reviewers.iter();
        let mut since_last_reply = document.entries.iter().rev().take_while(|entry| !entry.is_reply());
        let details = Details {
            revision: document.revision.clone(),
            voices: speakers(&document.entries, &standings),
            problems: state.concerns.open_problems().iter().map(open).collect(),
            unread: state.unread(),
            summary: since_last_reply
                .find(|entry| entry.event == Some(Event::Summary))
                .map(|entry| entry.body.clone()),
            failures,
            is_unvoted,
            is_code_review: !document.settings.range.is_empty(),
            is_unasked: unasked.is_some(),
            is_debating: state.debate.as_ref().is_some_and(|debate| debate.is_running()),
            objectors: standings
                .iter()
                .filter(|vote| vote.blocks())
                .map(|vote| vote.entry.author.clone())
                .collect(),
            awaited: reviewers
                .filter(|email| !has_voted(email) && !state.is_overruled(Voter::Person(email)))
                .cloned()
                .collect(),
        };
        let (phase, status) = (state.phase_name().to_owned(), state.status().to_owned());
        Self { path: discussion.path.clone(), state: gate_state, reason, phase, status, details }
    }
}

/// Those of its group that the same turn raised. They share one conversation for as long as any is open.
pub fn raised_with<'s, 'a>(
    state: &'s rules::State<'a>,
    concern: &Raised<'_>,
) -> impl Iterator<Item = &'s Raised<'a>> + use<'s, 'a> {
    let (turn, entry) = (concern.entry.turn, concern.entry.id);
    let group = state.concerns.group_of(concern);
    group.filter(move |other| other.entry.id == entry || (turn.is_some() && other.entry.turn == turn))
}

/// Everyone who has commented or voted, by name.
fn speakers(entries: &[Entry], standings: &[Standing<'_>]) -> Vec<Speaker> {
    let latest: BTreeMap<_, &Entry> = entries
        .iter()
        .filter(|entry| entry.is_comment())
        .map(|entry| (entry.author.voter(), entry))
        .collect();
    let speaker = |entry: &Entry| {
        let standing = standings.iter().find(|vote| vote.entry.author.voter() == entry.author.voter());
        let vote = standing.map(|Standing { vote, stale, overruled, .. }| match (overruled, stale) {
            (true, _) => format!("{vote}, overruled"),
            (_, true) => format!("{vote}, stale"),
            _ => vote.to_string(),
        });
        Speaker { author: entry.author.clone(), vote, latest: entry.id, latest_words: entry.remark() }
    };
    latest.into_values().map(speaker).collect()
}

impl Gate {
    pub fn has_failed_calls(&self) -> bool {
        self.verdicts.iter().any(|verdict| !verdict.details.failures.is_empty())
    }

    /// Each with its discussion's path.
    pub fn problems(&self) -> impl Iterator<Item = (&str, &OpenProblem)> {
        self.verdicts
            .iter()
            .flat_map(|verdict| verdict.details.problems.iter().map(|problem| (&*verdict.path, problem)))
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
            let cause = match &self.other_account {
                Some(login) => format!(
                    "The panel's record was kept by {login}. If that was this workflow's account, list it under \
                    `former_accounts` in .discuss/ci.yml on the base branch, and run the job again."
                ),
                None => "The panel's record is gone.".to_owned(),
            };
            return (
                State::Failure,
                format!("{cause} A writer other than the author can start anew with `/run`."),
            );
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
