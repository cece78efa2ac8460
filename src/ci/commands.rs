//! Reading a comment as a command, and who may give which.

use crate::actions::{Action, Command, slash};
use crate::error::{Error, Result};
use crate::repo::is_markdown;
use crate::text::markdown::{Voice, voices};
use crate::text::{lines, one_line, strip_prefix_any_case};

/// May stand before any command. GitLab takes `/close` and `/reopen` for its own.
const PREFIX: &str = "/git-discuss";

#[derive(Debug, Clone)]
pub enum Asked {
    /// With the end of a path, where it is for one discussion only.
    Command(Box<Command>, Option<String>),
    Help,
    Refused(Error),
    /// A command below the first line, which may be an example. The comment is a remark.
    Misplaced(Error),
}

/// None for a plain remark. `concern` is the one under which it stands.
pub fn read(body: &str, concern: Option<&str>) -> Option<Asked> {
    let body = body.trim();
    at_start(body, concern).or_else(|| {
        let commands = lines(body).filter(|line| at_start(line.text.trim_end(), None).is_some());
        let starts: Vec<usize> = commands.map(|line| line.start + 1).collect();
        let (at, _) = starts.iter().zip(voices(body, &starts)).find(|(_, voice)| *voice == Voice::Own)?;
        let verb = body[at - 1..].split_whitespace().next().unwrap_or_default();
        let error = Error::new(format!(
            "`{}` does not start the comment, so that is only a remark",
            one_line(verb, 20)
        ));
        Some(Asked::Misplaced(error.hint("Post the command as a comment of its own.")))
    })
}

fn at_start(body: &str, concern: Option<&str>) -> Option<Asked> {
    let prefixed =
        strip_prefix_any_case(body, PREFIX).filter(|rest| !rest.starts_with(|c: char| !c.is_whitespace()));
    let words = prefixed
        .map_or_else(|| body.strip_prefix('/'), |rest| Some(rest.trim_start().trim_start_matches('/')))?;
    let (verb, rest) = split_word(words);
    let (file, rest) = match split_word(rest) {
        (file, rest) if is_markdown(file) => (Some(file.to_owned()), rest),
        _ => (None, rest),
    };
    let verb = verb.to_lowercase();
    let named = concern.filter(|_| verb == "resolve").unwrap_or_default();
    let text = if named.is_empty() { format!("/{verb} {rest}") } else { format!("/{verb} {named} {rest}") };
    Some(match slash::parse(&text).filter(|_| !verb.is_empty()) {
        Some(Ok(mut command)) => {
            if let Command::Revise(options) = &mut command
                && options.ids.is_empty()
            {
                options.ids.extend(concern.map(str::to_owned));
            }
            Asked::Command(Box::new(command), file)
        }
        Some(Err(error)) => Asked::Refused(error),
        None if verb == "help" || prefixed.is_some() => Asked::Help,
        // Any other word may be a path, or another tool's command.
        None => {
            let meant = match &*verb {
                "approve" | "lgtm" | "ready" | "accept" => "/vote ready",
                "reject" => "/vote reject",
                "review" => "/run",
                _ => return None,
            };
            Asked::Refused(
                Error::new(format!("there is no command /{verb}"))
                    .hint(format!("Write `{meant}`, or `/help`.")),
            )
        }
    })
}

fn split_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

/// `by_proposer` tells that it is from someone who may not set others' objections aside.
pub fn allow(asked: Asked, is_edited: bool, by_proposer: bool) -> Asked {
    match &asked {
        Asked::Command(command, _) => {
            check(command, is_edited, by_proposer).map_or_else(Asked::Refused, |()| asked)
        }
        _ => asked,
    }
}

fn check(command: &Command, is_edited: bool, by_proposer: bool) -> Result<()> {
    match command {
        _ if is_edited => {
            Err(Error::new("the comment was edited, which others can do too").hint("Post it anew."))
        }
        Command::Open { .. } | Command::Draft { .. } => {
            Err(Error::new("a comment cannot start a discussion").hint("Commit one to the branch."))
        }
        Command::Act(Action::Overrule(_), _) if by_proposer => Err(not_the_author("overrule a voter")),
        Command::Act(Action::Reaffirm, _) if by_proposer => Err(not_the_author("call an edit editorial")),
        Command::Act(Action::Close(_) | Action::Supersede(_), _) if by_proposer => {
            Err(not_the_author("end a discussion without a vote"))
        }
        // Without a reason, only one's own concern can be resolved.
        Command::Act(Action::Resolve(..), reason) if by_proposer && !reason.is_empty() => {
            Err(not_the_author("resolve another's concern"))
        }
        _ => Ok(()),
    }
}

pub fn not_the_author(what: &str) -> Error {
    Error::new(format!("the pull request's author cannot {what}")).hint("Ask another writer to.")
}

/// The answer to `/help`, as markdown.
pub fn help() -> String {
    let offered = slash::USAGE.iter().filter(|(usage, _)| !usage.starts_with("/open"));
    let list: String = offered.map(|(usage, what)| format!("- `{usage}`: {what}\n")).collect();
    format!(
        "Reply under a concern to answer it, mention a reviewer to ask it something, or start a comment with:\n\n\
        {list}\nA file may follow the first word. `{PREFIX} close` is `/close`, and so for each, \
        where the forge has such a command itself."
    )
}
