//! Promoting phase and status on consensus, and taking a decision back after an edit.

use serde::Serialize;

use super::count::{Count, not_reviewed, unheard};
use super::state::State;
use crate::document::{Author, Decision, Entry, Event, Vote};
use crate::text::safe::escape_markdown;

#[derive(Debug, Clone, Default, Serialize)]
pub struct Promotion {
    pub should_promote: bool,
    pub new_status: Option<String>,
    /// None after the last phase.
    pub new_phase: Option<String>,
    #[serde(skip)]
    pub decision: Option<Decision>,
}

pub fn promote(count: &Count) -> Promotion {
    match count.decision.as_ref().filter(|_| count.consensus.reached) {
        Some(decision) => Promotion {
            should_promote: true,
            new_status: Some(decision.status.clone()),
            new_phase: decision.next.clone(),
            decision: Some(decision.clone()),
        },
        None => Promotion::default(),
    }
}

/// The event that records a promotion.
pub fn record(state: &State<'_>, decision: Decision) -> Entry {
    let votes: Vec<&Entry> = decision.votes.iter().filter_map(|id| state.entry(*id)).collect();
    let next = decision.next.as_ref().map(|next| format!(" The {next} phase follows.")).unwrap_or_default();
    let missing =
        not_reviewed(&unheard(state, &decision.roster)).map(|line| format!(" {}", escape_markdown(&line)));
    let body = format!(
        "{} The threshold was {}.{}{next}",
        by_vote(&votes),
        decision.threshold,
        missing.unwrap_or_default()
    );
    state.entry_by(Author::tool()).with_body(&body).with_event(Event::Decided(decision))
}

/// "READY: Dana Lee (person); ann, bob (models). CHANGES: cyd (model).", as markdown.
pub fn by_vote(votes: &[&Entry]) -> String {
    let sentence = |vote: Vote| {
        let voters: Vec<&Author> =
            votes.iter().filter(|entry| entry.vote == Some(vote)).map(|entry| &entry.author).collect();
        (!voters.is_empty()).then(|| format!("{vote}: {}.", escape_markdown(&Author::by_kind(&voters))))
    };
    Vote::ALL.into_iter().filter_map(sentence).collect::<Vec<_>>().join(" ")
}

/// The event that reopens a decision whose text has changed, if it has.
pub fn lapse(state: &State<'_>) -> Option<Entry> {
    state.is_outdated().then(|| state.entry_by(Author::tool()).with_event(Event::Lapsed))
}
