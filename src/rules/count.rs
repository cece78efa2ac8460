//! Counting the votes of the current phase.

use serde::{Deserialize, Serialize};

use super::people::People;
use super::state::{Standing, State};
use crate::document::settings::is_address;
use crate::document::{Author, Decision, Event, OPEN, Severity, Vote, Voter, short_revision};
use crate::text::one_line;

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
    /// Whether READY from the named reviewers, and from one more person, would bring consensus.
    #[serde(default)]
    pub waits_for_a_person: bool,
    /// Whether READY from the named reviewers alone would.
    #[serde(default)]
    pub waits_for_reviewers: bool,
    /// The roster's voting participants with no vote that counts.
    #[serde(default)]
    pub silent: Vec<String>,
    /// The voting participants who have not answered this text, where the others' votes suffice without them.
    #[serde(default)]
    pub unheard: Vec<String>,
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
        waits_for_reviewers: false,
        silent: Vec::new(),
        unheard: Vec::new(),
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

    let roster = Roster::of(state, &counted);
    let voters = counted.len() + roster.silent.len() + roster.awaited.len();
    let vetoes = vetoes(state, &counted);
    let is_not_proposer = |email: &str| Some(email) != state.log.proposer;
    let ready = counted.iter().filter(|vote| vote.vote == Vote::Ready);
    let lacks_person = phase.human_required
        && !ready.filter_map(|vote| vote.entry.author.email.as_deref()).any(is_not_proposer);
    let lacks_another = lacks_person && !roster.awaited.iter().copied().any(is_not_proposer);
    let would_pass = |others: usize| {
        vetoes.is_empty()
            && tally.ready + roster.awaited.len() + others >= phase.threshold.needed(voters + others)
    };
    let reviewers_suffice = would_pass(0) && !lacks_another;
    let reached = reviewers_suffice && roster.awaited.is_empty();
    let waits_for_a_person = !reached && would_pass(1);

    let unheard = if would_pass(1) { unheard(state, &roster.voters) } else { Vec::new() };

    let mut reason = vec![format!("{} of {voters} READY ({} needed).", tally.ready, phase.threshold)];
    reason.extend(vetoes.iter().cloned());
    reason.extend(
        (!vetoes.is_empty() && was_decided(state)).then(|| "That has undone the decision.".to_owned()),
    );
    reason.extend(not_reviewed(&unheard));
    if !reached {
        let silent: Vec<&String> = roster.silent.iter().filter(|name| !unheard.contains(name)).collect();
        reason.extend(without_a_vote(&standings, &silent));
        let is_all = would_pass(usize::from(lacks_another)) && unheard.is_empty();
        let lead = if is_all { "Waiting for" } else { "It also needs" };
        let people = missing_people(state, &roster.awaited, lacks_another);
        reason.extend(people.map(|people| format!("{lead} READY from {people}.")));
    }

    let next = state.next_phase().map(|next| next.name.clone());
    let unchanged = if next.is_some() || state.status() != OPEN { state.status() } else { ACCEPTED };
    Count {
        vote_summary: tally,
        consensus: Consensus { reached, reason: reason.join(" ") },
        decision: Some(Decision {
            status: phase.promote_to.as_deref().unwrap_or(unchanged).to_owned(),
            next,
            roster: roster.voters,
            threshold: phase.threshold,
            human_required: phase.human_required,
            votes: counted.iter().map(|vote| vote.entry.id).collect(),
            excusing: state.excusing(),
        }),
        waits_for_a_person,
        waits_for_reviewers: reviewers_suffice && !reached,
        silent: roster.silent,
        unheard,
    }
}

/// The participants among these voters whose latest reply, if any, is to another text or phase. The
/// others leave them their part of a review, so nobody has done it.
pub(super) fn unheard(state: &State<'_>, voters: &[String]) -> Vec<String> {
    let has_answered = |name: &str| {
        let latest = state.log.entries.iter().rfind(|entry| entry.is_reply() && entry.author.name == name);
        latest.is_some_and(|reply| state.is_current(&reply.revision) && reply.phase == state.phase_name())
    };
    voters.iter().filter(|name| !is_address(name) && !has_answered(name)).cloned().collect()
}

