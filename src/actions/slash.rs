//! Commands such as `/vote ready`, as typed in a pull request's comment or in the terminal interface.

use super::act::Action;
use super::calls::TurnOptions;
use super::command::Command;
use super::comment::Comment;
use super::debate::DebateOptions;
use super::plan::Setup;
use super::revise::ReviseOptions;
use super::subject::Topic;
use crate::document::{SUPERSEDED, Settlement};
use crate::error::{Error, Result};
use crate::repo::is_markdown;
use crate::rules::next::Step;
use crate::rules::template::CLOSED_STATUSES;
use crate::text::is_short_id;

/// Each command as it is typed, and what it does.
pub const USAGE: [(&str, &str); 16] = [
    ("/open FILE|QUESTION [@name…]", "Start one; takes --reviewer, --supersedes"),
    ("/turn [@name…] [TEXT]", "Take a turn, after your comment"),
    ("/run", "Take turns until a person is needed"),
    ("/discuss [ROUNDS] [QUESTION]", "Start a debate"),
    ("/next", "Run the debate's next round"),
    ("/stop", "End the debate"),
    ("/consensus", "Sum up agreements and disagreements"),
    ("/vote ready|changes|reject [TEXT]", "Vote"),
    ("/comment [--on ID] [--line N] [--quote \"WORDS\"] [--concern] TEXT", "Answer a concern, or raise one"),
    ("/revise [ID…] [GUIDANCE]", "Have the editor meet the open concerns"),
    ("/resolve ID… [--as wrong|accepted] [REASON]", "Settle concerns"),
    ("/overrule @name REASON", "Set a voter aside"),
    ("/reaffirm REASON", "Call the last edit editorial"),
    ("/advance", "Leave a phase that has no vote"),
    ("/close [STATUS] [--by FILE] [REASON]", "End it: rejected, withdrawn, superseded"),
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
    let act = |action: Action, text: &str| Command::Act(action, without_flag(text).to_owned());
    let command = match verb.as_str() {
        "open" => open(rest),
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
            .map(|vote| act(Action::Comment(Comment::voting(vote)), after_word)),
        "comment" => comment(rest).map(|(comment, text)| act(Action::Comment(comment), text)),
        "resolve" => resolve(rest).map(|(action, reason)| act(action, reason)),
        "overrule" => optional(after_word).map(|reason| act(Action::Overrule(word.to_owned()), &reason)),
        "reaffirm" => optional(rest).map(|reason| act(Action::Reaffirm, &reason)),
        "close" => close(rest).map(|(action, reason)| act(action, reason)),
        "reopen" => Some(act(Action::Reopen, rest)),
        "next" => Some(Command::Next),
        "stop" => Some(Command::Stop),
        "consensus" => Some(Command::Consensus),
        "revise" => {
            let (ids, guidance) = leading_ids(rest);
            let guidance = optional(without_flag(guidance));
            Some(Command::Revise(ReviseOptions { ids, guidance, is_preview: false }))
        }
        "run" => Some(Command::Run { may_revise: false }),
        _ => Some(act(Action::Advance, rest)),
    };
    Some(
        command.ok_or_else(|| Error::new(format!("/{verb} is not complete")).hint(format!("Write: {usage}"))),
    )
}

/// The CLI's `-m` may stand before a text.
fn without_flag(text: &str) -> &str {
    match first_word(text) {
        ("-m", rest) => rest,
        _ => text,
    }
}

fn open(text: &str) -> Option<Command> {
    let mut setup = Setup::default();
    let mut subject = Vec::new();
    let mut words = text.split(' ');
    while let Some(word) = words.next() {
        match word {
            "--supersedes" => setup.related.supersedes.push(words.find(|file| !file.is_empty())?.to_owned()),
            "--reviewer" => setup.reviewers.push(words.find(|word| !word.is_empty())?.to_owned()),
            name if name.starts_with('@') => setup.names.push(name.to_owned()),
            word => subject.push(word),
        }
    }
    let subject = subject.join(" ").trim().to_owned();
    (!subject.is_empty()).then_some(Command::Open { topic: Topic::Text(subject), setup })
}

fn close(text: &str) -> Option<(Action, &str)> {
    let flagged = text.strip_prefix("--as").filter(|_| first_word(text).0 == "--as");
    let (word, after_word) = first_word(flagged.unwrap_or(text).trim_start());
    let status = CLOSED_STATUSES.into_iter().find(|known| known.eq_ignore_ascii_case(word));
    let rest = if status.is_some() { after_word } else { text };
    let (flag, after_flag) = first_word(rest);
    let (file, reason) = first_word(after_flag);
    // "/close superseded by docs/new.md" means the same.
    match status {
        None if flagged.is_some() => None,
        Some(SUPERSEDED) if flag == "by" && is_markdown(file) => {
            Some((Action::Supersede(file.to_owned()), reason))
        }
        _ if flag == "--by" => (!file.is_empty() && status.is_none_or(|status| status == SUPERSEDED))
            .then(|| (Action::Supersede(file.to_owned()), reason)),
        _ => Some((Action::Close(status.unwrap_or(CLOSED_STATUSES[0]).to_owned()), rest)),
    }
}

fn comment(mut text: &str) -> Option<(Comment, &str)> {
    let mut comment = Comment::default();
    loop {
        let (flag, rest) = first_word(text);
        let (value, after_value) = first_word(rest);
        (comment, text) = match flag {
            "--on" => (Comment { on: Some(value.to_owned()), ..comment }, after_value),
            "--line" => (Comment { line: Some(value.parse().ok()?), ..comment }, after_value),
            "--concern" => (Comment { is_concern: true, ..comment }, rest),
            "--quote" => {
                let (quote, rest) = rest.strip_prefix('"')?.split_once('"')?;
                (Comment { quote: Some(quote.to_owned()), ..comment }, rest.trim_start())
            }
            _ => return (!text.is_empty()).then_some((comment, text)),
        };
    }
}

fn resolve(text: &str) -> Option<(Action, &str)> {
    let (first, rest) = first_word(text);
    let (more, rest) = leading_ids(rest);
    let ids = [vec![first.to_owned()], more].concat();
    let (settlement, reason) = match first_word(rest) {
        ("--as", rest) => (first_word(rest).0.parse().ok()?, first_word(rest).1),
        _ => (Settlement::Fixed, rest),
    };
    (!first.is_empty()).then_some((Action::Resolve(ids, settlement), reason))
}

/// The concerns' ids that start a text, and the rest. An id can spell a word, such as "cached", so
/// one without a digit counts only where a flag or nothing follows the ids.
fn leading_ids(text: &str) -> (Vec<String>, &str) {
    let take = |is_id: fn(&str) -> bool| {
        let (mut ids, mut rest) = (Vec::new(), text);
        while let (word, more) = first_word(rest)
            && is_id(word.trim_end_matches(','))
        {
            ids.push(word.trim_end_matches(',').to_owned());
            rest = more;
        }
        (ids, rest)
    };
    match take(is_short_id) {
        (ids, rest) if matches!(first_word(rest).0, "" | "-m" | "--as") => (ids, rest),
        _ => take(|word| is_short_id(word) && word.contains(|c: char| c.is_ascii_digit())),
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
