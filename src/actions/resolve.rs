//! Closing a concern.

use crate::document::{Entry, Event};
use crate::error::{Error, Result};
use crate::rules::State;

pub fn resolve(state: &State<'_>, entry: Entry, typed: &str) -> Result<Entry> {
    let typed = typed.to_lowercase();
    let named: Vec<_> = state
        .concerns
        .all()
        .iter()
        .filter(|concern| typed.len() >= 3 && concern.id.starts_with(&typed))
        .collect();
    let open =
        || state.concerns.open().map(|concern| concern.id.as_str()).take(20).collect::<Vec<_>>().join(", ");
    let refuse = |cause: String| {
        Err(Error::new(cause).hint(if open().is_empty() {
            "No concern is open.".to_owned()
        } else {
            format!("Open are: {}.", open())
        }))
    };
    let concern = match named[..] {
        [concern] if concern.is_open() => concern,
        [concern] => return refuse(format!("the concern {} is resolved already", concern.id)),
        [] => return refuse(format!("there is no concern `{typed}`")),
        _ => return refuse(format!("`{typed}` starts the id of several concerns")),
    };
    let owner = &concern.entry.author;
    if owner.voter() != entry.author.voter() && (entry.body.is_empty() || !entry.author.is_person()) {
        return Err(Error::new(format!("the concern {} is {}'s", concern.id, owner.name))
            .hint("A person can resolve another's concern with -m REASON."));
    }
    let body = format!("> {}\n\n{}", concern.text, entry.body);
    Ok(entry.with_body(&body).with_event(Event::Resolved { concerns: vec![concern.id.clone()] }))
}
