//! The discussions at a glance, with filters.

use serde::Serialize;

use super::scan::{Archive, Found};
use crate::document::Author;
use crate::error::Result;
use crate::rules::State;
use crate::rules::count::Tally;
use crate::rules::people::{Awaited, awaited};
use crate::store::Discussion;

#[derive(Debug, Clone, Serialize)]
pub struct Listing {
    pub path: String,
    pub title: String,
    pub template: String,
    pub phase: String,
    pub status: String,
    pub vote_summary: Tally,
    /// Closed, or decided and not edited since.
    pub settled: bool,
    /// Edited since it was decided or closed.
    pub outdated: bool,
    /// False for a record that has no thread.
    pub adopted: bool,
    /// The time of the last entry, or the day of a record that has none.
    pub updated: Option<String>,
    /// What waits for the person whom the filter names.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub awaited: Option<Awaited>,
}

impl Listing {
    pub fn of(discussion: &Discussion, state: &State<'_>) -> Self {
        Self {
            path: discussion.path.clone(),
            title: discussion.title(),
            template: discussion.document.settings.template.clone(),
            phase: state.phase_name().to_owned(),
            status: state.status().to_owned(),
            vote_summary: Tally::of(
                state.standings().iter().filter(|vote| vote.counts()).map(|vote| vote.vote),
            ),
            settled: state.is_over(),
            outdated: state.is_outdated()
                || state.closed.is_some_and(|closed| !state.is_current(&closed.revision)),
            adopted: discussion.is_adopted(),
            updated: state
                .log
                .entries
                .last()
                .map(|entry| &*entry.at)
                .or(state.log.own.date)
                .map(str::to_owned),
            awaited: None,
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Filter {
    /// Any of these; all if empty.
    pub statuses: Vec<String>,
    pub template: Option<String>,
    pub participant: Option<String>,
    /// Only those where a turn would call someone.
    pub pending: bool,
    /// Only those where a vote or an answer is due from the person with this address.
    pub waits_for: Option<String>,
}

impl Archive<'_> {
    pub fn list(&self, filter: &Filter) -> Result<Found<Listing>> {
        let catalog = self.catalog;
        let listed = |discussion: Discussion, _: &str| {
            let (state, document) = (discussion.state(), &discussion.document);
            let is_pending = || {
                !discussion.calls(&state, &[], catalog).is_empty()
                    || (!document.typed.is_empty() && !state.is_settled())
            };
            let takes_part = |name: &String| {
                let name = name.trim_start_matches('@').to_lowercase();
                let spoke = |author: &Author| {
                    author.name.to_lowercase() == name || author.email.as_ref() == Some(&name)
                };
                document.settings.participants.contains(&name)
                    || document.entries.iter().any(|entry| spoke(&entry.author))
            };
            let wanted = (filter.statuses.is_empty()
                || filter.statuses.iter().any(|status| status.eq_ignore_ascii_case(state.status())))
                && filter
                    .template
                    .as_ref()
                    .is_none_or(|name| name.eq_ignore_ascii_case(&document.settings.template))
                && filter.participant.as_ref().is_none_or(takes_part)
                && (!filter.pending || is_pending());
            let awaited = match filter.waits_for.as_ref().filter(|_| wanted) {
                Some(email) => Some(awaited(&state).into_iter().find(|awaited| awaited.email == *email)?),
                None => None,
            };
            wanted.then(|| Listing { awaited, ..Listing::of(&discussion, &state) })
        };
        self.scan(|_| true, listed)
    }
}
