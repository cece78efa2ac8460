//! The few styles in use. They name the terminal's own colours, so they suit light and dark alike.

use ratatui::style::{Color, Modifier, Style};

use crate::document::Vote;

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = PLAIN.add_modifier(Modifier::BOLD);
pub const DIM: Style = PLAIN.add_modifier(Modifier::DIM);
pub const SELECTED: Style = PLAIN.add_modifier(Modifier::REVERSED);
pub const GOOD: Style = PLAIN.fg(Color::Green);
pub const WARNING: Style = PLAIN.fg(Color::Yellow);
pub const BAD: Style = PLAIN.fg(Color::Red);
pub const ACCENT: Style = PLAIN.fg(Color::Cyan);

pub fn of_vote(vote: Vote) -> Style {
    match vote {
        Vote::Ready => GOOD,
        Vote::Changes => WARNING,
        Vote::Reject => BAD,
    }
}
