//! Who has something waiting, and what each is asked.

use std::cell::OnceCell;

use super::concerns::Raised;
use super::maps::{HashMap, HashSet};
use super::mentions::{ALL, mentions, spoken};
use super::people::People;
use super::state::State;
use crate::document::{Entry, Id, Voter};
use crate::text::one_line;

/// The most mentions that one callout repeats. The thread has the others.
const CALLOUTS: usize = 5;

/// Whether a name outside the roster is a participant that votes; None if it is nobody's.
pub type Guests<'a> = &'a dyn Fn(&str) -> Option<bool>;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Call {
    pub name: String,
    /// The sentences that mention them.
    pub callouts: Vec<String>,
    pub answers: Vec<Id>,
    /// Whether more than other participants' mentions waits for them.
    pub is_due: bool,
}

impl Call {
    pub fn callout(&self) -> Option<String> {
        let latest = &self.callouts[self.callouts.len().saturating_sub(CALLOUTS)..];
        (!latest.is_empty()).then(|| latest.join("\n"))
    }
}

/// Whom a turn calls: those named and only they, or else whoever has something waiting.
pub fn route(state: &State<'_>, named: &[String], guests: Guests<'_>) -> Vec<Call> {
    if state.is_closed() || (named.is_empty() && state.is_over()) {
        return Vec::new();
    }
    let mut inboxes = Inboxes::fill(state, guests);
    // Whoever is called reads the `reopen`, and only then does their READY count again.
    if let Some(reopen) = state.reopened {
        let called: Vec<String> = inboxes
            .calls
            .iter()
            .map(|call| &call.name)
            .chain(named)
            .filter(|name| *name != ALL)
            .cloned()
            .collect();
        for name in called {
            inboxes.unanswered(&name, reopen);
        }
    }
    let waiting = inboxes.calls;
    if named.is_empty() {
        return waiting.into_iter().filter(|call| call.is_due || !call.callouts.is_empty()).collect();
    }
    let roster = || state.log.roster.iter().map(|member| &member.name).collect::<Vec<_>>();
    let mut seen = HashSet::default();
    let names = named
        .iter()
        .flat_map(|name| if name == ALL { roster() } else { vec![name] })
        .filter(|name| seen.insert(*name));
    let call = |name: &String| {
        waiting
            .iter()
            .find(|call| call.name == *name)
            .cloned()
            .unwrap_or_else(|| Call { name: name.clone(), ..Call::default() })
    };
    names.map(call).collect()
}

struct Inboxes<'s, 'a> {
    state: &'s State<'a>,
    guests: Guests<'s>,
    people: OnceCell<People<'a>>,
    answered: HashSet<(&'a str, Id)>,
    /// The roster in order, then guests as they were mentioned.
    calls: Vec<Call>,
}

impl<'s, 'a> Inboxes<'s, 'a> {
    fn fill(state: &'s State<'a>, guests: Guests<'s>) -> Self {
        let replies = || state.log.entries.iter().filter(|entry| entry.is_reply());
        let answered = replies()
            .flat_map(|reply| reply.answers.iter().map(|id| (reply.author.name.as_str(), *id)))
            .collect();
        let latest: HashMap<&str, &Entry> =
            replies().map(|reply| (reply.author.name.as_str(), reply)).collect();
        let calls = state.log.roster.iter().map(|member| {
            let read = latest.get(member.name.as_str());
            let is_due = match state.overruling(Voter::Participant(&member.name)) {
                Some(overruling) => {
                    !state.is_current(&overruling.revision)
                        && read.is_none_or(|reply| !state.is_current(&reply.revision))
                }
                None => read.is_none_or(|reply| {
                    !state.is_current(&reply.revision) || reply.phase != state.phase_name()
                }),
            };
            Call { name: member.name.clone(), is_due, ..Call::default() }
        });
        let mut inboxes = Self { state, guests, people: OnceCell::new(), answered, calls: calls.collect() };
        state
            .log
            .entries
            .iter()
            .filter(|entry| entry.is_comment() && entry.says_something())
            .for_each(|entry| inboxes.deliver(entry));
        if let Some(reopen) = state.reopened {
            inboxes.ask_roster(reopen);
        }
        inboxes
    }

