//! Ending a discussion without consensus.

use crate::document::{Entry, Event};
use crate::error::{Error, Result};
use crate::rules::State;
use crate::rules::template::CLOSED_STATUSES;

pub fn close(state: &State<'_>, entry: Entry, status: &str) -> Result<Entry> {
    if !CLOSED_STATUSES.contains(&status)
        || state.log.template.earned_statuses().any(|earned| earned == status)
    {
        return Err(Error::new(format!("it cannot be closed as {status}"))
            .hint(format!("Choose from {}.", CLOSED_STATUSES.join(", "))));
    }
    if state.closed.is_some() {
        return Err(Error::refused(format!("it is {} already", state.status()))
            .hint("`git discuss reopen` takes it up again."));
    }
    Ok(entry.with_event(Event::Closed { status: status.to_owned(), by: None }))
}
