//! What the interface says about a command, with the library's hints turned into its own commands.

use std::time::Duration;

use super::style::{BAD, DIM, PLAIN};
use super::wrap::Styled;
use crate::actions::Report;
use crate::actions::slash::in_slash_words;
use crate::error::Error;
use crate::providers::mask_keys;

/// A failing hook may print far more than anyone reads here.
const MAX_BYTES: usize = 8000;

fn tidy(text: &str) -> String {
    let text = in_slash_words(&mask_keys(text));
    text[..text.floor_char_boundary(MAX_BYTES)].to_owned()
}

pub fn of_error(error: &Error) -> Styled {
    let hint = error.hint.as_ref().map(|hint| format!("\n{}", tidy(hint))).unwrap_or_default();
    let cause = if error.is_interrupted() {
        Styled::new(PLAIN, "Stopped.")
    } else {
        Styled::new(BAD, format!("error: {}", tidy(&error.message)))
    };
    cause.with(PLAIN, hint)
}

/// What the thread and the votes do not show.
pub fn of_report(report: &Report, took: Duration) -> Vec<Styled> {
    let failures =
        report.failures.iter().map(|failure| format!("@{} failed: {}", failure.participant, failure.error));
    let notes = report.notes.iter().map(|note| Styled::new(PLAIN, tidy(note)));
    let spent = report.cost(took).map(|cost| Styled::new(DIM, cost));
    failures.map(|failure| Styled::new(BAD, tidy(&failure))).chain(notes).chain(spent).collect()
}
