//! The concerns of a log: which are open, which are one problem, and how each was settled.

use std::cmp::Reverse;
use std::ops::Deref;

use super::maps::HashMap;
use crate::document::{Author, Concern, Entry, Event, Id, Settlement, Severity, Voter, quoted};
use crate::text::one_line;
use crate::text::safe::escape_markdown;

/// Starts a paragraph of the moderator's, before a concern's id, a colon and the reason.
pub const DOUBT: &str = "Doubt about ";
/// The most problems that the list above a thread names.
const OVERVIEW: usize = 30;

/// A concern in the log.
#[derive(Debug, Clone)]
pub struct Raised<'a> {
    pub id: String,
    pub entry: &'a Entry,
    concern: &'a Concern,
    pub settled_by: Option<&'a Entry>,
    /// The comments on it, in order.
    pub answers: Vec<&'a Entry>,
    /// Why the moderator doubts it.
    pub doubt: Option<String>,
    /// The place of its group's first concern.
    first: usize,
    /// Of a group's first concern: the places of all of them, in order.
    members: Vec<usize>,
}

impl Deref for Raised<'_> {
    type Target = Concern;

    fn deref(&self) -> &Concern {
        self.concern
    }
}

impl Raised<'_> {
    pub fn is_open(&self) -> bool {
        self.settled_by.is_none()
    }

    /// Whether it holds consensus while it is open.
    pub fn blocks(&self) -> bool {
        self.severity == Severity::Blocker || self.entry.author.is_person()
    }

    pub fn settlement(&self) -> Option<Settlement> {
        match self.settled_by?.event {
            Some(Event::Resolved { settlement, .. }) => Some(settlement),
            _ => None,
        }
    }

    /// A person has settled it as wrong, or has taken the risk.
    pub fn is_dismissed(&self) -> bool {
        self.settled_by.is_some_and(|by| by.author.is_person())
            && self.settlement() != Some(Settlement::Fixed)
    }

    /// Why the caller settled it. Their entry quotes the concerns first.
    pub fn reason(&self) -> Option<String> {
        let body = &self.settled_by.filter(|by| by.author.is_caller())?.body;
        let reason = body.split_once("\n\n").map_or("", |(_, reason)| reason);
        Some(reason.to_owned()).filter(|reason| !reason.is_empty())
    }
}

/// Concerns that one fix would settle.
#[derive(Debug, Clone)]
pub struct Problem<'s, 'a> {
    /// The one that stands for them: the first of the highest severity.
    pub lead: &'s Raised<'a>,
    /// In order, with the lead.
    pub concerns: Vec<&'s Raised<'a>>,
}

impl<'a> Problem<'_, 'a> {
    pub fn blocks(&self) -> bool {
        self.concerns.iter().any(|concern| concern.blocks())
    }

    /// It should be settled before anyone goes ahead.
    pub fn is_weighty(&self) -> bool {
        self.blocks() || self.lead.severity > Severity::Minor
    }

    /// The comments on any of them, in order.
    pub fn answers(&self) -> Vec<&'a Entry> {
        let mut answers: Vec<&Entry> =
            self.concerns.iter().flat_map(|concern| concern.answers.iter().copied()).collect();
        answers.sort_by_key(|answer| answer.id);
        answers.dedup_by_key(|answer| answer.id);
        answers
    }

    /// The last word on it is a person's, who has not raised it.
    pub fn is_disputed(&self) -> bool {
        self.answers().last().is_some_and(|last| {
            last.author.is_person()
                && self.authors().iter().all(|author| author.voter() != last.author.voter())
        })
    }

    /// All who raised it, once each.
    pub fn authors(&self) -> Vec<&'a Author> {
        let mut authors: Vec<&Author> = Vec::new();
        for author in self.concerns.iter().map(|concern| &concern.entry.author) {
            authors.extend(authors.iter().all(|known| known.voter() != author.voter()).then_some(author));
        }
        authors
    }

    /// "ann, bob".
    pub fn names(&self) -> String {
        self.authors().iter().map(|author| author.name.as_str()).collect::<Vec<_>>().join(", ")
    }
}

