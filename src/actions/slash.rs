//! Commands such as `/vote ready`, as typed in a pull request's comment or in the terminal interface.

use super::act::Action;
use super::calls::TurnOptions;
use super::command::Command;
use super::debate::DebateOptions;
use super::plan::Setup;
use super::subject::Topic;
use crate::error::{Error, Result};
use crate::rules::next::Step;
use crate::rules::template::CLOSED_STATUSES;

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

/// None where the text does not start with one of our commands.
pub fn parse(text: &str) -> Option<Result<Command>> {
    let (verb, rest) =
        first_word(text.trim().strip_prefix('/').filter(|rest| !rest.starts_with(char::is_whitespace))?);
    let verb = verb.to_lowercase();
    let (usage, _) = USAGE.iter().find(|(usage, _)| first_word(&usage[1..]).0 == verb)?;
    let (word, after_word) = first_word(rest);
    let optional = |text: &str| Some(text.to_owned()).filter(|text| !text.is_empty());
    let act = |action: Action, text: &str| {
        Command::Act(action, text.strip_prefix("-m ").unwrap_or(text).to_owned())
    };
    let command = match verb.as_str() {
        "open" => {
            let (names, subject): (Vec<&str>, Vec<&str>) =
                rest.split(' ').partition(|word| word.starts_with('@'));
            optional(subject.join(" ").trim()).map(|subject| Command::Open {
                topic: Topic::Text(subject),
                setup: Setup { names: names.into_iter().map(str::to_owned).collect(), ..Setup::default() },
            })
        }
        "turn" => {
            let mut names = Vec::new();
            let mut message = rest;
            while let (name, more) = first_word(message)
                && name.starts_with('@')
            {
                names.push(name.trim_end_matches([',', ':']).to_owned());
                message = more;
            }
            // The names stay in the comment, so that it is a question to them alone.
            Some(Command::Turn(TurnOptions {
                names,
                message: optional(message).map(|_| rest.to_owned()),
                is_rebuttal: false,
            }))
        }
        "discuss" => {
            let rounds = word.parse().ok();
            let question = optional(if rounds.is_some() { after_word } else { rest });
            Some(Command::Debate(DebateOptions { rounds, question, setup: Setup::default() }))
        }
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
        "next" => Some(Command::Next),
        "stop" => Some(Command::Stop),
        "consensus" => Some(Command::Consensus),
        "revise" => Some(Command::Revise),
        "run" => Some(Command::Run { may_revise: false }),
        _ => Some(act(Action::Advance, rest)),
    };
    Some(
        command.ok_or_else(|| Error::new(format!("/{verb} is not complete")).hint(format!("Write: {usage}"))),
    )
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
