//! What a typed line asks for.

use crate::actions::slash::{self, USAGE};
use crate::actions::{Action, Command};
use crate::error::{Error, Result};
use crate::rules::mentions::candidates;
use crate::text::{closest, one_line};

/// The commands that only the interface has, in the form of [`USAGE`].
const OWN: [(&str, &str); 4] = [
    ("/concerns [ID]", "Step through the open concerns"),
    ("/status", "Show all votes and concerns"),
    ("/help", "Show this page"),
    ("/quit", "Leave"),
];

pub enum Request {
    Command(Command),
    /// With the id of the one to start at, or its first characters; empty for the worst.
    Concerns(String),
    Status,
    Help,
    Quit,
}

/// Each command's name with its slash, its usage, and what it does.
pub fn commands() -> impl Iterator<Item = (&'static str, &'static str, &'static str)> {
    USAGE
        .into_iter()
        .chain(OWN)
        .map(|(usage, about)| (usage.split(' ').next().unwrap_or(usage), usage, about))
}

impl Request {
    /// A line that starts with a space is always a comment.
    pub fn parse(line: &str) -> Result<Self> {
        if candidates(line).next().is_some_and(|(at, _)| at == 0)
            && let Some(turn) = slash::parse(&format!("/turn {line}"))
        {
            return turn.map(Self::Command);
        }
        if !line.starts_with('/') {
            let text = line.strip_prefix(' ').unwrap_or(line).to_owned();
            return Ok(Self::Command(Command::say(text)));
        }
        match line.split_whitespace().next().unwrap_or_default().to_lowercase().as_str() {
            "/concerns" => {
                Ok(Self::Concerns(line.split_whitespace().nth(1).unwrap_or_default().to_lowercase()))
            }
            "/status" => Ok(Self::Status),
            "/help" => Ok(Self::Help),
            "/quit" => Ok(Self::Quit),
            word => slash::parse(line).unwrap_or_else(|| Err(unknown(word))).map(Self::Command),
        }
    }
}

fn unknown(word: &str) -> Error {
    let guess =
        if word == "/debate" { Some("/discuss") } else { closest(word, commands().map(|(name, ..)| name)) };
    Error::new(format!("there is no command {}", one_line(word, 40))).hint(match guess {
        Some(near) => format!("Did you mean {near}?"),
        None => "/help lists them. A line that starts with a space is a comment.".to_owned(),
    })
}

/// Whether it calls participants, or must not come between their replies. These run one at a time.
pub fn runs_alone(command: &Command) -> bool {
    !matches!(command, Command::Act(Action::Comment(_) | Action::Resolve(..) | Action::Overrule(_), _))
}
