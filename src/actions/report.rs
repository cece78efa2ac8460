//! What a writing command did, for any way in to show.

use std::time::Duration;

use serde::Serialize;

use super::summary::Summary;
use crate::archive::Archive;
use crate::archive::concerns::{ConcernStatus, Places, ProblemStatus};
use crate::archive::status::{DebateStatus, Next, will_supersede};
use crate::catalog::Catalog;
use crate::document::{Concern, Entry, Spend, Vote};
use crate::panel::Failure;
use crate::providers::Usage;
use crate::rules::State;
use crate::rules::concerns::Raised;
use crate::rules::count::{Consensus, Tally, count};
use crate::rules::mentions::{Mention, mentions};
use crate::rules::outcome::{Outcome, outcome};
use crate::rules::people::{Awaited, People, awaited};
use crate::store::{Draft, Written};
use crate::text::closest;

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
    /// Nothing was written: the counts are what the turn would have come to.
    pub draft: bool,
    /// What a preview of a revision would change.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
    /// What this command's calls used, also those that failed.
    pub usage: Usage,
    /// The entries that it recorded.
    pub entries: Vec<Entry>,
    pub open_concerns: Vec<ConcernStatus>,
    /// The same, each problem once, the worst first.
    #[serde(skip)]
    pub problems: Vec<ProblemStatus>,
    /// The problems that their authors have now all withdrawn, by the ids that were shown.
    #[serde(skip)]
    pub met: Vec<String>,
    /// The changed or linked files that a reviewer could not be sent.
    pub unread: Vec<String>,
    /// The people whose vote or answer is due.
    pub awaited: Vec<Awaited>,
    pub debate: Option<DebateStatus>,
    pub outcome: Option<Outcome>,
    /// What else the user should know, such as why nobody was called or what was left out.
    pub notes: Vec<String>,
    pub next: Option<Next>,
    /// The moderator's, from `consensus`.
    #[serde(flatten)]
    pub summary: Option<Summary>,
    /// It is about a folder's documents, which the notes list, and not about `path` alone.
    #[serde(skip)]
    pub is_of_folder: bool,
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
    #[serde(flatten)]
    pub concern: Concern,
}

impl Response {
    pub(super) fn of(entry: &Entry, concerns: &[Raised<'_>]) -> Self {
        let own = concerns.iter().filter(|concern| concern.entry.id == entry.id);
        Self {
            participant: entry.author.name.clone(),
            comment: entry.body.clone(),
            vote: entry.vote,
            model: entry.model.clone(),
            usage: entry.usage,
            concerns: own
                .map(|concern| RaisedConcern { id: concern.id.clone(), concern: (**concern).clone() })
                .collect(),
        }
    }
}

impl Report {
    pub(super) fn of(Written { draft, commit }: Written<'_>) -> Self {
        let state = draft.discussion.state();
        let entries = draft.new_entries();
        let places = Places::new(&draft.store.repo, &draft.discussion);
        let before_promotion = draft.counted_state();
        let counted = count(&before_promotion);
        let promotion = state.promotions().filter(|(entry, _)| draft.is_new(entry)).last();
        let waiting = draft.discussion.calls(&state, &[], &draft.store.catalog);
        let replies = || entries.iter().filter(|entry| entry.is_reply());
        let fresh: Vec<_> =
            state.concerns.all().iter().filter(|concern| draft.is_new(concern.entry)).cloned().collect();
        Self {
            path: draft.discussion.path.clone(),
            phase: state.phase_name().to_owned(),
            status: state.status().to_owned(),
            turn: state.log.turn(),
            responses: replies()
                .filter(|entry| entry.is_comment())
                .map(|entry| Response::of(entry, &fresh))
                .collect(),
            passes: replies()
                .filter(|entry| !entry.is_comment())
                .map(|entry| entry.author.name.clone())
                .collect(),
            failures: Vec::new(),
            summary: None,
            is_of_folder: false,
            voting: before_promotion.is_voting(),
            vote_summary: counted.vote_summary,
            consensus: counted.consensus,
            should_promote: promotion.is_some(),
            new_status: promotion.map(|(_, decision)| decision.status.clone()),
            commit,
            draft: false,
            diff: None,
            unread: state.unread(),
            usage: Usage::default(),
            open_concerns: state.concerns.open().map(|concern| places.concern(&state, concern)).collect(),
            problems: places.open_problems(&state),
            met: state
                .concerns
                .problems(|concern| {
                    concern.settled_by.is_some_and(|by| !by.author.is_caller() && draft.is_new(by))
                })
                .iter()
                .filter(|problem| !state.concerns.group_of(problem.lead).any(Raised::is_open))
                .map(|problem| problem.lead.id.clone())
                .collect(),
            awaited: awaited(&state),
            debate: DebateStatus::of(&state),
            outcome: outcome(&state),
            notes: [
                mistyped_names(&draft.store.catalog, &People::of(&state), &entries),
                succession(&draft, &state),
            ]
            .concat(),
            next: Archive::of(draft.store).next_command(&draft.discussion, &state, &count(&state), &waiting),
            entries: entries.into_iter().cloned().collect(),
        }
    }

