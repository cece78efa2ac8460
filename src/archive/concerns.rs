//! A discussion's concerns as they stand now, each at the place that its passage has moved to.

use std::cell::OnceCell;
use std::fmt::{self, Display};
use std::ops::Range;

use serde::Serialize;

use super::proposal::Proposal;
use crate::document::{Author, Entry, Evidence, Id, Passage, Settlement, Severity};
use crate::repo::Repo;
use crate::rules::State;
use crate::rules::concerns::{Problem, Raised};
use crate::rules::count::{count, not_reviewed};
use crate::store::Discussion;
use crate::text::passage::line_holding;
use crate::text::secrets::MASK;
use crate::text::{lines, one_line};

/// The headings of what is shown before a READY.
const HOLDING: &str = "These hold the decision until they are settled:";
pub const ACCEPTED: &str = "With READY you accept these open concerns:";
/// Of a quote beside its line's number, in characters.
const QUOTE: usize = 100;

/// One thing to know before a READY, with the concerns that it is about.
#[derive(Debug, Clone)]
pub struct Caution {
    pub heading: String,
    pub problems: Vec<ProblemStatus>,
}

/// A paragraph below a concern's sentence.
#[derive(Debug, Clone)]
pub struct Fact {
    pub text: String,
    /// It says where to look, or what others think, and not what is wrong.
    pub is_aside: bool,
}

#[derive(Debug, Clone, Serialize)]
pub struct ConcernStatus {
    pub id: String,
    #[serde(flatten)]
    pub author: Author,
    pub text: String,
    pub open: bool,
    pub severity: Severity,
    pub detail: Option<String>,
    pub fix: Option<String>,
    pub quote: Option<String>,
    /// In a code review, the file that `line` is in.
    pub path: Option<String>,
    /// Where its passage is now.
    pub line: Option<usize>,
    /// None if it names no passage.
    pub passage: Option<PassageState>,
    pub evidence: Vec<Evidence>,
    pub decision: Option<String>,
    pub older: bool,
    /// The first of its group, unless that is itself.
    pub same_as: Option<String>,
    /// The moderator's.
    pub doubt: Option<String>,
    pub settled: Option<Settled>,
    /// The entry that raised it.
    #[serde(skip)]
    pub entry: Id,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum PassageState {
    Found,
    /// It was there when the concern was raised.
    Gone,
    NotFound,
}

#[derive(Debug, Clone, Serialize)]
pub struct Settled {
    #[serde(rename = "as")]
    pub settlement: Settlement,
    pub by: String,
    pub reason: Option<String>,
}

impl Display for Settled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reason = self.reason.as_ref().map_or(".".to_owned(), |reason| format!(": {reason}"));
        write!(f, "Settled as {} by {}{reason}", self.settlement, self.by)
    }
}

/// Concerns that one fix would settle, shown once.
#[derive(Debug, Clone, Serialize)]
pub struct ProblemStatus {
    /// The first of the highest severity.
    #[serde(flatten)]
    pub lead: ConcernStatus,
    #[serde(skip)]
    pub ids: Vec<String>,
    /// All who raised it.
    #[serde(skip)]
    pub authors: Vec<Author>,
    pub blocks: bool,
    #[serde(skip)]
    is_weighty: bool,
    /// A concern of its group that a person has dismissed, and how.
    #[serde(skip)]
    pub repeats: Option<(String, Settlement)>,
}

impl ConcernStatus {
    /// What it quotes of the decision that it would break, a true quote first.
    pub fn decisions_words(&self) -> Option<&Evidence> {
        let is_of_it = |evidence: &&Evidence| {
            Some(&evidence.path) == self.decision.as_ref() && !evidence.quote.is_empty()
        };
        self.evidence.iter().filter(is_of_it).min_by_key(|evidence| !evidence.verified)
    }

    /// `Breaks docs/adr/2.md:14: "…"`.
    pub fn breaks(&self) -> Option<String> {
        Some(match self.decisions_words() {
            Some(words) if words.verified => format!("Breaks {}: \"{}\"", words.place(), words.quote),
            Some(words) => format!("Breaks {}: \"{}\" (not found there)", words.path, words.quote),
            None => format!("Breaks {}.", self.decision.as_ref()?),
        })
    }

