//! What a person says or decides. Each is one entry, after which the votes are counted.

use super::comment::{self, Comment};
use super::report::Report;
use super::session::Session;
use super::{advance, close, overrule, reaffirm, reason, reopen, resolve, supersede};
use crate::document::{Author, Entry, Settlement, Vote};
use crate::error::{Error, Result};
use crate::rules::State;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Action {
    Comment(Comment),
    Advance,
    /// Concerns by their ids, or the starts of them.
    Resolve(Vec<String>, Settlement),
    /// A participant's name, or a person's name or address.
    Overrule(String),
    Reaffirm,
    /// With one of the statuses that `close` may give.
    Close(String),
    /// Closes it in favour of this file or discussion, as the user gave it.
    Supersede(String),
    Reopen,
}

impl Action {
    pub fn vote(&self) -> Option<Vote> {
        match self {
            Self::Comment(comment) => comment.vote,
            _ => None,
        }
    }
}

/// `text` is the comment, or the reason; it may be empty where none is needed.
pub(super) fn act(session: &Session<'_>, path: &str, action: &Action, text: &str) -> Result<Report> {
    act_on(session, path, action, text, None)
}

/// The same, unless the text no longer has the revision `seen`.
pub(super) fn act_on(
    session: &Session<'_>,
    path: &str,
    action: &Action,
    text: &str,
    seen: Option<&str>,
) -> Result<Report> {
    if let Action::Supersede(by) = action {
        return supersede::supersede(session, path, by, text);
    }
    let is_vote = action.vote().is_some();
    let mut report = session.write(path, |draft| {
        if seen.is_some_and(|seen| seen != draft.discussion.document.revision) {
            return Err(Error::refused("the text has changed since you saw it, so nothing was recorded")
                .hint("Read the change, and send it again."));
        }
        if is_vote {
            draft.lapse()?;
        }
        let passage = match action {
            Action::Comment(comment) => {
                comment.passage(&draft.discussion.document).map_err(|error| error.about(path))?
            }
            _ => None,
        };
        draft
            .act(|state, caller| Ok(comment::about(entry_for(action, state, caller, text)?, passage.clone())))
    })?;
    if is_vote && !report.voting {
        report.notes.push("Your vote is recorded, but counts only in a phase that votes.".to_owned());
    }
    Ok(report)
}

/// The entry that records an action, or why it is not possible.
pub fn entry_for(action: &Action, state: &State<'_>, caller: Author, text: &str) -> Result<Entry> {
    if !caller.is_person() && !matches!(action, Action::Comment(_) | Action::Resolve(_, Settlement::Fixed)) {
        return Err(Error::refused("only a person can decide that").hint("Ask one to run the command."));
    }
    let with_reason = || reason::entry(state, caller.clone(), text);
    match action {
        Action::Comment(comment) => comment.entry(state, caller.clone(), text),
        Action::Advance => advance::advance(state, with_reason()?),
        Action::Resolve(ids, settlement) => resolve::resolve(state, with_reason()?, ids, *settlement),
        Action::Overrule(name) => overrule::overrule(state, with_reason()?, name),
        Action::Reaffirm => reaffirm::reaffirm(state, with_reason()?),
        Action::Close(status) => close::close(state, with_reason()?, status),
        Action::Supersede(by) => Ok(supersede::entry(with_reason()?, by)),
        Action::Reopen => reopen::reopen(state, with_reason()?),
    }
}
