//! Wrong guesses at the command line, and what does the job.

use clap::error::{ContextKind, ContextValue, ErrorKind};

use crate::error::Error;
use crate::repo::is_markdown;
use crate::text::one_line;

/// Words that are no command, and what to type. None is an alias: most would vote or pay on a guess.
const INSTEAD: &[(&[&str], &str)] = &[
    (&["approve", "accept", "ready", "lgtm", "decide"], "`git discuss vote ready` approves a proposal."),
    (&["reject", "veto"], "`git discuss vote reject` blocks a proposal, and `git discuss close` ends it."),
    (&["reply", "answer", "dispute", "respond"], "`git discuss comment --on ID -m TEXT` answers a concern."),
    (
        &["ask"],
        "`git discuss turn @NAME -m TEXT` asks a participant, and `git discuss open QUESTION` a new panel.",
    ),
    (
        &["start", "create", "propose", "add"],
        "`git discuss open FILE` starts a discussion, and has it reviewed.",
    ),
    (&["continue", "resume", "retry", "rerun"], "`git discuss turn` asks the panel again."),
    (
        &["fix", "apply", "edit"],
        "`git discuss revise` has the editor meet the concerns. Or edit the file, then `git discuss turn`.",
    ),
    (&["dismiss", "settle", "ignore"], "`git discuss resolve ID --as wrong -m REASON` settles a concern."),
    (&["supersede", "replace"], "`git discuss open NEW --supersedes OLD` replaces a decision."),
    (&["withdraw", "abort", "cancel"], "`git discuss close --as withdrawn` ends a discussion."),
    (&["concerns", "votes"], "`git discuss status` shows the votes and the open concerns."),
    (&["ls"], "`git discuss list` lists the discussions."),
    (&["blame", "explain"], "`git discuss why PATH` shows the decisions behind a file."),
    (&["push", "pull", "fetch"], "`git discuss sync` fetches, merges and pushes."),
    (&["config", "setup", "login", "models"], "`git discuss doctor` shows the models, and what is missing."),
    (&["version"], "`git discuss --version` prints it."),
];

/// What to say of a first word that is no command, where we know what it means.
pub fn command(word: &str) -> Option<Error> {
    let known = INSTEAD.iter().find(|(words, _)| words.contains(&word)).map(|(_, hint)| (*hint).to_owned());
    let is_subject = !word.starts_with('-') && (is_markdown(word) || word.contains(' '));
    let word = one_line(word, 200);
    let hint = known.or_else(|| {
        is_subject.then(|| format!("`git discuss open {}` has it reviewed.", shell_words::quote(&word)))
    })?;
    Some(Error::new(format!("`{word}` is not a command")).hint(hint))
}

/// Adds to the parser's error the two tips that it lacks. `takes_text` is whether the command has `-m`.
pub fn with_tip(mut error: clap::Error, takes_text: bool) -> clap::Error {
    let is_loose_word = matches!(error.get(ContextKind::InvalidArg), Some(ContextValue::String(word)) if !word.starts_with('-'));
    let tip = match error.kind() {
        ErrorKind::UnknownArgument if takes_text && is_loose_word => "if that is your text, put -m before it",
        ErrorKind::InvalidSubcommand => "`git discuss help` lists all commands",
        _ => return error,
    };
    error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
    error
}
