//! One view of what was decided, whether by a vote here, before adoption, or in a record with no thread.

use serde::Serialize;

use super::exceptions::{Exception, Exceptions};
use super::files::{Files, decision_called};
use super::list::Listing;
use crate::rules::outcome::{Outcome, outcome};
use crate::rules::template::{AS_HISTORY, RECORDED, UNKNOWN};
use crate::store::Discussion;

#[derive(Debug, Clone, Serialize)]
pub struct Decision {
    #[serde(flatten)]
    pub listing: Listing,
    /// Accepted or recorded, and neither ended nor edited since.
    pub in_force: bool,
    /// Its status as a record puts it.
    pub own_status: Option<String>,
    /// What was decided, in its own words.
    pub summary: String,
    /// The day of the vote, or a record's own.
    pub date: Option<String>,
    pub deciders: Vec<String>,
    /// A path from the root, or the record's own words where they lead to no file.
    pub superseded_by: Option<String>,
    /// Those that it has replaced or, while it is open, is meant to.
    pub supersedes: Vec<String>,
    /// The departures from it that people have accepted, the latest first.
    pub exceptions: Vec<Exception>,
    /// None where no entry of a thread has settled it.
    pub outcome: Option<Outcome>,
}

impl Decision {
    /// `Archive::exceptions` gives the last.
    pub fn of(discussion: &Discussion, files: &Files, exceptions: &Exceptions) -> Self {
        let state = discussion.state();
        let record = discussion.record();
        let own = discussion.as_record.as_ref().and_then(|_| record.status());
        let outcome = outcome(&state);
        let is_history =
            |outcome: &Outcome| outcome.reason.as_ref().is_some_and(|why| why.starts_with(AS_HISTORY));
        let voted = outcome.as_ref().filter(|outcome| !is_history(outcome));
        let successor = own.as_ref().and_then(|own| own.successor.as_deref()).filter(|_| state.is_closed());
        let logged = state.closed.and_then(|closed| closed.successor());
        Self {
            listing: Listing::of(discussion, &state),
            in_force: if state.is_closed() { state.status() == RECORDED } else { state.is_over() },
            // A code review's text only lists its commits and files.
            summary: if discussion.document.settings.range.is_empty() {
                record.summary()
            } else {
                String::new()
            },
            date: voted.map(|voted| voted.date.clone()).or_else(|| Some(record.date()?.to_string())),
            deciders: voted.map_or_else(|| record.deciders(), |voted| voted.by.clone()),
            superseded_by: match logged {
                Some(path) if files.has(path) => Some(path.to_owned()),
                Some(moved) => Some(decision_called(moved, &files.all).unwrap_or(moved.to_owned())),
                None => successor.map(|name| files.called(name, &discussion.path).unwrap_or(name.to_owned())),
            },
            supersedes: discussion.replaces(&state).to_vec(),
            exceptions: exceptions.to(&discussion.path).to_vec(),
            own_status: own.map(|own| own.words),
            outcome,
        }
    }

    /// In force, or perhaps so: its status cannot be read.
    pub fn may_hold(&self) -> bool {
        self.in_force || self.listing.status == UNKNOWN
    }

    /// The decision in force that its successors lead to. `read` gives the one at a path.
    pub(super) fn in_its_place(&self, read: impl Fn(&str) -> Option<Self>) -> Option<Self> {
        // Records that were written by hand may lead in a circle.
        const MOST_STEPS: usize = 20;
        let next = |decision: &Self| read(decision.superseded_by.as_ref()?);
        std::iter::successors(next(self), next).take(MOST_STEPS).find(Self::may_hold)
    }

    /// "superseded by docs/adr/7.md", or `unknown ("Parked")`.
    pub fn status_in_full(&self) -> String {
        let status = &self.listing.status;
        match (&self.superseded_by, &self.own_status) {
            (Some(successor), _) if status == "superseded" => format!("{status} by {successor}"),
            (Some(successor), _) => format!("{status} in favour of {successor}"),
            (None, Some(words)) if status == UNKNOWN => format!("{status} (it says “{words}”)"),
            _ if self.listing.outdated => format!("{status}, edited since"),
            _ => status.clone(),
        }
    }
}
