//! Settling concerns, each with its group.

use super::reason;
use crate::document::{Entry, Event, Settlement};
use crate::error::{Error, Result};
use crate::rules::State;
use crate::rules::concerns::Raised;
use crate::text::one_line;

pub fn resolve(state: &State<'_>, entry: Entry, ids: &[String], settlement: Settlement) -> Result<Entry> {
    let entry = match settlement {
        Settlement::Fixed => entry,
        Settlement::Wrong => reason::required(entry, "calling a concern wrong")?,
        Settlement::Accepted => reason::required(entry, "accepting a risk")?,
    };
    let may_settle = |concern: &&Raised<'_>| {
        concern.entry.author.voter() == entry.author.voter()
            || (entry.author.is_person() && !entry.body.is_empty())
    };
    let mut settled: Vec<&Raised<'_>> = Vec::new();
    let mut quotes = Vec::new();
    for id in ids {
        let mut group = state.concerns.open_group(id).map_err(|error| no_id(state, id).unwrap_or(error))?;
        let named = group[0];
        if !may_settle(&named) {
            return Err(Error::new(format!("the concern {} is {}'s", named.id, named.entry.author.name))
                .hint("A person can resolve another's concern with -m REASON."));
        }
        group.retain(|concern| may_settle(concern) && settled.iter().all(|known| known.id != concern.id));
        quotes.extend((!group.is_empty()).then(|| format!("> {}", named.text)));
        settled.extend(group);
    }
    if settled.is_empty() {
        return Err(Error::new("no concern is named").hint("`git discuss status` shows their ids."));
    }
    let body = format!("{}\n\n{}", quotes.join("\n>\n"), entry.body);
    let concerns = settled.iter().map(|concern| concern.id.clone()).collect();
    Ok(entry.with_body(&body).with_event(Event::Resolved { concerns, settlement }))
}

/// The error for a voter's name or a reason, typed where an id belongs.
fn no_id(state: &State<'_>, typed: &str) -> Option<Error> {
    let name = one_line(typed.trim_start_matches('@'), 40);
    let is_theirs = |concern: &&Raised<'_>| concern.entry.author.name.eq_ignore_ascii_case(&name);
    let ids: Vec<&str> = state.concerns.open().filter(is_theirs).map(|concern| &*concern.id).collect();
    let is_voter = !ids.is_empty() || state.log.roster.iter().any(|member| member.name == name);
    if !is_voter {
        let error = Error::not_found(format!("there is no concern `{name}`"));
        return typed.contains(' ').then(|| error.hint("If that is your reason, put -m before it."));
    }
    let settle = match ids.join(" ") {
        ids if ids.is_empty() => "They have no open concern".to_owned(),
        ids => format!("`git discuss resolve {ids} -m REASON` settles their open concerns"),
    };
    let voter = shell_words::quote(&format!("@{name}")).into_owned();
    Some(
        Error::not_found(format!("{name} is a voter, and no concern"))
            .hint(format!("{settle}. `git discuss overrule {voter} -m REASON` sets their vote aside.")),
    )
}
