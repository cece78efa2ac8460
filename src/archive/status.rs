//! Where one discussion stands, as `status` and `stage parse` report it.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::concerns::{ConcernStatus, Places, ProblemStatus};
use super::scan::Archive;
use crate::document::{Author, Document, Entry, Id, Settings, Spend, Vote, labels};
use crate::error::Result;
use crate::rules::count::{Consensus, Count, Tally, count};
use crate::rules::debate::DebateState;
use crate::rules::next::{Step, next_step};
use crate::rules::outcome::{Outcome, outcome};
use crate::rules::people::{Awaited, awaited};
use crate::rules::route::Call;
use crate::rules::{Standing, State};
use crate::store::Discussion;

#[derive(Debug, Clone, Serialize)]
pub struct Status {
    pub path: String,
    pub metadata: Metadata,
    /// How many entries the log has.
    #[serde(skip)]
    pub entries: usize,
    pub votes: Vec<CastVote>,
    pub concerns: Vec<ConcernStatus>,
    /// The open concerns, each problem once, the worst first.
    #[serde(skip)]
    pub problems: Vec<ProblemStatus>,
    /// The line of each comment that is about a passage.
    #[serde(skip)]
    lines: HashMap<Id, usize>,
    /// The changed or linked files that a reviewer could not be sent.
    pub unread: Vec<String>,
    pub questions: Vec<Note>,
    pub todos: Vec<Note>,
    pub decisions: Vec<Note>,
    pub diagrams: Vec<Note>,
    pub vote_summary: Tally,
    pub consensus: Consensus,
    pub debate: Option<DebateStatus>,
    pub outcome: Option<Outcome>,
    /// The roster's voting participants with no vote that counts.
    pub silent: Vec<String>,
    /// Whom a turn would call.
    pub waiting: Vec<String>,
    /// The people whose vote or answer is due.
    pub awaited: Vec<Awaited>,
    /// Text is typed into the thread, and becomes a comment at the next write.
    pub typed: bool,
    pub turn: u32,
    pub usage: Spend,
    /// The command that moves it on.
    pub next: Option<Next>,
}

/// A status as JSON has it.
#[derive(Debug, Clone, Serialize)]
pub struct StatusWithLog<'a> {
    #[serde(flatten)]
    status: &'a Status,
    /// Comments and bare votes.
    comments: Vec<PlacedComment<'a>>,
    /// Passes and events: the rest of the log.
    events: Vec<&'a Entry>,
}

#[derive(Debug, Clone, Serialize)]
struct PlacedComment<'a> {
    #[serde(flatten)]
    entry: &'a Entry,
    /// Where the entry has no passage of its own: null, or that of the concern that the caller raised.
    #[serde(skip_serializing_if = "Option::is_none")]
    quote: Option<Option<&'a str>>,
    line: Option<usize>,
}

impl Status {
    /// The voting participants who have cast no vote in this phase, not even one that is stale.
    pub fn silent_participants(&self) -> impl Iterator<Item = &String> {
        self.silent.iter().filter(|name| !self.votes.iter().any(|vote| vote.author.is_participant(name)))
    }

    /// The people whose vote is due, and who have cast none in this phase.
    pub fn silent_people(&self) -> impl Iterator<Item = &Awaited> {
        let has_voted =
            |email: &String| self.votes.iter().any(|vote| vote.author.email.as_ref() == Some(email));
        self.awaited.iter().filter(move |awaited| awaited.vote && !has_voted(&awaited.email))
    }

    pub fn with_log<'a>(&'a self, discussion: &'a Discussion) -> StatusWithLog<'a> {
        let (comments, events): (Vec<_>, _) =
            discussion.document.entries.iter().partition(|entry| entry.is_comment());
        let placed = |entry: &'a Entry| PlacedComment {
            entry,
            quote: entry.passage.is_none().then(|| entry.subject().map(|passage| &*passage.quote)),
            line: self.lines.get(&entry.id).copied(),
        };
        StatusWithLog { status: self, comments: comments.into_iter().map(placed).collect(), events }
    }
}