    /// "line 103", "merge.go:130", or what has become of its passage.
    pub fn place(&self) -> Option<String> {
        let file = self.path.as_ref().map(|path| format!("{path}, ")).unwrap_or_default();
        Some(match (self.passage?, &self.path, self.line) {
            (PassageState::Gone, ..) => format!("{file}passage gone"),
            (PassageState::NotFound, ..) => format!("{file}passage not found"),
            (_, Some(path), Some(line)) => format!("{path}:{line}"),
            (_, Some(path), None) => path.clone(),
            (_, None, line) => format!("line {}", line?),
        })
    }
}

impl ProblemStatus {
    /// "architect, security".
    pub fn names(&self) -> String {
        self.authors.iter().map(|author| author.name.as_str()).collect::<Vec<_>>().join(", ")
    }

    /// All that it says beside its sentence, in the order of reading.
    pub fn facts(&self) -> Vec<Fact> {
        let lead = &self.lead;
        let quote = lead.quote.as_ref().map(|quote| format!(": \"{}\"", one_line(quote, QUOTE)));
        let older = if lead.older { ", older than this change" } else { "" };
        let cited =
            |evidence: &Evidence| evidence.place() + if evidence.verified { "" } else { " (not found)" };
        let evidence: Vec<String> = lead
            .evidence
            .iter()
            .filter(|evidence| Some(*evidence) != lead.decisions_words())
            .map(cited)
            .filter(|place| Some(place) != lead.place().as_ref())
            .collect();
        let repeats = self.repeats.as_ref();
        let facts = [
            (true, lead.place().map(|place| place + &quote.unwrap_or_default() + older)),
            (false, lead.detail.clone()),
            (false, lead.breaks()),
            (true, (!evidence.is_empty()).then(|| format!("See {}.", evidence.join(", ")))),
            (false, lead.fix.as_ref().map(|fix| format!("Fix: {fix}"))),
            (true, lead.doubt.as_ref().map(|reason| format!("The moderator doubts it: {reason}"))),
            (true, repeats.map(|(id, how)| format!("It repeats {id}, which was settled as {how}."))),
        ];
        facts.into_iter().filter_map(|(is_aside, text)| Some(Fact { text: text?, is_aside })).collect()
    }

    pub fn is_weighty(&self) -> bool {
        self.is_weighty
    }
}

/// Finds passages in one discussion, whose proposal is indexed at the first.
pub struct Places<'a> {
    repo: &'a Repo,
    pub(super) discussion: &'a Discussion,
    proposal: OnceCell<Proposal<'a>>,
}

impl<'a> Places<'a> {
    pub fn new(repo: &'a Repo, discussion: &'a Discussion) -> Self {
        Self { repo, discussion, proposal: OnceCell::new() }
    }

    /// The numbers of the file's lines that hold the passage now.
    pub fn lines(&self, passage: &Passage) -> Option<Range<usize>> {
        let near = passage.near.as_ref()?;
        let proposal = self.proposal();
        Some(proposal.lines(&proposal.words.follow(&passage.quote, near)?))
    }

    /// The bytes of the proposal that hold it now.
    pub fn span(&self, passage: &Passage) -> Option<Range<usize>> {
        let near = passage.near.as_ref()?;
        let words = &self.proposal().words;
        Some(words.span(&words.follow(&passage.quote, near)?))
    }