    fn deliver(&mut self, entry: &'a Entry) {
        let from_caller = entry.author.is_caller();
        // Until the roster has answered a person's comment, it matters whether that mentions nobody.
        let may_ask_roster =
            from_caller && self.state.log.roster.iter().any(|member| !self.has_answered(&member.name, entry));
        let found = mentions(&spoken(entry), |name| {
            self.can_summon(entry, name) && (may_ask_roster || !self.has_answered(name, entry))
        });
        if let Some(concern) = entry.on.as_ref().and_then(|id| self.state.concerns.get(id)) {
            self.ask_authors(concern, entry);
        } else if found.is_empty() && may_ask_roster && !self.asks_a_person(entry) {
            self.ask_roster(entry);
        }
        for mention in found {
            let roster = self
                .state
                .log
                .roster
                .iter()
                .map(|member| member.name.clone())
                .filter(|name| !self.is_overruled(name));
            for name in if mention.name == ALL { roster.collect() } else { vec![mention.name] } {
                if !entry.author.is_participant(&name)
                    && let Some(call) = self.unanswered(&name, entry)
                {
                    call.is_due |= from_caller;
                    call.callouts.push(mention.sentence.clone());
                }
            }
        }
    }

    /// The caller's answer to an open concern is for the participants who raised it.
    fn ask_authors(&mut self, concern: &Raised<'a>, answer: &'a Entry) {
        let state = self.state;
        if !answer.author.is_caller() || !state.concerns.group_of(concern).any(Raised::is_open) {
            return;
        }
        let authors =
            state.concerns.group_of(concern).filter(|raised| raised.is_open() && raised.entry.is_reply());
        for raised in authors {
            if let Some(call) = self.unanswered(&raised.entry.author.name, answer) {
                call.is_due = true;
                call.callouts.push(format!(
                    "On your concern {}: {}",
                    raised.id,
                    one_line(&answer.body, 1200)
                ));
            }
        }
    }

    fn people(&self) -> &People<'a> {
        self.people.get_or_init(|| People::of(self.state))
    }

    fn asks_a_person(&self, entry: &Entry) -> bool {
        spoken(entry).contains('@') && !self.people().asked_in(entry).is_empty()
    }

    fn can_summon(&self, entry: &Entry, name: &str) -> bool {
        let in_roster = name == ALL || self.state.log.roster.iter().any(|member| member.name == name);
        if !in_roster && self.people().knows(name) {
            false
        } else if entry.author.is_person() {
            in_roster || (self.guests)(name).is_some()
        } else {
            !entry.author.is_participant(name)
                && !self.is_overruled(name)
                && (in_roster || (self.guests)(name) == Some(false))
        }
    }

    fn ask_roster(&mut self, entry: &'a Entry) {
        for member in self.state.log.roster {
            let is_due = !entry.is_quiet && !self.is_overruled(&member.name);
            if let Some(call) = self.unanswered(&member.name, entry) {
                call.is_due |= is_due;
            }
        }
    }

    /// Notes that `name`'s next reply answers `entry`, unless an earlier one has.
    fn unanswered(&mut self, name: &str, entry: &Entry) -> Option<&mut Call> {
        if self.has_answered(name, entry) {
            return None;
        }
        let place = self.calls.iter().position(|call| call.name == name).unwrap_or_else(|| {
            self.calls.push(Call { name: name.to_owned(), ..Call::default() });
            self.calls.len() - 1
        });
        let call = &mut self.calls[place];
        call.answers.extend((call.answers.last() != Some(&entry.id)).then_some(entry.id));
        Some(call)
    }

    fn has_answered(&self, name: &str, entry: &Entry) -> bool {
        self.answered.contains(&(name, entry.id))
    }

    fn is_overruled(&self, name: &str) -> bool {
        self.state.is_overruled(Voter::Participant(name))
    }
}
