//! What a typed line asks for.

use crate::error::{Error, Result};
use crate::rules::mentions::candidates;
use crate::text::{closest, one_line};
use crate::turn::decide::Action;
use crate::turn::slash::{Command, USAGE};
use crate::turn::{Report, Workspace};

/// The commands that only the interface has, in the form of [`USAGE`].
const OWN: [(&str, &str); 3] =
    [("/status", "Show all votes and concerns"), ("/help", "Show this page"), ("/quit", "Leave")];

pub enum Request {
    Work(Work),
    Status,
    Help,
    Quit,
}

/// A request that changes a discussion.
#[derive(Debug, Clone)]
pub enum Work {
    Comment(String),
    Command(Command),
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
        let work = |command: Result<Command>| command.map(|command| Self::Work(Work::Command(command)));
        if candidates(line).next().is_some_and(|(at, _)| at == 0)
            && let Some(turn) = Command::parse(&format!("/turn {line}"))
        {
            return work(turn);
        }
        if !line.starts_with('/') {
            return Ok(Self::Work(Work::Comment(line.strip_prefix(' ').unwrap_or(line).to_owned())));
        }
        match line.split_whitespace().next().unwrap_or_default().to_lowercase().as_str() {
            "/status" => Ok(Self::Status),
            "/help" => Ok(Self::Help),
            "/quit" => Ok(Self::Quit),
            word => work(Command::parse(line).unwrap_or_else(|| Err(unknown(word)))),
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

impl Work {
    /// Whether it calls participants, or must not come between their replies. These run one at a time.
    pub fn takes_the_floor(&self) -> bool {
        match self {
            Self::Comment(_) => false,
            Self::Command(Command::Act(action, _)) => {
                !matches!(action, Action::Comment(_) | Action::Resolve(_) | Action::Overrule(_))
            }
            Self::Command(_) => true,
        }
    }

    pub fn is_open(&self) -> bool {
        matches!(self, Self::Command(Command::Open { .. }))
    }

    pub fn run(&self, workspace: &Workspace, path: &str) -> Result<Report> {
        match self {
            Self::Comment(text) => workspace.act(path, &Action::Comment(None), text),
            Self::Command(command) => command.run(workspace, path),
        }
    }
}
