//! One concern with all that a reader needs to judge it: its passage, its code and its replies.

use std::ops::Range;

use serde::Serialize;

use super::concerns::{ConcernStatus, Places, ProblemStatus};
use crate::document::{Entry, Evidence};
use crate::error::Result;
use crate::rules::State;
use crate::rules::concerns::Raised;
use crate::text::lines;
use crate::text::secrets::mask;

/// The lines shown on each side of those that are meant.
const AROUND: usize = 3;

#[derive(Debug, Clone, Serialize)]
pub struct ConcernDetail {
    #[serde(flatten)]
    pub problem: ProblemStatus,
    /// The others of its group.
    pub duplicates: Vec<ConcernStatus>,
    /// The proposal around its passage, then the code that it points at.
    pub excerpts: Vec<Excerpt>,
    pub replies: Vec<Entry>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Excerpt {
    pub path: String,
    /// The number of the first of `lines`.
    pub start: usize,
    pub lines: Vec<String>,
    /// The numbers of the lines that are meant.
    pub marked: Range<usize>,
}

impl Excerpt {
    /// The `marked` lines of a file, with `around` more on each side.
    pub fn among<'a>(
        path: &str,
        file: impl Iterator<Item = &'a str>,
        marked: Range<usize>,
        around: usize,
    ) -> Self {
        let start = marked.start.saturating_sub(around).max(1);
        let shown = file.take(marked.end + around - 1).skip(start - 1);
        Self { path: path.to_owned(), start, lines: shown.map(str::to_owned).collect(), marked }
    }

    fn of(path: &str, text: &str, marked: Range<usize>) -> Self {
        Self::among(path, lines(text).map(|line| line.text), marked, AROUND)
    }

    /// Each line's number and text, and whether it is meant.
    pub fn numbered(&self) -> impl Iterator<Item = (usize, &str, bool)> {
        (self.start..)
            .zip(&self.lines)
            .map(|(number, line)| (number, line.as_str(), self.marked.contains(&number)))
    }
}

impl Places<'_> {
    /// The concern with this id, or the start of one.
    pub fn detail(&self, state: &State<'_>, id: &str) -> Result<ConcernDetail> {
        let concern = state.concerns.named(id).map_err(|error| error.about(&self.discussion.path))?;
        let problem = state.concerns.problem_of(concern);
        let others = problem.concerns.iter().filter(|other| other.id != concern.id);
        Ok(ConcernDetail {
            problem: self.problem(state, &problem),
            duplicates: others.map(|other| self.concern(state, other)).collect(),
            excerpts: self.excerpts(concern),
            replies: problem.answers().into_iter().cloned().collect(),
        })
    }

    fn excerpts(&self, concern: &Raised<'_>) -> Vec<Excerpt> {
        let passage = concern.passage.as_ref().and_then(|passage| self.lines(passage));
        let passage =
            passage.map(|marked| Excerpt::of(&self.discussion.path, self.discussion.document.head(), marked));
        let code = |evidence: &Evidence| {
            let line = self.line_of(evidence)?;
            Some(Excerpt::of(&evidence.path, &mask(&self.code(&evidence.path)?), line..line + 1))
        };
        let mut excerpts: Vec<Excerpt> =
            passage.into_iter().chain(concern.at.iter().chain(&concern.evidence).filter_map(code)).collect();
        excerpts.dedup_by(|one, other| one.path == other.path && one.marked == other.marked);
        excerpts
    }
}