#[derive(Debug, Clone, Default)]
pub struct Concerns<'a> {
    all: Vec<Raised<'a>>,
    places: HashMap<String, Vec<usize>>,
    /// The latest concern with each text.
    by_words: HashMap<String, usize>,
    /// The concern that each comment answers.
    comments_on: HashMap<Id, usize>,
    /// Each author's concerns since their last vote, with those that were open at it.
    behind_vote: HashMap<Voter<'a>, Vec<usize>>,
}

/// The moderator has compared the concerns, and has neither joined nor doubted any.
pub fn is_idle_grouping(entry: &Entry) -> bool {
    matches!(&entry.event, Some(Event::Grouped { groups }) if groups.is_empty())
        && !entry.body.contains(DOUBT)
}

/// Texts are equal if they differ only in letter case, spacing, emphasis and the last full stop.
pub fn words_of(text: &str) -> String {
    let kept =
        text.trim_end_matches(['.', ' ']).chars().filter(|c| !c.is_whitespace() && !matches!(c, '*' | '`'));
    kept.flat_map(char::to_lowercase).collect()
}

impl<'a> Concerns<'a> {
    /// Takes in a comment, and tells whether it raises a concern that blocks.
    pub(super) fn read_comment(&mut self, entry: &'a Entry) -> bool {
        self.read_answer(entry);
        if entry.vote.is_some()
            && let Some(own) = self.behind_vote.get_mut(&entry.author.voter())
        {
            own.retain(|place| self.all[*place].is_open());
        }
        let known = self.all.len();
        for (number, concern) in entry.concerns.iter().enumerate() {
            let place = self.all.len();
            // One author who says the same of two places means two problems.
            let is_twin = |earlier: &usize| {
                let earlier = &self.all[*earlier];
                let is_elsewhere = earlier.passage != concern.passage || earlier.at != concern.at;
                earlier.is_open() && !(is_elsewhere && earlier.entry.id == entry.id)
            };
            let twin = self.by_words.insert(words_of(&concern.text), place).filter(is_twin);
            let id = entry.concern_id(number);
            self.places.entry(id.clone()).or_default().push(place);
            self.behind_vote.entry(entry.author.voter()).or_default().push(place);
            let first = twin.map_or(place, |twin| self.all[twin].first);
            self.all.push(Raised {
                id,
                entry,
                concern,
                settled_by: None,
                answers: Vec::new(),
                doubt: None,
                first,
                members: Vec::new(),
            });
            self.all[first].members.push(place);
        }
        self.all[known..].iter().any(Raised::blocks)
    }

    /// A comment on a concern, or a reply to such a comment by someone who raised it.
    fn read_answer(&mut self, entry: &'a Entry) {
        let named = entry.on.iter().filter_map(|id| self.places.get(id)?.first().copied());
        let is_own = |place: &usize| {
            self.group_of(&self.all[*place]).any(|raised| raised.entry.author.voter() == entry.author.voter())
        };
        let asked = entry.answers.iter().filter_map(|id| self.comments_on.get(id).copied()).filter(is_own);
        let places: Vec<usize> = named.chain(asked.filter(|_| !entry.body.is_empty())).collect();
        for place in places {
            self.all[place].answers.push(entry);
            self.comments_on.extend(entry.on.as_ref().map(|_| (entry.id, place)));
        }
    }

