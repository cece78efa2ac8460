//! The page of commands and keys, and the welcome in a repository with no discussion.

use super::request::commands;
use super::style::{ACCENT, BOLD, PLAIN};
use super::wrap::{Block, Styled};
use crate::text::columns;

/// Where the descriptions start. A longer usage has a row to itself.
const COLUMN: usize = 34;

const TEXT: [(&str, &str); 2] =
    [("TEXT", "Comment, also during a turn"), ("@name TEXT", "Ask that participant")];

const KEYS: [(&str, &str); 13] = [
    ("Enter", "Send"),
    ("Alt+Enter, Ctrl+J", "Start a new line"),
    ("Tab", "Complete; on an empty line, the next step"),
    ("Ctrl+R", "Bring back an earlier line"),
    ("Up, Down, PgUp, PgDn", "Scroll"),
    ("Home, End", "On an empty line: proposal, latest entry"),
    ("Ctrl+N, Ctrl+P", "Next and previous discussion"),
    ("Ctrl+O", "Find a discussion"),
    ("F1, F2, F3", "/help, /status, /concerns"),
    ("f, w, a, c, r, t", "In /concerns: fixed, wrong, accept, answer, revise, turn"),
    ("Esc", "Stop the calls under way"),
    ("Ctrl+C", "Stop them, else clear the line, else leave"),
    ("Ctrl+L", "Paint the screen again"),
];

pub fn page(width: usize) -> Vec<Block> {
    let typed: Vec<_> = TEXT.into_iter().chain(commands().map(|(_, usage, about)| (usage, about))).collect();
    let row = |(label, about): &(&str, &str)| {
        if width < 2 * COLUMN {
            Styled::new(ACCENT, label).with(PLAIN, format!("\n  {about}")).into()
        } else if columns(label) >= COLUMN {
            Styled::new(ACCENT, label).with(PLAIN, format!("\n{:COLUMN$}{about}", "")).into()
        } else {
            Block::labelled(ACCENT, &format!("{label:COLUMN$}"), Styled::new(PLAIN, about))
        }
    };
    typed.iter().map(row).chain([Block::default()]).chain(KEYS.iter().map(row)).collect()
}

pub fn welcome() -> Styled {
    Styled::new(BOLD, "No discussion yet")
        .with(PLAIN, "\n\nStart one from a markdown file, or from a question:\n\n")
        .with(ACCENT, "  /open docs/proposal.md\n  /open Should we cache API responses?")
}