    /// Someone was called, and nobody answered.
    pub fn all_failed(&self) -> bool {
        !self.failures.is_empty() && self.responses.is_empty() && self.passes.is_empty()
    }

    /// "11.2 s, 9.1k tokens in, …"; None if no model was called.
    pub fn cost(&self, took: Duration) -> Option<String> {
        (self.usage.input_tokens > 0)
            .then(|| format!("{:.1} s, {}", took.as_secs_f64(), Spend::from(self.usage)))
    }

    /// With what the calls have come to.
    pub(super) fn after_calls(mut self, failures: Vec<Failure>, notes: Vec<String>) -> Self {
        self.notes.extend(notes);
        Self { failures, ..self }
    }

    /// This report followed by a later one of the same command.
    pub(super) fn then(self, later: Self) -> Self {
        Self {
            responses: [self.responses, later.responses].concat(),
            passes: [self.passes, later.passes].concat(),
            failures: [self.failures, later.failures].concat(),
            entries: [self.entries, later.entries].concat(),
            met: [self.met, later.met].concat(),
            notes: [self.notes, later.notes].concat(),
            should_promote: self.should_promote || later.should_promote,
            new_status: later.new_status.or(self.new_status),
            commit: later.commit.or(self.commit),
            ..later
        }
    }
}

/// A note for each decision that this write has ended in favour of another, or that acceptance will end.
fn succession(draft: &Draft<'_>, state: &State<'_>) -> Vec<String> {
    let path = &draft.discussion.path;
    let note = |old: &str, new: &str| format!("{old} is now superseded by {new}.");
    match state.closed.filter(|closed| draft.is_new(closed)).and_then(Entry::successor) {
        Some(successor) => vec![note(path, successor)],
        // Whoever is about to vote should know.
        None if !state.is_settled() => {
            let replaced = &draft.discussion.document.settings.supersedes;
            Vec::from_iter(will_supersede(replaced))
        }
        None => draft.others.iter().map(|old| note(&old.path, path)).collect(),
    }
}

/// A note for each of the caller's mentions that is nobody's, and near someone's name.
fn mistyped_names(catalog: &Catalog, people: &People<'_>, entries: &[&Entry]) -> Vec<String> {
    // A short name is near too many others.
    let is_unknown = |name: &str| name.len() > 4 && catalog.votes(name).is_none() && !people.knows(name);
    let own = entries.iter().filter(|entry| entry.author.is_caller() && entry.is_comment());
    let note = |Mention { name, .. }| {
        let known = [catalog.participant_names(), people.handles()].concat();
        let near = closest(&name, known.iter().map(String::as_str))?;
        Some(format!("@{name} is no participant, so it asks nobody. Did you mean @{near}?"))
    };
    own.flat_map(|entry| mentions(&entry.body, is_unknown)).take(5).filter_map(note).collect()
}
