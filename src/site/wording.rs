//! The rules' words, for a reader who has not met them.

use crate::document::Event;
use crate::rules::{Standing, State};

const PLAINLY: [(&str, &str); 12] = [
    (" READY (", " approve ("),
    (". READY from", ". Approval from"),
    ("READY from", "approval from"),
    ("CHANGES from", "A request for changes from"),
    ("REJECT from", "A rejection from"),
    (" is stale", " was for an earlier text"),
    ("READY: ", "In favour: "),
    ("CHANGES: ", "For changes: "),
    ("REJECT: ", "Against: "),
    ("READY", "approved"),
    ("CHANGES", "asked for changes"),
    ("REJECT", "rejected it"),
];

pub fn plainly(text: &str) -> String {
    PLAINLY.iter().fold(text.to_owned(), |text, (ours, theirs)| text.replace(ours, theirs))
}

/// Why a vote does not count.
pub fn lapse(state: &State<'_>, standing: &Standing<'_>) -> Option<&'static str> {
    match state.overruling(standing.entry.author.voter()).filter(|_| standing.overruled) {
        Some(by) if matches!(by.event, Some(Event::Resolved { .. })) => Some("settled"),
        Some(_) => Some("overruled"),
        None => (!standing.counts()).then_some("outdated"),
    }
}
