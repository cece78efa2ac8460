//! Superseding by hand: the old decision ends, and each file links to the other, in one commit.

use super::reason;
use super::related::path_of;
use super::report::Report;
use super::session::Session;
use crate::document::{Document, Entry};
use crate::error::{Error, Result};
use crate::store::succession::{self, Other};
use crate::store::{Discussion, Draft, Written, succession_message};

/// The entry that ends a discussion in favour of the file at `by`, a path from the root.
pub fn entry(entry: Entry, by: &str) -> Entry {
    entry.with_event(succession::closing(by))
}

/// `typed` names the successor.
pub fn supersede(session: &Session<'_>, path: &str, typed: &str, text: &str) -> Result<Report> {
    let store = session.store;
    let caller = session.writer.caller()?;
    if !caller.is_person() {
        return Err(
            Error::refused("only a person can supersede a decision").hint("Ask one to run the command.")
        );
    }
    let by = path_of(session, typed)?;
    let link_back = |old: &Discussion| {
        succession::check(store, old, &by)?;
        let new = Other::load(store, &by)?;
        succession::check_not_ended(&new.discussion)?;
        new.superseding(path)
    };
    if Document::is_discussion(&store.repo.read(path)?) {
        return session.write(path, |draft| {
            // A failed commit may have left the closing entry in the file.
            let mut before = draft.discussion.clone();
            before.document.entries.pop_if(|last| draft.is_new(last) && last.successor() == Some(&by));
            draft.others.extend(link_back(&before)?);
            draft.act(|state, caller| Ok(entry(reason::entry(state, caller, text)?, &by)))
        });
    }
    session.writer.check_writable(path)?;
    let old = Other::decision(store, path)?;
    let reason = reason::entry(&old.discussion.state(), caller.clone(), text)?.body;
    let new = link_back(&old.discussion)?;
    let rewrites: Vec<_> = [old.superseded(&by, caller, &reason)?].into_iter().chain(new).collect();
    let commit = session.writer.rewrite(&rewrites, &succession_message(path, &by, &reason))?;
    let draft = Draft::unwritten(store, Other::load(store, path)?.discussion)?;
    let notes = vec![format!("{path} is now superseded by {by}.")];
    Ok(Report { notes, voting: false, next: None, ..Report::of(Written { draft, commit }) })
}
