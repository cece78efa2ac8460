//! Settling concerns, each with its group.

use super::reason;
use crate::document::{Entry, Event, Settlement};
use crate::error::{Error, Result};
use crate::rules::State;
use crate::rules::concerns::Raised;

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
        let mut group = state.concerns.open_group(id)?;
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