    /// A person settles anyone's concern; a model or an agent only its own. Returns the participants
    /// who are left with nothing but concerns that a person has dismissed.
    pub(super) fn settle(&mut self, by: &'a Entry, ids: &[String]) -> Vec<Voter<'a>> {
        let mut dismissed = Vec::new();
        for place in ids.iter().filter_map(|id| self.places.get(id)).flatten() {
            let concern = &mut self.all[*place];
            let author = &concern.entry.author;
            if by.author.is_person() || by.author.voter() == author.voter() {
                concern.settled_by.get_or_insert(by);
                dismissed.extend((concern.is_dismissed() && !author.is_person()).then(|| author.voter()));
            }
        }
        let is_answered = |voter: &Voter<'a>, concern: &Raised<'a>| {
            concern.is_dismissed() || concern.settled_by.is_some_and(|by| by.author.voter() == *voter)
        };
        dismissed.retain(|voter| {
            self.behind_vote
                .get(voter)
                .into_iter()
                .flatten()
                .all(|place| is_answered(voter, &self.all[*place]))
        });
        dismissed
    }

    pub(super) fn group(&mut self, by: &'a Entry, groups: &[Vec<String>]) {
        for group in groups {
            let places = group.iter().filter_map(|id| self.places.get(id)).flatten();
            let firsts: Vec<usize> = places.map(|place| self.all[*place].first).collect();
            let Some(first) = firsts.iter().copied().min() else { continue };
            let mut members: Vec<usize> =
                firsts.iter().flat_map(|old| std::mem::take(&mut self.all[*old].members)).collect();
            members.sort_unstable();
            members.iter().for_each(|place| self.all[*place].first = first);
            self.all[first].members = members;
        }
        for paragraph in by.body.split("\n\n").map(|paragraph| one_line(paragraph, usize::MAX)) {
            let Some((id, reason)) = paragraph.strip_prefix(DOUBT).and_then(|rest| rest.split_once(": "))
            else {
                continue;
            };
            self.places
                .get(id)
                .into_iter()
                .flatten()
                .for_each(|place| self.all[*place].doubt = Some(reason.to_owned()));
        }
    }

    /// The first concern of this one's group, which may be itself.
    pub fn first(&self, concern: &Raised<'_>) -> &Raised<'a> {
        &self.all[concern.first]
    }

    /// All of this one's group, open or not.
    pub fn group_of<'s>(
        &'s self,
        concern: &Raised<'_>,
    ) -> impl Iterator<Item = &'s Raised<'a>> + use<'s, 'a> {
        self.all[concern.first].members.iter().map(|place| &self.all[*place])
    }

    pub fn get(&self, id: &str) -> Option<&Raised<'a>> {
        Some(&self.all[*self.places.get(id)?.first()?])
    }

    pub fn all(&self) -> &[Raised<'a>] {
        &self.all
    }

    pub fn open(&self) -> impl Iterator<Item = &Raised<'a>> {
        self.all.iter().filter(|concern| concern.is_open())
    }

    /// The open concerns that hold consensus: blockers, and all of people's.
    pub fn blocking(&self) -> impl Iterator<Item = &Raised<'a>> {
        self.open().filter(|concern| concern.blocks())
    }

    pub fn open_by<'s>(&'s self, participant: &'s str) -> impl Iterator<Item = &'s Raised<'a>> {
        self.open().filter(move |concern| concern.entry.author.is_participant(participant))
    }

    /// The chosen concerns by group, the worst first.
    pub fn problems(&self, is_chosen: impl Fn(&Raised<'a>) -> bool) -> Vec<Problem<'_, 'a>> {
        let mut problems: Vec<Problem<'_, 'a>> = Vec::new();
        let mut places: HashMap<usize, usize> = HashMap::default();
        for concern in self.all.iter().filter(|concern| is_chosen(concern)) {
            let place = *places.entry(concern.first).or_insert_with(|| {
                problems.push(Problem { lead: concern, concerns: Vec::new() });
                problems.len() - 1
            });
            let problem = &mut problems[place];
            problem.concerns.push(concern);
            if concern.severity > problem.lead.severity {
                problem.lead = concern;
            }
        }
        problems.sort_by_cached_key(|problem| {
            (
                Reverse(problem.lead.severity),
                !problem.blocks(),
                problem.lead.older,
                Reverse(problem.authors().len()),
            )
        });
        problems
    }

    /// This concern's whole group, open or not, with that one as its lead.
    pub fn problem_of<'s>(&'s self, lead: &'s Raised<'a>) -> Problem<'s, 'a> {
        Problem { lead, concerns: self.group_of(lead).collect() }
    }

    pub fn open_problems(&self) -> Vec<Problem<'_, 'a>> {
        self.problems(Raised::is_open)
    }

    /// The quoted list that opens an undecided thread; None if nothing is open.
    pub fn overview(&self) -> Option<String> {
        let problems = self.open_problems();
        let line = |problem: &Problem<'_, '_>| {
            let lead = problem.lead;
            format!(
                "\n- **{} {}:** {} ({})",
                lead.severity.title(),
                lead.id,
                one_line(&lead.text, 300),
                escape_markdown(&problem.names())
            )
        };
        let mut list: String = problems.iter().take(OVERVIEW).map(line).collect();
        list.extend(
            (problems.len() > OVERVIEW).then(|| format!("\n- and {} more", problems.len() - OVERVIEW)),
        );
        (!list.is_empty()).then(|| quoted(&format!("**Open concerns**\n{list}")))
    }
}
