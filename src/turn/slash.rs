//! Commands such as `/vote ready`, as typed in a pull request's comment or in the terminal interface.

use super::decide::Action;
use super::start::{Setup, Subject};
use super::{DebateOptions, Report, TurnOptions, Workspace};
use crate::document::Vote;
use crate::error::{Error, Result};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Command {
    /// A file or a question, and the roster.
    Open {
        subject: String,
        names: Vec<String>,
    },
    Discuss {
        rounds: Option<u32>,
        question: Option<String>,
    },
    Next,
    Stop,
    Consensus,
    Turn {
        names: Vec<String>,
        message: Option<String>,
    },
    Vote {
        vote: Vote,
        text: String,
    },
    Revise,
    Run,
    Advance,
    Resolve {
        id: String,
        reason: String,
    },
    Overrule {
        name: String,
        reason: String,
    },
}

/// Each command as it is typed, and what it does.
pub const USAGE: [(&str, &str); 12] = [
    ("/open FILE|QUESTION [@name…]", "Start a discussion and take its first turn"),
    ("/turn [@name…] [TEXT]", "Take a turn, after your comment"),
    ("/run", "Take turns until a person is needed"),
    ("/discuss [ROUNDS] [QUESTION]", "Start a debate"),
    ("/next", "Run the debate's next round"),
    ("/stop", "End the debate"),
    ("/consensus", "Sum up agreements and disagreements"),
    ("/vote ready|changes|reject [TEXT]", "Vote"),
    ("/revise", "Have the editor meet the open concerns"),
    ("/resolve ID [REASON]", "Close a concern"),
    ("/overrule @name REASON", "Set a voter aside"),
    ("/advance", "Leave a phase that has no vote"),
];

impl Command {
    /// None where the text does not start with one of our commands.
    pub fn parse(text: &str) -> Option<Result<Self>> {
        let (verb, rest) =
            first_word(text.trim().strip_prefix('/').filter(|rest| !rest.starts_with(char::is_whitespace))?);
        let verb = verb.to_lowercase();
        let (usage, _) = USAGE.iter().find(|(usage, _)| first_word(&usage[1..]).0 == verb)?;
        let (word, after_word) = first_word(rest);
        let optional = |text: &str| Some(text.to_owned()).filter(|text| !text.is_empty());
        let reason = after_word.strip_prefix("-m ").unwrap_or(after_word).to_owned();
        let command = match verb.as_str() {
            "open" => {
                let (names, subject): (Vec<&str>, Vec<&str>) =
                    rest.split(' ').partition(|word| word.starts_with('@'));
                optional(subject.join(" ").trim()).map(|subject| Self::Open {
                    subject,
                    names: names.into_iter().map(str::to_owned).collect(),
                })
            }
            "turn" => {
                let (mut names, mut message) = (Vec::new(), rest);
                while let (name, more) = first_word(message)
                    && name.starts_with('@')
                {
                    names.push(name.trim_end_matches([',', ':']).to_owned());
                    message = more;
                }
                // The names stay in the comment, so that it is a question to them alone.
                Some(Self::Turn { names, message: optional(message).map(|_| rest.to_owned()) })
            }
            "discuss" => Some(match word.parse() {
                Ok(rounds) => Self::Discuss { rounds: Some(rounds), question: optional(after_word) },
                Err(_) => Self::Discuss { rounds: None, question: optional(rest) },
            }),
            "vote" => word
                .trim_end_matches([',', ':', '.', '!'])
                .parse()
                .ok()
                .map(|vote| Self::Vote { vote, text: after_word.to_owned() }),
            "resolve" => optional(word).map(|id| Self::Resolve { id, reason }),
            "overrule" => {
                optional(word).filter(|_| !reason.is_empty()).map(|name| Self::Overrule { name, reason })
            }
            "next" => Some(Self::Next),
            "stop" => Some(Self::Stop),
            "consensus" => Some(Self::Consensus),
            "revise" => Some(Self::Revise),
            "run" => Some(Self::Run),
            _ => Some(Self::Advance),
        };
        Some(
            command.ok_or_else(|| {
                Error::new(format!("/{verb} is not complete")).hint(format!("Write: {usage}"))
            }),
        )
    }

    /// Does what the CLI's command of the same name does. `/open` ignores `path`.
    pub fn run(&self, workspace: &Workspace, path: &str) -> Result<Report> {
        match self.clone() {
            Self::Open { subject, names } => workspace
                .open(&workspace.subject(&subject, Subject::Question)?, &Setup { names, ..Setup::default() }),
            Self::Discuss { rounds, question } => {
                workspace.debate(path, &DebateOptions { rounds, question, names: Vec::new() })
            }
            Self::Next => workspace.next_round(path),
            Self::Stop => workspace.stop_debate(path),
            Self::Consensus => workspace.summarise(path).map(|(_, report)| report),
            Self::Turn { names, message } => {
                workspace.turn(path, &TurnOptions { names, message, is_rebuttal: false })
            }
            Self::Vote { vote, text } => workspace.act(path, &Action::Comment(Some(vote)), &text),
            Self::Revise => workspace.revise(path),
            Self::Run => workspace.run(path, false),
            Self::Advance => workspace.act(path, &Action::Advance, ""),
            Self::Resolve { id, reason } => workspace.act(path, &Action::Resolve(id), &reason),
            Self::Overrule { name, reason } => workspace.act(path, &Action::Overrule(name), &reason),
        }
    }
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim()))
}
