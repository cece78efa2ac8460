//! The people of a discussion: what they are called, and what waits for them.

use serde::Serialize;

use super::maps::HashMap;
use super::mentions::{ALL, mentions, spoken};
use super::state::State;
use crate::document::{Author, Entry, Id, Vote, Voter};
use crate::text::one_line;

/// Of a question, in characters. The thread has the rest.
const QUESTION: usize = 300;

/// Someone on the roster by their address, or who has spoken.
#[derive(Debug, Clone, Copy)]
pub struct Person<'a> {
    pub email: &'a str,
    /// Their address, until they have spoken.
    pub name: &'a str,
    last_entry: Option<Id>,
}

/// What waits for one person.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Awaited {
    pub name: String,
    pub email: String,
    /// Consensus needs their vote on this text.
    pub vote: bool,
    /// The latest thing that they were asked since they last spoke.
    pub question: Option<Question>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Question {
    pub by: String,
    pub text: String,
}

pub struct People<'a> {
    /// The roster's in order, then the others as they first spoke.
    all: Vec<Person<'a>>,
    /// The places of those whom each `@name` means.
    by_handle: HashMap<String, Vec<usize>>,
}

impl Person<'_> {
    /// What may follow `@`: a first name, the address's first part, the name with hyphens, or the address.
    fn handles(&self) -> [String; 4] {
        let name = self.name.to_lowercase();
        let words: Vec<&str> = name.split_whitespace().collect();
        let first = words.first().copied().unwrap_or_default();
        let mailbox = self.email.split('@').next().unwrap_or_default();
        [first, mailbox, &words.join("-"), self.email].map(str::to_owned)
    }
}

impl<'a> People<'a> {
    pub fn of(state: &State<'a>) -> Self {
        let named = state.log.reviewers.iter().map(|email| Person { email, name: email, last_entry: None });
        let mut all: Vec<Person<'a>> = named.collect();
        let mut places: HashMap<&str, usize> = all.iter().map(|person| person.email).zip(0..).collect();
        for entry in state.log.entries {
            let Voter::Person(email) = entry.author.voter() else { continue };
            let person = Person { email, name: &entry.author.name, last_entry: Some(entry.id) };
            let place = *places.entry(email).or_insert(all.len());
            match all.get_mut(place) {
                Some(known) => *known = person,
                None => all.push(person),
            }
        }
        let mut by_handle: HashMap<String, Vec<usize>> = HashMap::default();
        for (place, person) in all.iter().enumerate() {
            for handle in person.handles() {
                let meant = by_handle.entry(handle).or_default();
                meant.extend((meant.last() != Some(&place)).then_some(place));
            }
        }
        // The roster's participants keep their names.
        for taken in state.log.roster.iter().map(|member| &*member.name).chain([ALL]) {
            by_handle.remove(taken);
        }
        Self { all, by_handle }
    }

    pub fn all(&self) -> &[Person<'a>] {
        &self.all
    }

    /// Whether `@name`, in lower case, means a person.
    pub fn knows(&self, name: &str) -> bool {
        self.by_handle.contains_key(name)
    }

    /// For each, the shortest way to mention them and nobody else.
    pub fn handles(&self) -> Vec<String> {
        let is_own = |handle: &String| self.by_handle.get(handle).is_some_and(|meant| meant.len() == 1);
        let own = |person: &Person<'_>| person.handles().into_iter().filter(is_own).min_by_key(String::len);
        self.all.iter().filter_map(own).collect()
    }

    pub fn name_of(&self, email: &'a str) -> &'a str {
        self.all.iter().find(|person| person.email == email).map_or(email, |person| person.name)
    }

    /// Those whom a comment mentions, apart from its author, each with the question.
    pub(super) fn asked_in(&self, entry: &Entry) -> Vec<(Person<'a>, String)> {
        let mut asked = Vec::new();
        for mention in mentions(&spoken(entry), |name| self.knows(name)) {
            let meant = self.by_handle.get(&mention.name).into_iter().flatten().map(|place| self.all[*place]);
            let others = meant.filter(|person| entry.author.voter() != Voter::Person(person.email));
            asked.extend(others.map(|person| (person, mention.sentence.clone())));
        }
        asked
    }
}

/// Everyone for whom something waits. A decision or a close ends the questions before it.
pub fn awaited(state: &State<'_>) -> Vec<Awaited> {
    let people = People::of(state);
    if people.all.is_empty() {
        return Vec::new();
    }
    let ended = state.closed.or(state.decision()).map(|entry| entry.id);
    let mut questions: HashMap<&str, Question> = HashMap::default();
    let comments = state.log.entries.iter().filter(|entry| entry.is_comment() && Some(entry.id) > ended);
    for entry in comments {
        let concern = entry.on.as_ref().and_then(|id| state.concerns.get(id));
        let open =
            concern.into_iter().flat_map(|on| state.concerns.group_of(on)).filter(|raised| raised.is_open());
        let answered = open.filter_map(|raised| {
            let email = raised.entry.author.email.as_ref()?;
            Some((*people.all.iter().find(|person| person.email == email)?, entry.body.clone()))
        });
        for (person, text) in answered.chain(people.asked_in(entry)) {
            if person.last_entry < Some(entry.id) {
                let question = Question { by: entry.author.name.clone(), text: one_line(&text, QUESTION) };
                questions.insert(person.email, question);
            }
        }
    }
    let standings = state.standings();
    let owes_vote = |email: &str| {
        let standing = standings.iter().find(|vote| vote.entry.author.voter() == Voter::Person(email));
        let is_named = state.log.reviewers.iter().any(|reviewer| reviewer == email);
        let is_due = match standing {
            Some(vote) if vote.vote != Vote::Ready => !state.is_current(&vote.entry.revision),
            Some(vote) => is_named && vote.stale,
            None => is_named,
        };
        is_due && state.is_voting() && !state.is_over() && !state.is_overruled(Voter::Person(email))
    };
    let waiting = people.all.iter().map(|person| Awaited {
        name: person.name.to_owned(),
        email: person.email.to_owned(),
        vote: owes_vote(person.email),
        question: questions.remove(person.email),
    });
    waiting.filter(|awaited| awaited.vote || awaited.question.is_some()).collect()
}

impl Awaited {
    pub fn author(&self) -> Author {
        Author::person(&self.name, &self.email)
    }

    /// "Waiting for an answer from …", if they were asked.
    pub fn unanswered(&self) -> Option<String> {
        let Question { by, text } = self.question.as_ref()?;
        Some(format!("Waiting for an answer from {}, whom {by} asked: {text}", self.name))
    }
}