    fn proposal(&self) -> &Proposal<'a> {
        self.proposal.get_or_init(|| Proposal::of(&self.discussion.document))
    }

    /// A file as the reviewers would read it now.
    pub fn code(&self, path: &str) -> Option<String> {
        let head = self
            .discussion
            .range
            .as_ref()
            .map(|range| range.head)
            .or_else(|| self.repo.commit_id("HEAD").ok());
        self.repo.snapshot(head).ok()?.text(path).ok()?
    }

    /// The line that has the evidence's words now.
    pub fn line_of(&self, evidence: &Evidence) -> Option<usize> {
        let line = evidence.line.filter(|_| evidence.verified)?;
        let code = self.code(&evidence.path)?;
        // A masked secret is not in the file as it was quoted.
        match evidence.quote.split(MASK).max_by_key(|part| part.len()).filter(|part| !part.is_empty()) {
            Some(quote) => line_holding(&code, quote, line),
            None => (line <= lines(&code).count()).then_some(line),
        }
    }

    pub fn concern(&self, state: &State<'_>, concern: &Raised<'_>) -> ConcernStatus {
        let filled = |text: &String| Some(text.clone()).filter(|text| !text.is_empty());
        let (was_found, line) = match (&concern.at, &concern.passage) {
            (Some(at), _) => (Some(at.verified), self.line_of(at)),
            (_, Some(passage)) => {
                (Some(passage.near.is_some()), self.lines(passage).map(|lines| lines.start))
            }
            (None, None) => (None, None),
        };
        let is_whole_file = concern.at.as_ref().is_some_and(|at| at.line.is_none());
        let first = &state.concerns.first(concern).id;
        ConcernStatus {
            id: concern.id.clone(),
            author: concern.entry.author.clone(),
            text: concern.text.clone(),
            open: concern.is_open(),
            severity: concern.severity,
            detail: filled(&concern.detail),
            fix: filled(&concern.fix),
            quote: concern
                .at
                .as_ref()
                .map(|at| &at.quote)
                .or(concern.passage.as_ref().map(|passage| &passage.quote))
                .and_then(filled),
            path: concern.at.as_ref().map(|at| at.path.clone()),
            line,
            passage: was_found.map(|was_found| match was_found {
                false => PassageState::NotFound,
                true if line.is_some() || is_whole_file => PassageState::Found,
                true => PassageState::Gone,
            }),
            evidence: concern.evidence.clone(),
            decision: concern.decision.clone(),
            older: concern.older,
            same_as: (*first != concern.id).then(|| first.clone()),
            doubt: concern.doubt.clone(),
            settled: concern.settled_by.zip(concern.settlement()).map(|(by, settlement): (&Entry, _)| {
                Settled { settlement, by: by.author.name.clone(), reason: concern.reason() }
            }),
            entry: concern.entry.id,
        }
    }

    pub fn problem(&self, state: &State<'_>, problem: &Problem<'_, '_>) -> ProblemStatus {
        let dismissed = state
            .concerns
            .group_of(problem.lead)
            .find(|other| other.is_dismissed() && problem.lead.is_open());
        ProblemStatus {
            lead: self.concern(state, problem.lead),
            ids: problem.concerns.iter().map(|concern| concern.id.clone()).collect(),
            authors: problem.authors().into_iter().cloned().collect(),
            blocks: problem.blocks(),
            is_weighty: problem.is_weighty(),
            repeats: dismissed.and_then(|other| Some((other.id.clone(), other.settlement()?))),
        }
    }

    /// What a person should see before they vote READY; nothing where that vote would decide nothing.
    pub fn before_ready(&self, state: &State<'_>) -> Vec<Caution> {
        if state.is_over() || !state.is_voting() {
            return Vec::new();
        }
        let (holding, accepted) = self.open_problems(state).into_iter().partition(|problem| problem.blocks);
        let lists = [(HOLDING, holding), (ACCEPTED, accepted)]
            .map(|(heading, problems)| Caution { heading: heading.to_owned(), problems });
        let missing = not_reviewed(&count(state).unheard).map(|line| Caution {
            heading: format!("{line} A turn asks for that part of the review; READY goes without it."),
            problems: Vec::new(),
        });
        lists.into_iter().filter(|list| !list.problems.is_empty()).chain(missing).collect()
    }

    /// What is open, the worst first.
    pub fn open_problems(&self, state: &State<'_>) -> Vec<ProblemStatus> {
        state.concerns.open_problems().iter().map(|problem| self.problem(state, problem)).collect()
    }
}
