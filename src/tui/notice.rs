//! What the interface says about a command, with the library's hints turned into its own commands.

use std::time::Duration;

use super::request::commands;
use super::style::{BAD, DIM, PLAIN};
use super::wrap::Styled;
use crate::cli::render::spend;
use crate::error::Error;
use crate::providers::mask_keys;
use crate::turn::Report;

/// A failing hook may print far more than anyone reads here.
const MAX_BYTES: usize = 8000;

/// The slash command that does what this command of the CLI does.
fn slash_for(command: &str) -> Option<&'static str> {
    let command = if command == "debate" { "discuss" } else { command };
    commands().map(|(name, ..)| name).find(|name| name[1..] == *command)
}

/// "`git discuss next` goes on" becomes "/next goes on". A command with flags stays as it is.
fn in_own_commands(text: &str) -> String {
    let mut pieces = text.split("`git discuss ");
    let mut own = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match piece.split_once('`').and_then(|(command, rest)| Some((slash_for(command)?, rest))) {
            Some((slash, rest)) => own.extend([slash, rest]),
            None => own.extend(["`git discuss ", piece]),
        }
    }
    own
}

/// `git discuss vote FILE ready` becomes `/vote ready`. One that the interface lacks stays as it is.
pub fn next_command(command_line: &str) -> String {
    let words = shell_words::split(command_line).unwrap_or_default();
    let Some(slash) = words.get(2).and_then(|command| slash_for(command)) else {
        return command_line.to_owned();
    };
    let arguments = words.iter().skip(4).map(String::as_str).filter(|word| *word != "-m");
    [slash].into_iter().chain(arguments).collect::<Vec<_>>().join(" ")
}

fn tidy(text: &str) -> String {
    let text = in_own_commands(&mask_keys(text));
    text[..text.floor_char_boundary(MAX_BYTES)].to_owned()
}

pub fn of_error(error: &Error) -> Styled {
    let hint = error.hint.as_ref().map(|hint| format!("\n{}", tidy(hint))).unwrap_or_default();
    let cause = if error.interrupted {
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
    let used = report.usage;
    let spent = (used.input_tokens > 0).then(|| {
        let spent = spend(used.input_tokens, used.cached_tokens, used.output_tokens, used.cost);
        Styled::new(DIM, format!("{:.1} s, {spent}", took.as_secs_f64()))
    });
    failures.map(|failure| Styled::new(BAD, tidy(&failure))).chain(notes).chain(spent).collect()
}