/// A step, which in JSON is its command line.
#[derive(Debug, Clone, Serialize)]
#[serde(transparent)]
pub struct Next {
    #[serde(skip)]
    pub step: Step,
    /// The discussion, as the user would type it.
    #[serde(skip)]
    pub file: String,
    pub line: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Metadata {
    pub title: String,
    pub template: String,
    pub phase: String,
    pub status: String,
    pub participants: Vec<String>,
    pub revision: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub supersedes: Vec<String>,
}

/// What voters are told of these decisions; None if there are none.
pub fn will_supersede(replaced: &[String]) -> Option<String> {
    (!replaced.is_empty()).then(|| format!("Once accepted, it supersedes {}.", replaced.join(", ")))
}

#[derive(Debug, Clone, Serialize)]
pub struct CastVote {
    #[serde(flatten)]
    pub author: Author,
    pub vote: Vote,
    pub stale: bool,
    pub overruled: bool,
}

#[derive(Debug, Clone, Serialize)]
pub struct Note {
    pub author: String,
    pub text: String,
}

#[derive(Debug, Clone, Copy, Serialize)]
pub struct DebateStatus {
    pub round: u32,
    pub limit: u32,
    pub state: DebateState,
}

impl DebateStatus {
    pub fn of(state: &State<'_>) -> Option<Self> {
        state.debate.as_ref().map(|debate| Self {
            round: debate.round,
            limit: debate.limit,
            state: debate.state,
        })
    }
}

impl Archive<'_> {
    pub fn status(&self, discussion: &Discussion) -> Status {
        let document = &discussion.document;
        let state = discussion.state();
        let places = Places::new(self.repo, discussion);
        let count = count(&state);
        let waiting = discussion.calls(&state, &[], self.catalog);
        let notes = |label: &'static str| {
            let lines = document.entries.iter().filter(|entry| entry.is_comment()).flat_map(|entry| {
                labels::find(&entry.body, label).into_iter().map(move |line| (entry, line.text))
            });
            lines.map(|(entry, text)| Note { author: entry.author.name.clone(), text }).collect()
        };
        let cast = |vote: Standing<'_>| CastVote {
            author: vote.entry.author.clone(),
            vote: vote.vote,
            stale: vote.stale,
            overruled: vote.overruled,
        };
        Status {
            path: discussion.path.clone(),
            metadata: Metadata {
                title: discussion.title(),
                template: document.settings.template.clone(),
                phase: state.phase_name().to_owned(),
                status: state.status().to_owned(),
                participants: document.settings.participants.clone(),
                revision: document.revision.clone(),
                supersedes: discussion.replaces(&state).to_vec(),
            },
            votes: state.standings().into_iter().map(cast).collect(),
            concerns: state.concerns.all().iter().map(|concern| places.concern(&state, concern)).collect(),
            problems: places.open_problems(&state),
            lines: document
                .entries
                .iter()
                .filter_map(|entry| Some((entry.id, places.lines(entry.subject()?)?.start)))
                .collect(),
            unread: state.unread(),
            questions: notes("Q"),
            todos: notes("TODO"),
            decisions: notes("DECISION"),
            diagrams: notes("DIAGRAM"),
            debate: DebateStatus::of(&state),
            outcome: outcome(&state),
            waiting: waiting.iter().map(|call| call.name.clone()).collect(),
            awaited: awaited(&state),
            typed: !document.typed.is_empty(),
            turn: state.log.turn(),
            usage: document.entries.iter().filter_map(|entry| entry.usage).sum(),
            next: self.next_command(discussion, &state, &count, &waiting),
            vote_summary: count.vote_summary,
            consensus: count.consensus,
            silent: count.silent,
            entries: document.entries.len(),
        }
    }

    pub fn next_command(
        &self,
        discussion: &Discussion,
        state: &State<'_>,
        count: &Count,
        waiting: &[Call],
    ) -> Option<Next> {
        let document = &discussion.document;
        let awaited = awaited(state);
        let step = if document.typed.is_empty() {
            next_step(state, count, waiting, &awaited, !document.settings.range.is_empty(), |author| {
                self.repo.identity().is_ok_and(|user| user.voter() == author.voter())
            })
        } else {
            Step::plain("turn")
        };
        // What others owe reaches them, and comes back, through the remote.
        let is_with_others = || !state.is_over() && !awaited.is_empty() && self.repo.upstream().is_ok();
        let step = step.or_else(|| Step::plain(Step::SYNC).filter(|_| is_with_others()));
        step.map(|step| {
            let file = self.repo.as_typed(&discussion.path);
            Next { line: step.for_file(&file), file, step }
        })
    }
}

/// The part of a [`Status`] from which the rules can work again, as the `stage` filters do.
#[derive(Debug, Clone, Deserialize)]
pub struct Parsed {
    pub metadata: Metadata,
    comments: Vec<Entry>,
    #[serde(default)]
    events: Vec<Entry>,
}

impl Parsed {
    pub fn into_discussion(self, archive: Archive<'_>) -> Result<Discussion> {
        let Metadata { template, participants, revision, .. } = self.metadata;
        let mut document = Document::adopt("", Settings { template, participants, ..Default::default() })?;
        (document.revision, document.entries) = (revision, [self.comments, self.events].concat());
        document.entries.sort_by_key(|entry| entry.id);
        archive.resolve("the input", document)
    }
}
