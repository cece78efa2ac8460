//! Where a discussion stands: the log, read from its first entry to its last.

use std::collections::BTreeSet;

use super::concerns::Concerns;
use super::debate::Debate;
use super::log::Log;
use super::maps::{HashMap, HashSet};
use super::template::{AS_HISTORY, Phase, RECORDED, UNKNOWN};
use crate::document::settings::is_address;
use crate::document::{Author, Decision, Entry, Event, Id, OPEN, SUPERSEDED, Vote, Voter};

/// A voter's latest vote in a phase.
#[derive(Debug, Clone, Copy)]
pub struct Standing<'a> {
    pub entry: &'a Entry,
    pub vote: Vote,
    pub stale: bool,
    pub overruled: bool,
}

impl Standing<'_> {
    pub fn counts(&self) -> bool {
        !self.stale && !self.overruled
    }

    /// Whether no majority can outvote it.
    pub fn blocks(&self) -> bool {
        !self.overruled && is_veto(self.entry)
    }
}

fn is_veto(entry: &Entry) -> bool {
    entry.vote == Some(Vote::Reject) || (entry.vote == Some(Vote::Changes) && entry.author.is_person())
}

#[derive(Debug, Clone)]
pub struct State<'a> {
    pub log: Log<'a>,
    /// The advances and promotions that stand, in order.
    moves: Vec<&'a Entry>,
    /// The phase that the log has put the discussion in, if it has.
    reached: Option<&'a str>,
    votes: HashMap<(&'a str, Voter<'a>), &'a Entry>,
    /// Each voter's objections that none of their votes has replaced.
    objections: HashMap<(&'a str, Voter<'a>), Vec<&'a Entry>>,
    /// What sets each voter aside: an `overrule`, or the dismissal of their last concern.
    overruled: HashMap<Voter<'a>, &'a Entry>,
    /// For each revision, those that one editorial edit leads to or from.
    reaffirmed: HashMap<&'a str, Vec<&'a str>>,
    /// The revisions whose votes hold for the current one.
    current: HashSet<&'a str>,
    pub concerns: Concerns<'a>,
    pub closed: Option<&'a Entry>,
    /// The latest `reopen`.
    pub reopened: Option<&'a Entry>,
    /// Every `reopen`, since two branches may each have one.
    reopenings: Vec<&'a Entry>,
    pub debate: Option<Debate<'a>>,
}

impl<'a> State<'a> {
    pub fn of(log: Log<'a>) -> Self {
        let mut state = Self {
            log,
            moves: Vec::new(),
            reached: None,
            votes: HashMap::default(),
            objections: HashMap::default(),
            overruled: HashMap::default(),
            reaffirmed: HashMap::default(),
            current: HashSet::default(),
            concerns: Concerns::default(),
            closed: None,
            reopened: None,
            reopenings: Vec::new(),
            debate: None,
        };
        log.entries.iter().for_each(|entry| state.read(entry));
        state.current = state.carried_to(log.revision);
        state
    }

    fn read(&mut self, entry: &'a Entry) {
        Debate::read(&mut self.debate, entry);
        let by_person = entry.author.is_person();
        match &entry.event {
            None => self.read_comment(entry),
            Some(Event::Advanced { to }) if self.can_leave(&entry.phase) => {
                self.moves.push(entry);
                self.reached = Some(to);
            }
            Some(Event::Decided(decision)) => self.read_decision(entry, decision),
            Some(Event::Lapsed) => {
                if self.decision().is_some_and(|decided| {
                    !self.carried_to(&entry.revision).contains(decided.revision.as_str())
                }) {
                    self.undo_decision();
                }
            }
            Some(Event::Reopened) if by_person => {
                (self.closed, self.reopened) = (None, Some(entry));
                self.reopenings.push(entry);
                self.undo_decision();
            }
            Some(Event::Closed { by, .. })
                if by_person || (by.is_some() && entry.author == Author::tool()) =>
            {
                self.closed = Some(entry)
            }
            Some(Event::Resolved { concerns, .. }) => {
                for voter in self.concerns.settle(entry, concerns) {
                    if self.latest_vote(voter).is_some_and(|latest| latest.vote == Some(Vote::Changes)) {
                        self.overruled.entry(voter).or_insert(entry);
                    }
                }
            }
            Some(Event::Grouped { groups }) => self.concerns.group(entry, groups),
            Some(Event::Overruled { target, person }) if by_person => {
                let voter = if *person { Voter::Person(target) } else { Voter::Participant(target) };
                // A vote from another branch, which the overruling person never saw, stands.
                if self
                    .latest_vote(voter)
                    .is_none_or(|latest| entry.answers.iter().any(|seen| *seen >= latest.id))
                {
                    self.overruled.insert(voter, entry);
                }
            }
            Some(Event::Reaffirmed { from }) if by_person || entry.author.is_participant(Author::TOOL) => {
                self.reaffirmed.entry(from).or_default().push(&entry.revision);
                self.reaffirmed.entry(&entry.revision).or_default().push(from);
            }
            Some(_) => {}
        }
    }

