//! Naming people: as reviewers, and among those whom a turn is to ask.

use super::calls::TurnOptions;
use super::reopen::needs_reopening;
use super::session::Session;
use crate::document::settings::{is_address, names};
use crate::error::{Error, Result};
use crate::rules::mentions::mentions;
use crate::rules::people::People;
use crate::text::one_line;

/// Addresses as typed, made comparable.
pub fn addresses(typed: &[String]) -> Result<Vec<String>> {
    let is_sound = |address: &str| {
        let is_foreign = |c: char| c.is_whitespace() || c.is_control() || "<>,;".contains(c);
        matches!(address.split('@').collect::<Vec<_>>()[..], [name, host] if !name.is_empty() && !host.is_empty())
            && address.len() <= 200
            && !address.contains(is_foreign)
    };
    let addresses = names(typed);
    match addresses.iter().find(|address| !is_sound(address)) {
        Some(bad) => Err(Error::new(format!("`{}` is no e-mail address", one_line(bad, 60)))
            .hint("Name each reviewer by the address in their commits: `git shortlog -se HEAD` lists them.")),
        None => Ok(addresses),
    }
}

/// The participants' names among these, and the people's addresses.
pub fn apart(typed: &[String]) -> (Vec<String>, Vec<String>) {
    names(typed).into_iter().partition(|name| !is_address(name))
}

/// Puts reviewers on the roster of a discussion that exists, unless they are on it.
pub fn add_reviewers(session: &Session<'_>, path: &str, typed: &[String]) -> Result<()> {
    let mut new = addresses(typed)?;
    if new.is_empty() {
        return Ok(());
    }
    let discussion = session.store.load(path)?;
    new.retain(|address| {
        !discussion.reviewers.contains(&session.store.repo.address_through_mailmap(address))
    });
    if new.is_empty() {
        return Ok(());
    }
    let written = session.write(path, |draft| {
        let state = draft.discussion.state();
        if state.is_over() {
            return Err(needs_reopening(&state).about(path));
        }
        let mut document = draft.discussion.document.clone();
        document.settings.participants.extend(new.iter().cloned());
        document.settings = document.settings.normalised().map_err(|error| error.about(path))?;
        draft.discussion = session.store.resolve_unvetted(path, document)?;
        draft.is_edited = true;
        Ok(())
    });
    written.map(drop)
}

/// The turn without the people among its names, whom its comment mentions instead. None if it names none.
pub fn in_message(session: &Session<'_>, path: &str, options: &TurnOptions) -> Result<Option<TurnOptions>> {
    if options.names.is_empty() {
        return Ok(None);
    }
    let discussion = session.store.load(path)?;
    let known = People::of(&discussion.state());
    let (people, names): (Vec<_>, Vec<_>) =
        names(&options.names).into_iter().partition(|name| known.knows(name));
    let Some(first) = people.first() else { return Ok(None) };
    let message = options.message.as_deref().filter(|text| !text.trim().is_empty()).ok_or_else(|| {
        Error::new(format!("{path}: @{first} is a person, whom no turn can call"))
            .hint(format!("Ask them in a comment, such as \"@{first} is this safe?\""))
    })?;
    let unmentioned = people.iter().filter(|person| mentions(message, |name| name == *person).is_empty());
    let greeting: String = unmentioned.map(|person| format!("@{person} ")).collect();
    Ok(Some(TurnOptions { names, message: Some(greeting + message), ..options.clone() }))
}