/// "Not reviewed by security."; None if nobody is missing.
pub fn not_reviewed(unheard: &[String]) -> Option<String> {
    (!unheard.is_empty()).then(|| format!("Not reviewed by {}.", unheard.join(", ")))
}

/// The roster's voters, without those who are overruled.
struct Roster<'a> {
    voters: Vec<String>,
    /// The participants with no vote that counts.
    silent: Vec<String>,
    /// The people with no vote that counts. Any other vote than READY is a veto.
    awaited: Vec<&'a str>,
}

impl<'a> Roster<'a> {
    fn of(state: &State<'a>, counted: &[&Standing<'_>]) -> Self {
        let voting = state.log.roster.iter().filter(|member| member.voting);
        let participants = voting.map(|member| Voter::Participant(&member.name));
        let people = state.log.reviewers.iter().map(|email| Voter::Person(email));
        let mut roster = Self { voters: Vec::new(), silent: Vec::new(), awaited: Vec::new() };
        for voter in participants.chain(people).filter(|voter| !state.is_overruled(*voter)) {
            let (Voter::Participant(key) | Voter::Person(key)) = voter;
            roster.voters.push(key.to_owned());
            match voter {
                _ if counted.iter().any(|vote| vote.entry.author.voter() == voter) => {}
                Voter::Participant(name) => roster.silent.push(name.to_owned()),
                Voter::Person(email) => roster.awaited.push(email),
            }
        }
        roster
    }
}

/// A sentence for the stale votes, and one for the participants who have cast none.
fn without_a_vote(standings: &[Standing<'_>], silent: &[&String]) -> impl Iterator<Item = String> + use<> {
    let stale: Vec<&Author> = standings
        .iter()
        .filter(|vote| vote.stale && !vote.overruled)
        .map(|vote| &vote.entry.author)
        .collect();
    let voteless = silent.iter().filter(|name| !stale.iter().any(|author| author.is_participant(name)));
    let naming = |names: Vec<&str>, before: &str, after: &str| {
        (!names.is_empty()).then(|| format!("{before} {}{after}.", names.join(", ")))
    };
    let voteless = naming(voteless.map(|name| name.as_str()).collect(), "No vote from", "");
    naming(stale.iter().map(|author| &*author.name).collect(), "READY from", " is stale")
        .into_iter()
        .chain(voteless)
}

/// "Dana Lee and a person other than the author"; None if nobody's READY is missing.
fn missing_people<'a>(state: &State<'a>, awaited: &[&'a str], lacks_another: bool) -> Option<String> {
    let people = (!awaited.is_empty()).then(|| People::of(state));
    let named = people.iter().flat_map(|people| awaited.iter().map(|email| people.name_of(email)));
    let anyone = if state.log.proposer.is_some() { "a person other than the author" } else { "a person" };
    let missing: Vec<&str> = named.chain(lacks_another.then_some(anyone)).collect();
    let (last, others) = missing.split_last()?;
    Some(if others.is_empty() { (*last).to_owned() } else { format!("{} and {last}", others.join(", ")) })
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
    let (blockers, others): (Vec<_>, Vec<_>) =
        problems.iter().partition(|problem| problem.lead.severity == Severity::Blocker);
    let ids: Vec<&str> = blockers.iter().map(|problem| problem.lead.id.as_str()).collect();
    let blockers = match blockers[..] {
        [] => None,
        [only] => Some(format!("The blocker {} from {} is open.", ids[0], only.names())),
        _ => Some(format!("{} blockers are open: {}.", ids.len(), one_line(&ids.join(", "), 80))),
    };
    let others = others
        .iter()
        .map(|problem| format!("Open concern {} from {} blocks.", problem.lead.id, problem.names()));
    votes.chain(blockers).chain(others).collect()
}