    fn read_comment(&mut self, entry: &'a Entry) {
        if self.concerns.read_comment(entry) {
            self.undo_decision();
        }
        if entry.vote.is_none() {
            return;
        }
        let voter = entry.author.voter();
        let objections = self.objections.entry((&entry.phase, voter)).or_default();
        objections.retain(|objection| !entry.takes_place_of(objection));
        objections.extend(entry.is_objection().then_some(entry));
        // Of votes that have not seen each other, the strictest stands.
        let standing =
            objections.iter().copied().max_by_key(|vote| vote.vote == Some(Vote::Reject)).unwrap_or(entry);
        self.votes.insert((&entry.phase, voter), standing);
        // A model that only repeats its dismissed CHANGES has brought nothing back into the count.
        let is_dismissed =
            self.overruling(voter).is_some_and(|by| matches!(by.event, Some(Event::Resolved { .. })));
        if !(is_dismissed && entry.vote == Some(Vote::Changes) && entry.concerns.is_empty()) {
            self.overruled.remove(&voter);
        }
        if is_veto(entry)
            && let Some(place) =
                self.moves.iter().position(|step| step.phase == entry.phase && decision_of(step).is_some())
        {
            self.undo_from(place);
        }
    }

    fn read_decision(&mut self, entry: &'a Entry, decision: &'a Decision) {
        // Two branches may have decided on different revisions; the later decision stands.
        let supersedes = self
            .decision()
            .is_some_and(|earlier| earlier.phase == entry.phase && earlier.revision != entry.revision);
        if !(supersedes || self.can_leave(&entry.phase)) || !self.is_backed(entry, decision) {
            return;
        }
        self.undo_decision();
        let vetoed =
            self.votes_in(&entry.phase).any(|vote| is_veto(vote) && !self.is_overruled(vote.author.voter()));
        if vetoed || self.concerns.blocking().next().is_some() {
            self.reached = Some(&entry.phase);
        } else {
            self.moves.push(entry);
            self.reached = Some(decision.next.as_deref().unwrap_or(&entry.phase));
        }
    }

    /// Whether the votes that a decision names exist, and meet the rule that it records.
    fn is_backed(&self, entry: &'a Entry, decision: &'a Decision) -> bool {
        let revisions = self.carried_to(&entry.revision);
        let named = decision
            .votes
            .iter()
            .filter_map(|id| self.entry(*id))
            .filter(|vote| vote.id < entry.id && vote.phase == entry.phase);
        let latest: HashMap<Voter<'_>, &Entry> = named.map(|vote| (vote.author.voter(), vote)).collect();
        let ready: Vec<&&Entry> = latest
            .values()
            .filter(|vote| vote.vote == Some(Vote::Ready) && !self.is_stale(vote, &revisions))
            .collect();
        let (reviewers, participants): (Vec<_>, Vec<_>) =
            decision.roster.iter().partition(|member| is_address(member));
        let silent =
            participants.iter().filter(|name| !latest.contains_key(&Voter::Participant(name))).count();
        let is_ready = |email: &String| ready.iter().any(|vote| vote.author.voter() == Voter::Person(email));
        decision.excusing.iter().all(|id| self.entry(*id).is_some())
            && reviewers.into_iter().all(is_ready)
            && ready.len() >= decision.threshold.needed(latest.len() + silent)
            && (!decision.human_required || ready.iter().any(|vote| vote.author.is_person()))
    }

