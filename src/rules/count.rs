//! Counting the votes of the current phase.

use serde::{Deserialize, Serialize};

use super::state::{Standing, State};
use crate::document::{Author, Decision, Event, OPEN, Severity, Vote, Voter, short_revision};

/// The status on consensus where the last phase names none.
const ACCEPTED: &str = "accepted";

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub struct Tally {
    pub ready: usize,
    pub changes: usize,
    pub reject: usize,
}

impl Tally {
    pub fn of(votes: impl Iterator<Item = Vote>) -> Self {
        let mut tally = Self::default();
        for vote in votes {
            match vote {
                Vote::Ready => tally.ready += 1,
                Vote::Changes => tally.changes += 1,
                Vote::Reject => tally.reject += 1,
            }
        }
        tally
    }
}

/// "2 READY, 1 CHANGES"; empty without votes.
impl std::fmt::Display for Tally {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let cast = [self.ready, self.changes, self.reject]
            .into_iter()
            .zip(Vote::ALL)
            .filter(|(count, _)| *count > 0);
        f.write_str(&cast.map(|(count, vote)| format!("{count} {vote}")).collect::<Vec<_>>().join(", "))
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Consensus {
    pub reached: bool,
    pub reason: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Count {
    pub vote_summary: Tally,
    pub consensus: Consensus,
    /// What a promotion would record, while the phase is still being voted on.
    #[serde(default)]
    pub decision: Option<Decision>,
    /// Whether one more person's READY would bring consensus.
    #[serde(default)]
    pub waits_for_a_person: bool,
    /// The roster's voters with no vote that counts.
    #[serde(default)]
    pub silent: Vec<String>,
}

pub fn count(state: &State<'_>) -> Count {
    let standings = state.standings();
    let counted: Vec<&Standing<'_>> = standings.iter().filter(|standing| standing.counts()).collect();
    let tally = Tally::of(counted.iter().map(|standing| standing.vote));
    let without_vote = |reached: bool, reason: String| Count {
        vote_summary: tally,
        consensus: Consensus { reached, reason },
        decision: None,
        waits_for_a_person: false,
        silent: Vec::new(),
    };
    if state.is_closed() {
        return without_vote(false, format!("The discussion is {}.", state.status()));
    }
    if let Some(decided) = state.decision() {
        let revision = short_revision(&decided.revision);
        return if state.is_outdated() {
            without_vote(false, format!("The text has changed since revision {revision} was decided."))
        } else {
            without_vote(true, format!("Decided on revision {revision}: {}.", state.status()))
        };
    }
    let Some(phase) = state.phase().filter(|phase| phase.voting) else {
        return without_vote(false, format!("The {} phase has no vote.", state.phase_name()));
    };

    let voting = state
        .log
        .roster
        .iter()
        .filter(|member| member.voting && !state.is_overruled(Voter::Participant(&member.name)));
    let roster: Vec<String> = voting.map(|member| member.name.clone()).collect();
    let silent: Vec<String> = roster
        .iter()
        .filter(|name| !counted.iter().any(|vote| vote.entry.author.is_participant(name)))
        .cloned()
        .collect();
    let voters = counted.len() + silent.len();
    let vetoes = vetoes(state, &counted);
    let is_reviewer = |vote: &&Standing<'_>| {
        vote.entry.author.email.as_deref().is_some_and(|email| Some(email) != state.log.proposer)
    };
    let lacks_person =
        phase.human_required && !counted.iter().any(|vote| vote.vote == Vote::Ready && is_reviewer(vote));
    let reached = tally.ready >= phase.threshold.needed(voters) && vetoes.is_empty() && !lacks_person;

    let waits_for_a_person =
        !reached && vetoes.is_empty() && tally.ready + 1 >= phase.threshold.needed(voters + 1);

    let mut reason = vec![format!("{} of {voters} READY ({} needed).", tally.ready, phase.threshold)];
    reason.extend(vetoes.iter().cloned());
    reason.extend(
        (!vetoes.is_empty() && was_decided(state)).then(|| "That has undone the decision.".to_owned()),
    );
    if !reached {
        let stale: Vec<&Author> = standings
            .iter()
            .filter(|vote| vote.stale && !vote.overruled)
            .map(|vote| &vote.entry.author)
            .collect();
        let unheard = silent.iter().filter(|name| !stale.iter().any(|author| author.is_participant(name)));
        let naming = |names: Vec<&str>, before: &str, after: &str| {
            (!names.is_empty()).then(|| format!("{before} {}{after}.", names.join(", ")))
        };
        reason.extend(naming(stale.iter().map(|author| &*author.name).collect(), "READY from", " is stale"));
        reason.extend(naming(unheard.map(String::as_str).collect(), "No vote from", ""));
    }
    let person = if state.log.proposer.is_some() { "a person other than the author" } else { "a person" };
    reason.extend(lacks_person.then(|| match waits_for_a_person {
        true => format!("Waiting for READY from {person}."),
        false => format!("It also needs READY from {person}."),
    }));

    let next = state.next_phase().map(|next| next.name.clone());
    let unchanged = if next.is_some() || state.status() != OPEN { state.status() } else { ACCEPTED };
    Count {
        vote_summary: tally,
        consensus: Consensus { reached, reason: reason.join(" ") },
        decision: Some(Decision {
            status: phase.promote_to.as_deref().unwrap_or(unchanged).to_owned(),
            next,
            roster,
            threshold: phase.threshold,
            human_required: phase.human_required,
            votes: counted.iter().map(|vote| vote.entry.id).collect(),
            excusing: state.excusing(),
        }),
        waits_for_a_person,
        silent,
    }
}

/// Whether the log shows this phase as decided, and not as reopened since.
fn was_decided(state: &State<'_>) -> bool {
    let mut latest_first = state.log.entries.iter().rev();
    latest_first.find_map(|entry| match entry.event {
        Some(Event::Decided(_)) => Some(entry.phase == state.phase_name()),
        Some(Event::Lapsed | Event::Reopened) => Some(false),
        _ => None,
    }) == Some(true)
}

/// What no majority can outvote, a sentence each.
fn vetoes(state: &State<'_>, counted: &[&Standing<'_>]) -> Vec<String> {
    let votes = counted.iter().filter(|vote| vote.blocks()).map(|vote| {
        let until = if state.is_current(&vote.entry.revision) { "" } else { ", and is on an earlier text" };
        format!("{} from {} blocks{until}.", vote.vote, vote.entry.author.name)
    });
    let problems = state.concerns.problems(|concern| concern.is_open() && concern.blocks());
    let concerns = problems.iter().map(|problem| {
        let kind = if problem.lead.severity == Severity::Blocker { "The blocker" } else { "Open concern" };
        let verb = if problem.lead.severity == Severity::Blocker { "is open" } else { "blocks" };
        format!("{kind} {} from {} {verb}.", problem.lead.id, problem.names())
    });
    votes.chain(concerns).collect()
}
