//! Commands such as `/vote ready`, as typed in a pull request's comment or in the terminal interface.

use super::decide::Action;
use super::{DebateOptions, Report, Setup, Subject, TurnOptions, Workspace};
use crate::error::{Error, Result};
use crate::rules::next::Step;
use crate::rules::template::CLOSED_STATUSES;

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
    Revise,
    Run,
    /// A vote or a person's decision, with its text.
    Act(Action, String),
}

/// Each command as it is typed, and what it does.
pub const USAGE: [(&str, &str); 15] = [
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
    ("/reaffirm REASON", "Call the last edit editorial"),
    ("/advance", "Leave a phase that has no vote"),
    ("/close [STATUS] [REASON]", "End it: rejected, withdrawn, superseded"),
    ("/reopen [REASON]", "Take a settled discussion up again"),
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
        let act = |action: Action, text: &str| {
            Self::Act(action, text.strip_prefix("-m ").unwrap_or(text).to_owned())
        };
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
                .map(|vote| act(Action::Comment(Some(vote)), after_word)),
            "resolve" => optional(word).map(|id| act(Action::Resolve(id), after_word)),
            "overrule" => optional(after_word).map(|reason| act(Action::Overrule(word.to_owned()), &reason)),
            "reaffirm" => optional(rest).map(|reason| act(Action::Reaffirm, &reason)),
            "close" => {
                let (status, reason) = first_word(if word == "--as" { after_word } else { rest });
                match CLOSED_STATUSES.iter().find(|known| known.eq_ignore_ascii_case(status)) {
                    Some(status) => Some(act(Action::Close((*status).to_owned()), reason)),
                    None => (word != "--as").then(|| act(Action::Close(CLOSED_STATUSES[0].to_owned()), rest)),
                }
            }
            "reopen" => Some(act(Action::Reopen, rest)),
            "next" => Some(Self::Next),
            "stop" => Some(Self::Stop),
            "consensus" => Some(Self::Consensus),
            "revise" => Some(Self::Revise),
            "run" => Some(Self::Run),
            _ => Some(act(Action::Advance, rest)),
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
            Self::Act(action, text) => workspace.act(path, &action, &text),
            Self::Revise => workspace.revise(path),
            Self::Run => workspace.run(path, false),
        }
    }
}

/// The slash command that does what this command of the CLI does.
fn slash_for(command: &str) -> Option<&'static str> {
    let command = if command == "debate" { "discuss" } else { command };
    USAGE.iter().map(|(usage, _)| first_word(usage).0).find(|name| name[1..] == *command)
}

/// "`git discuss next` goes on" becomes "/next goes on". A command with arguments stays as it is.
pub fn in_slash_words(message: &str) -> String {
    let message = message.replace("with -m REASON", "with a reason");
    let mut pieces = message.split("`git discuss ");
    let mut reworded = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match piece.split_once('`').and_then(|(command, rest)| Some((slash_for(command)?, rest))) {
            Some((slash, rest)) => reworded.extend([slash, rest]),
            None => reworded.extend(["`git discuss ", piece]),
        }
    }
    reworded
}

/// The step as a slash command, up to where the user's own text goes.
pub fn typed(step: &Step) -> Option<String> {
    let words = step.arguments.iter().map(String::as_str).chain(step.text.map(|_| ""));
    Some([slash_for(step.command)?].into_iter().chain(words).collect::<Vec<_>>().join(" "))
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim()))
}
