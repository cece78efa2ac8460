//! A vote that was cast elsewhere, such as a pull request's review.

use super::comment::Comment;
use super::report::Report;
use super::session::Session;
use crate::document::{Entry, Id, Vote};
use crate::error::Result;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SeenVote {
    pub vote: Vote,
    pub text: String,
    /// The revision that the voter saw.
    pub revision: String,
    /// The same id is recorded once.
    pub id: Id,
}

pub fn vote_on(session: &Session<'_>, path: &str, seen: &SeenVote) -> Result<Report> {
    session.write(path, |draft| {
        if seen.revision == draft.discussion.document.revision {
            draft.lapse()?;
        }
        let entry =
            Comment::voting(seen.vote).entry(&draft.discussion.state(), draft.caller()?, &seen.text)?;
        draft.append(Entry { id: seen.id, revision: seen.revision.clone(), ..entry })
    })
}
