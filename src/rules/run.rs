//! What `run` does next, and when it stops.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::count::count;
use super::route::{Call, Guests, route};
use super::state::State;
use crate::document::{Entry, Event, Vote, Voter};
use crate::text::plural;

/// Per revision and phase.
const MAX_TURNS: usize = 3;
/// Since a person last spoke.
const MAX_REVISIONS: usize = 3;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Move {
    Turn(Vec<String>),
    /// The panel is split, and each answers the others.
    Rebut(Vec<String>),
    Advance,
    Revise,
    Stop(String),
}

pub fn next_move(state: &State<'_>, guests: Guests<'_>, may_revise: bool) -> Move {
    let count = count(state);
    if state.is_over() {
        return Move::Stop(format!("The discussion is {}.", state.status()));
    }
    let waiting = route(state, &[], guests);
    let names = |calls: &[Call], wanted: fn(&Call) -> bool| {
        calls.iter().filter(|call| wanted(call)).map(|call| call.name.clone()).collect()
    };
    let replies = replies_to_this_text(state);
    let turns: BTreeSet<Option<u32>> = replies.iter().map(|reply| reply.turn).collect();
    let has_turns_left = turns.len() < MAX_TURNS;
    if waiting.iter().any(|call| call.is_due) || state.is_outdated() || count.consensus.reached {
        return Move::Turn(names(&waiting, if has_turns_left { |_| true } else { |call| call.is_due }));
    }
    let objects = state.standings().iter().any(|vote| vote.counts() && vote.vote != Vote::Ready)
        || state.concerns.open_problems().iter().any(|problem| problem.blocks() && !problem.is_disputed());
    let revisions =
        since_a_person(state).filter(|entry| matches!(entry.event, Some(Event::Revised { .. }))).count();
    if may_revise && objects && revisions < MAX_REVISIONS && !has_editor_given_up(state) {
        return Move::Revise;
    }
    let panel = panel_votes(state);
    let is_split = panel.iter().map(|(_, vote)| vote).collect::<HashSet<_>>().len() > 1;
    if has_turns_left && is_split && last_turn_moved_a_vote(&replies) {
        return Move::Rebut(panel.into_iter().map(|(name, _)| name).collect());
    }
    if has_turns_left && !waiting.is_empty() {
        return Move::Turn(names(&waiting, |_| true));
    }
    if !state.is_voting() {
        return state.next_phase().map_or_else(
            || Move::Stop("Everyone has answered, and no phase is left.".to_owned()),
            |_| Move::Advance,
        );
    }
    let is_clear = !state.concerns.open_problems().iter().any(|problem| problem.is_weighty());
    Move::Stop(match (count.waits_for_a_person && is_clear, is_split) {
        (true, _) => "Only a person's vote is missing.".to_owned(),
        _ if may_revise && objects => {
            format!("Objections remain after {}, so a person is needed.", plural(revisions, "revision"))
        }
        (_, true) if has_turns_left => {
            "The panel is split and no vote moved, so a person is needed.".to_owned()
        }
        (_, true) => format!("The panel is still split after {MAX_TURNS} turns, so a person is needed."),
        _ => "The panel has had its say on this text, so a person is needed.".to_owned(),
    })
}

fn since_a_person<'a>(state: &State<'a>) -> impl Iterator<Item = &'a Entry> {
    state.log.entries.iter().rev().take_while(|entry| !entry.author.is_person())
}

/// It has left this text as it is, and no person has spoken since.
pub(super) fn has_editor_given_up(state: &State<'_>) -> bool {
    since_a_person(state).any(|entry| {
        entry.event == Some(Event::Revised { to: entry.revision.clone() })
            && state.is_current(&entry.revision)
    })
}

fn replies_to_this_text<'a>(state: &State<'a>) -> Vec<&'a Entry> {
    let since_reopen =
        state.log.entries.iter().filter(|entry| state.reopened.is_none_or(|reopen| entry.id > reopen.id));
    since_reopen
        .filter(|entry| {
            entry.is_reply() && entry.phase == state.phase_name() && state.is_current(&entry.revision)
        })
        .collect()
}

fn panel_votes(state: &State<'_>) -> Vec<(String, Vote)> {
    let standings = state.standings();
    let vote_of = |name: &str| {
        standings.iter().find(|vote| vote.counts() && vote.entry.author.voter() == Voter::Participant(name))
    };
    state
        .log
        .roster
        .iter()
        .filter_map(|member| Some((member.name.clone(), vote_of(&member.name)?.vote)))
        .collect()
}

/// A first vote is a move too.
fn last_turn_moved_a_vote(replies: &[&Entry]) -> bool {
    let last_turn = replies.last().map(|reply| reply.turn);
    let mut votes: HashMap<&str, Vote> = HashMap::new();
    let mut moved = false;
    for (reply, vote) in replies.iter().filter_map(|reply| Some((reply, reply.vote?))) {
        moved |= votes.insert(&reply.author.name, vote) != Some(vote) && Some(reply.turn) == last_turn;
    }
    moved
}
