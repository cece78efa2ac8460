//! What people have said elsewhere, such as in a pull request.

use super::comment::{Comment, about};
use super::report::Report;
use super::session::Session;
use crate::document::{Author, Entry, Evidence, Id, Passage, Vote};
use crate::error::Result;

/// A comment or a vote. It calls only those whom it mentions, or whose concern it answers.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Relayed {
    /// The same id is recorded once.
    pub id: Id,
    pub author: Author,
    pub text: String,
    /// With the revision that the voter saw.
    pub vote: Option<(Vote, String)>,
    /// The id of the concern that it answers.
    pub on: Option<String>,
    pub passage: Option<Passage>,
    pub code: Option<Evidence>,
}

impl Relayed {
    pub fn new(id: Id, author: Author, text: String) -> Self {
        Self { id, author, text, vote: None, on: None, passage: None, code: None }
    }
}

pub fn relay(session: &Session<'_>, path: &str, all: &[Relayed]) -> Result<Report> {
    session.write(path, |draft| {
        let current = &draft.discussion.document.revision;
        if all.iter().any(|said| said.vote.as_ref().is_some_and(|(_, seen)| seen == current)) {
            draft.lapse()?;
        }
        let state = draft.discussion.state();
        let entry = |said: &Relayed| {
            let (vote, seen) = said.vote.clone().unzip();
            let entry =
                Comment { vote, ..Comment::default() }.entry(&state, said.author.clone(), &said.text)?;
            Ok(Entry {
                id: said.id,
                revision: seen.unwrap_or_else(|| entry.revision.clone()),
                on: said.on.clone(),
                code: said.code.clone(),
                is_quiet: true,
                ..about(entry, said.passage.clone())
            })
        };
        let entries = all.iter().map(entry).collect::<Result<Vec<_>>>()?;
        entries.into_iter().try_for_each(|entry| draft.append(entry))
    })
}