    /// The same move made on two branches counts once.
    fn can_leave(&self, phase: &str) -> bool {
        let is_here =
            self.reached.is_none_or(|reached| reached == phase || self.log.template.phase(reached).is_none());
        is_here && self.decision().is_none() && self.moves.iter().all(|step| step.phase != phase)
    }

    fn undo_decision(&mut self) {
        if self.decision().is_some() {
            self.undo_from(self.moves.len() - 1);
        }
    }

    fn undo_from(&mut self, place: usize) {
        self.reached = Some(&self.moves[place].phase);
        self.moves.truncate(place);
    }

    /// The revisions that differ from this one by editorial edits alone.
    fn carried_to(&self, revision: &'a str) -> HashSet<&'a str> {
        let (mut revisions, mut pending) = (HashSet::from_iter([revision]), vec![revision]);
        while let Some(next) = pending.pop() {
            pending.extend(
                self.reaffirmed.get(next).into_iter().flatten().filter(|other| revisions.insert(other)),
            );
        }
        revisions
    }

    fn is_stale(&self, vote: &Entry, revisions: &HashSet<&str>) -> bool {
        // A reply that was under way during `reopen` has a later id, but did not answer it.
        let predates =
            |reopen: &Entry| vote.id < reopen.id || (vote.is_reply() && !self.has_answered(vote, reopen.id));
        // A person on another branch had not seen it either, whatever the clocks say.
        let is_unseen = |reopen: &&Entry| vote.author.is_person() && !vote.takes_place_of(reopen);
        vote.vote == Some(Vote::Ready)
            && (!revisions.contains(vote.revision.as_str())
                || self.reopened.is_some_and(predates)
                || self.reopenings.iter().any(is_unseen))
    }

    fn has_answered(&self, reply: &Entry, id: Id) -> bool {
        let since = self.log.entries.partition_point(|entry| entry.id <= id);
        let mut between = self.log.entries[since..].iter().take_while(|entry| entry.id <= reply.id);
        between.any(|entry| entry.author.voter() == reply.author.voter() && entry.answers.contains(&id))
    }

    fn votes_in(&self, phase: &'a str) -> impl Iterator<Item = &'a Entry> {
        self.votes.iter().filter(move |((cast_in, _), _)| *cast_in == phase).map(|(_, entry)| *entry)
    }

    /// An empty comment on the current revision and phase.
    pub fn entry_by(&self, author: Author) -> Entry {
        Entry::new(author, self.phase_name(), self.log.revision)
    }

    pub fn entry(&self, id: Id) -> Option<&'a Entry> {
        self.log
            .entries
            .binary_search_by_key(&id, |entry| entry.id)
            .ok()
            .map(|place| &self.log.entries[place])
    }

    /// In any phase.
    pub fn latest_vote(&self, voter: Voter<'_>) -> Option<&'a Entry> {
        self.votes.values().copied().filter(|vote| vote.author.voter() == voter).max_by_key(|vote| vote.id)
    }

    /// The files that any participant's latest reply to this text did not read.
    pub fn unread(&self) -> Vec<String> {
        let mut seen = BTreeSet::new();
        let replies = self
            .log
            .entries
            .iter()
            .rev()
            .filter(|entry| entry.is_reply() && self.is_current(&entry.revision));
        let latest = replies.filter(|reply| seen.insert(&reply.author.name));
        latest.flat_map(|reply| &reply.unread).collect::<BTreeSet<_>>().into_iter().cloned().collect()
    }

    pub fn is_overruled(&self, voter: Voter<'_>) -> bool {
        self.overruling(voter).is_some()
    }

    pub fn overruling(&self, voter: Voter<'_>) -> Option<&'a Entry> {
        self.overruled.iter().find(|(overruled, _)| **overruled == voter).map(|(_, entry)| *entry)
    }

    /// The entries by which voters are out of the count, in order.
    pub fn excusing(&self) -> Vec<Id> {
        let mut ids: Vec<Id> = self.overruled.values().map(|entry| entry.id).collect();
        ids.sort();
        ids.dedup();
        ids
    }

    /// Whether what was said on this revision holds for the text as it is.
    pub fn is_current(&self, revision: &str) -> bool {
        self.current.contains(revision)
    }

    pub fn phase_name(&self) -> &'a str {
        let known = self.reached.filter(|name| self.is_settled() || self.log.template.phase(name).is_some());
        known
            .or_else(|| self.log.template.phases.first().map(|phase| phase.name.as_str()))
            .unwrap_or_default()
    }

    /// None only where a settled discussion has outlived its template.
    pub fn phase(&self) -> Option<&'a Phase> {
        self.log.template.phase(self.phase_name())
    }

    pub fn next_phase(&self) -> Option<&'a Phase> {
        self.log.template.phases_after(self.phase_name()).next()
    }

