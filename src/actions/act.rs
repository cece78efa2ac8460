//! What a person says or decides. Each is one entry, after which the votes are counted.

use super::report::Report;
use super::session::Session;
use super::{advance, close, comment, overrule, reaffirm, reason, reopen, resolve};
use crate::document::{Author, Entry, Vote};
use crate::error::{Error, Result};
use crate::rules::State;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Action {
    Comment(Option<Vote>),
    Advance,
    /// A concern's id, or the start of one.
    Resolve(String),
    /// A participant's name, or a person's name or address.
    Overrule(String),
    Reaffirm,
    /// With one of the statuses that `close` may give.
    Close(String),
    Reopen,
}

/// `text` is the comment, or the reason; it may be empty where none is needed.
pub(super) fn act(session: &Session<'_>, path: &str, action: &Action, text: &str) -> Result<Report> {
    let is_vote = matches!(action, Action::Comment(Some(_)));
    let mut report = session.write(path, |draft| {
        if is_vote {
            draft.lapse()?;
        }
        draft.act(|state, caller| entry_for(action, state, caller, text))
    })?;
    if is_vote && !report.voting {
        report.notes.push("Your vote is recorded, but counts only in a phase that votes.".to_owned());
    }
    Ok(report)
}

/// The entry that records an action, or why it is not possible.
pub fn entry_for(action: &Action, state: &State<'_>, caller: Author, text: &str) -> Result<Entry> {
    if !caller.is_person() && !matches!(action, Action::Comment(_) | Action::Resolve(_)) {
        return Err(Error::refused("only a person can decide that").hint("Ask one to run the command."));
    }
    let with_reason = || reason::entry(state, caller.clone(), text);
    match action {
        Action::Comment(vote) => comment::entry(state, caller.clone(), text, *vote),
        Action::Advance => advance::advance(state, with_reason()?),
        Action::Resolve(id) => resolve::resolve(state, with_reason()?, id),
        Action::Overrule(name) => overrule::overrule(state, with_reason()?, name),
        Action::Reaffirm => reaffirm::reaffirm(state, with_reason()?),
        Action::Close(status) => close::close(state, with_reason()?, status),
        Action::Reopen => reopen::reopen(state, with_reason()?),
    }
}
