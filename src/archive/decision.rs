//! One view of what was decided, whether by a vote here, before adoption, or in a record with no thread.

use serde::Serialize;

use super::files::Files;
use super::list::Listing;
use crate::rules::outcome::{Outcome, outcome};
use crate::rules::template::{RECORDED, UNKNOWN};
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
    /// None where no entry of a thread has settled it.
    pub outcome: Option<Outcome>,
}

impl Decision {
    pub fn of(discussion: &Discussion, files: &Files) -> Self {
        let state = discussion.state();
        let record = discussion.record();
        let own = discussion.as_record.as_ref().and_then(|_| record.status());
        let outcome = outcome(&state);
        let voted = outcome.as_ref().filter(|_| !state.is_history());
        let successor = own.as_ref().and_then(|own| own.successor.as_deref()).filter(|_| state.is_closed());
        Self {
            listing: Listing::of(discussion, &state),
            in_force: if state.is_closed() { state.status() == RECORDED } else { state.is_over() },
            summary: record.summary(),
            date: voted.map(|voted| voted.date.clone()).or_else(|| Some(record.date()?.to_string())),
            deciders: voted.map_or_else(|| record.deciders(), |voted| voted.by.clone()),
            superseded_by: successor
                .map(|name| files.called(name, &discussion.path).unwrap_or(name.to_owned())),
            own_status: own.map(|own| own.words),
            outcome,
        }
    }

    /// In force, or perhaps so: its status cannot be read.
    pub fn may_hold(&self) -> bool {
        self.in_force || self.listing.status == UNKNOWN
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
