//! A question for the person at the terminal.

use std::io::IsTerminal;

use crate::text::one_line;

pub fn can_ask() -> bool {
    std::io::stdin().is_terminal() && std::io::stderr().is_terminal()
}

/// Anything but yes is no.
pub fn confirm(question: &str) -> bool {
    eprint!("{} [y/N] ", one_line(question, 300));
    let mut answer = String::new();
    std::io::stdin().read_line(&mut answer).is_ok()
        && ["y", "yes"].contains(&answer.trim().to_lowercase().as_str())
}
