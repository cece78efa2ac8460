//! The departures from a decision that a person has accepted. Each stands in the thread that raised it.

use std::collections::HashMap;
use std::fmt::{self, Display};
use std::sync::LazyLock;

use memchr::memmem::Finder;
use serde::Serialize;

use super::files::{Files, decision_called};
use super::scan::Archive;
use crate::document::Settlement;
use crate::error::Result;
use crate::rules::concerns::Problem;
use crate::store::Discussion;
use crate::text::one_line;
use crate::text::path::lies_in;

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Exception {
    /// The discussion in which it was granted, and the concern's id there.
    pub path: String,
    pub id: String,
    /// How the code or the proposal departs.
    pub text: String,
    /// The file that does, if the concern names one.
    pub file: Option<String>,
    pub by: String,
    pub date: String,
    pub reason: String,
}

impl Display for Exception {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { path, id, text, file, by, date, reason } = self;
        let place = file.as_ref().map(|file| format!(" for {file}")).unwrap_or_default();
        write!(f, "Exception{place}: {text} Accepted by {by} on {date}: {reason} ({id} in {path})")
    }
}

/// By the path of the decision, the latest first.
#[derive(Debug, Clone, Default)]
pub struct Exceptions(HashMap<String, Vec<Exception>>);

/// A quick test that no discussion with an exception fails.
pub(super) fn may_grant_one(source: &str) -> bool {
    static ACCEPTED: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new(" as=accepted"));
    ACCEPTED.find(source.as_bytes()).is_some()
}

impl Exceptions {
    pub(super) fn granted_in(discussions: impl IntoIterator<Item = Discussion>, files: &Files) -> Self {
        let mut all: HashMap<String, Vec<Exception>> = HashMap::new();
        for (named, exception) in discussions.into_iter().flat_map(|discussion| granted(&discussion)) {
            let decision = if files.has(&named) { None } else { decision_called(&named, &files.all) };
            all.entry(decision.unwrap_or(named)).or_default().push(exception);
        }
        all.values_mut().for_each(|list| list.sort_by(|one, other| other.date.cmp(&one.date)));
        Self(all)
    }

    /// Whether the decision has one for any of these files, or for a file in one of these folders.
    pub(super) fn reach(&self, decision: &str, paths: &[String]) -> bool {
        let mut excepted = self.to(decision).iter().filter_map(|exception| exception.file.as_ref());
        excepted.any(|file| paths.iter().any(|path| file == path || lies_in(file, path)))
    }

    pub fn to(&self, decision: &str) -> &[Exception] {
        self.0.get(decision).map_or(&[], Vec::as_slice)
    }
}

impl Archive<'_> {
    /// All that the work tree's discussions have granted. It reads every markdown file, so ask once.
    pub fn exceptions(&self, files: &Files) -> Result<Exceptions> {
        self.exceptions_among(&files.all, files)
    }

    pub(super) fn exceptions_among(&self, paths: &[String], files: &Files) -> Result<Exceptions> {
        let found = self.scan_among(paths, may_grant_one, |discussion, _| Some(discussion))?;
        Ok(Exceptions::granted_in(found.items, files))
    }
}

/// Each with the decision as its concern names it.
fn granted(discussion: &Discussion) -> Vec<(String, Exception)> {
    let state = discussion.state();
    // What was turned down departs from nothing. The code of a superseded one may still be there.
    if state.is_turned_down() {
        return Vec::new();
    }
    let of_problem = |problem: Problem<'_, '_>| {
        let mut departures: Vec<_> = problem
            .concerns
            .iter()
            .filter_map(|concern| Some((concern.decision.clone()?, *concern)))
            .collect();
        departures.sort_by(|one, other| one.0.cmp(&other.0));
        departures.dedup_by(|one, other| one.0 == other.0);
        let exceptions = departures.into_iter().filter_map(|(decision, concern)| {
            let settled = concern.settled_by?;
            let exception = Exception {
                path: discussion.path.clone(),
                id: concern.id.clone(),
                text: one_line(&concern.text, 600),
                file: concern.at.as_ref().map(|at| at.path.clone()),
                by: settled.author.name.clone(),
                date: settled.at.chars().take(10).collect(),
                reason: one_line(&concern.reason().unwrap_or_default(), 1000),
            };
            Some((decision, exception))
        });
        exceptions.collect::<Vec<_>>()
    };
    let accepted = state
        .concerns
        .problems(|concern| concern.is_dismissed() && concern.settlement() == Some(Settlement::Accepted));
    accepted.into_iter().flat_map(of_problem).collect()
}