    pub fn is_voting(&self) -> bool {
        self.decision().is_some() || self.phase().is_some_and(|phase| phase.voting)
    }

    pub fn status(&self) -> &'a str {
        self.own_status().unwrap_or_else(|| self.logged_status())
    }

    /// The record's own status, where that outranks the log's.
    pub fn own_status(&self) -> Option<&'a str> {
        self.log.own.status.filter(|own| *own != UNKNOWN || self.is_history() || self.log.entries.is_empty())
    }

    /// Whether it was adopted as decided elsewhere.
    pub fn is_history(&self) -> bool {
        self.closed.is_some_and(|entry| entry.body.starts_with(AS_HISTORY))
    }

    /// By `close`, or by the record's own status.
    pub fn is_closed(&self) -> bool {
        self.closed.is_some() || self.own_status().is_some()
    }

    /// It has ended, and nothing has taken its place.
    pub fn is_turned_down(&self) -> bool {
        self.is_closed() && ![SUPERSEDED, RECORDED, UNKNOWN].contains(&self.status())
    }

    pub fn logged_status(&self) -> &'a str {
        match self.closed.and_then(|entry| entry.event.as_ref()) {
            Some(Event::Closed { status, .. }) => status,
            _ => self.promotions().last().map_or(OPEN, |(_, decision)| &decision.status),
        }
    }

    /// The promotions that stand, in order.
    pub fn promotions(&self) -> impl Iterator<Item = (&'a Entry, &'a Decision)> {
        self.moves.iter().filter_map(|step| Some((*step, decision_of(step)?)))
    }

    /// The promotion out of the last phase, if it stands.
    pub fn decision(&self) -> Option<&'a Entry> {
        self.moves
            .last()
            .copied()
            .filter(|step| decision_of(step).is_some_and(|decision| decision.next.is_none()))
    }

    /// Decided or closed.
    pub fn is_settled(&self) -> bool {
        self.is_closed() || self.decision().is_some()
    }

    /// Decided, but on another text than today's.
    pub fn is_outdated(&self) -> bool {
        !self.is_closed() && self.decision().is_some_and(|decided| !self.is_current(&decided.revision))
    }

    /// Decided or closed, and not edited since the decision.
    pub fn is_over(&self) -> bool {
        self.is_settled() && !self.is_outdated()
    }

    /// Each voter's latest vote in the current phase, oldest first; none if the phase does not vote.
    pub fn standings(&self) -> Vec<Standing<'a>> {
        let standing = |entry: &'a Entry| {
            let (stale, overruled) =
                (self.is_stale(entry, &self.current), self.is_overruled(entry.author.voter()));
            Some(Standing { entry, vote: entry.vote?, stale, overruled })
        };
        let mut standings: Vec<_> =
            self.votes_in(self.phase_name()).filter(|_| self.is_voting()).filter_map(standing).collect();
        standings.sort_by_key(|standing| standing.entry.id);
        standings
    }
}

fn decision_of(entry: &Entry) -> Option<&Decision> {
    match &entry.event {
        Some(Event::Decided(decision)) => Some(decision),
        _ => None,
    }
}
