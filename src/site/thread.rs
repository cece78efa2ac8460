//! The history: each entry in words that need no manual.

use std::collections::HashMap;

use serde::Serialize;

use super::markdown::Renderer;
use super::revisions::Revisions;
use super::wording::plainly;
use crate::document::{Author, Entry, Event, Id, Kind, Settlement, Severity, Vote};
use crate::error::Result;
use crate::rules::State;
use crate::rules::concerns::Raised;
use crate::text::plural;

#[derive(Serialize)]
pub struct Who<'a> {
    pub name: &'a str,
    kind: Kind,
}

#[derive(Serialize)]
pub struct Post<'a> {
    id: Id,
    /// None for what the rules brought about.
    pub who: Option<Who<'a>>,
    model: Option<&'a str>,
    vote: Option<Vote>,
    event: Option<String>,
    at: &'a str,
    revision: usize,
    /// The revision that the editor made of it.
    revised_to: Option<usize>,
    /// The concern that it answers, or its own note in the margin.
    note: Option<String>,
    is_answer: bool,
    html: String,
    concerns: Vec<Mention>,
    unread: &'a [String],
}

/// A concern in a list, which leads to its note.
#[derive(Serialize)]
pub struct Mention {
    id: String,
    severity: Severity,
    is_open: bool,
    html: String,
}

impl<'a> Who<'a> {
    pub fn of(author: &'a Author) -> Self {
        Self { name: &author.name, kind: author.kind }
    }
}

impl Mention {
    pub fn of(concern: &Raised<'_>, renderer: &mut Renderer<'_>) -> Result<Self> {
        let html = renderer.remark(&concern.text)?;
        Ok(Self { id: concern.id.clone(), severity: concern.severity, is_open: concern.is_open(), html })
    }
}

/// Whether it is a comment on a passage or on a line of code.
pub fn has_note(entry: &Entry) -> bool {
    entry.passage.is_some() || entry.code.is_some()
}

pub fn posts<'a>(
    state: &State<'a>,
    revisions: &Revisions<'_>,
    renderer: &mut Renderer<'_>,
) -> Result<Vec<Post<'a>>> {
    let authors = state.log.entries.iter().map(|entry| &entry.author);
    let names: HashMap<&str, &str> =
        authors.filter_map(|author| Some((author.email.as_deref()?, author.name.as_str()))).collect();
    let mut raised: HashMap<Id, Vec<Mention>> = HashMap::new();
    for concern in state.concerns.all() {
        raised.entry(concern.entry.id).or_default().push(Mention::of(concern, renderer)?);
    }
    let post = |entry: &'a Entry| {
        let answered = entry.on.as_ref().and_then(|id| state.concerns.get(id));
        let own = has_note(entry).then(|| format!("note-{}", entry.id));
        let is_count = matches!(entry.event, Some(Event::Decided(_)));
        Ok(Post {
            id: entry.id,
            who: (!entry.author.is_participant(Author::TOOL)).then(|| Who::of(&entry.author)),
            model: entry.model.as_deref(),
            vote: entry.vote,
            event: deed(entry, &names),
            at: &entry.at,
            revision: revisions.number(&entry.revision),
            revised_to: Some(entry.revision_after())
                .filter(|to| *to != entry.revision)
                .map(|to| revisions.number(to)),
            is_answer: answered.is_some(),
            note: answered.map(|concern| format!("concern-{}", concern.id)).or(own),
            html: if is_count {
                renderer.remark(&plainly(&entry.body))?
            } else {
                renderer.remark(&entry.remark())?
            },
            concerns: raised.remove(&entry.id).unwrap_or_default(),
            unread: &entry.unread,
        })
    };
    // The notes show what was grouped or doubted.
    let is_told = |entry: &&Entry| !matches!(entry.event, Some(Event::Grouped { .. }));
    state.log.entries.iter().filter(is_told).map(post).collect()
}

/// What an event was. `names` are the people's, by address.
fn deed(entry: &Entry, names: &HashMap<&str, &str>) -> Option<String> {
    Some(match entry.event.as_ref()? {
        Event::Pass => "had nothing to add".to_owned(),
        Event::Summary => "summed up".to_owned(),
        Event::Overruled { target, person: true } => {
            format!("overruled {}", names.get(target.as_str()).unwrap_or(&"a person"))
        }
        Event::Reaffirmed { .. } => "called the edit editorial, so the votes stand".to_owned(),
        Event::Resolved { concerns, settlement } => {
            let how = match settlement {
                Settlement::Fixed => "fixed",
                Settlement::Wrong => "mistaken",
                Settlement::Accepted => "a risk worth taking",
            };
            format!("settled {} as {how}", plural(concerns.len(), "concern"))
        }
        _ => return entry.label(),
    })
}
