//! The caller's comment, or vote, or both.

use crate::archive::proposal::Proposal;
use crate::document::{Author, Concern, Document, Entry, Passage, Vote};
use crate::error::{Error, Result};
use crate::providers::mask_keys;
use crate::rules::State;
use crate::text::{clean, one_line};

/// All of a comment but its text.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Comment {
    pub vote: Option<Vote>,
    /// The id of the concern that it answers, or the start of one.
    pub on: Option<String>,
    /// The words of the proposal that it is about.
    pub quote: Option<String>,
    /// A line of the file. With `quote`, it tells which of several places is meant.
    pub line: Option<usize>,
    /// Its text is a concern, which blocks until it is settled.
    pub is_concern: bool,
}

impl Comment {
    pub fn voting(vote: Vote) -> Self {
        Self { vote: Some(vote), ..Self::default() }
    }

    /// Whether it names a concern or a passage.
    pub fn is_placed(&self) -> bool {
        self.on.is_some() || self.quote.is_some() || self.line.is_some()
    }

    /// The entry, which [`about`] ties to its passage.
    pub(super) fn entry(&self, state: &State<'_>, caller: Author, text: &str) -> Result<Entry> {
        let text = clean(&mask_keys(text));
        let is_bare_vote = self.vote.is_some_and(|vote| *self == Self::voting(vote));
        if text.is_empty() && !is_bare_vote {
            return Err(Error::new("the comment is empty").hint("Give its text with -m TEXT."));
        }
        let on = self.on.as_ref().map(|id| state.concerns.named(id)).transpose()?;
        let entry = Entry { on: on.map(|concern| concern.id.clone()), ..state.entry_by(caller) };
        let entry = entry.with_vote(self.vote);
        Ok(if self.is_concern {
            Entry { concerns: vec![Concern::written(&text)], ..entry }
        } else {
            entry.with_body(&text)
        })
    }

    /// The passage that it names, which must be in the proposal, and only once.
    pub fn passage(&self, document: &Document) -> Result<Option<Passage>> {
        if self.quote.is_none() && self.line.is_none() {
            return Ok(None);
        }
        let proposal = Proposal::of(document);
        let (quote, run) = match (&self.quote, self.line) {
            (Some(quote), line) => (one_line(quote, usize::MAX), proposal.quoted(quote, line)?),
            (None, line) => proposal.line(line.unwrap_or_default())?,
        };
        let is_repeated = proposal.words.find(&quote).len() > 1;
        let near = Some(proposal.words.surroundings(&run, is_repeated));
        Ok(Some(Passage { quote: one_line(&quote, Concern::MAX_LINE), near }))
    }
}

/// An entry that raises a concern leaves the passage to that.
pub(super) fn about(mut entry: Entry, passage: Option<Passage>) -> Entry {
    *entry.concerns.first_mut().map_or(&mut entry.passage, |concern| &mut concern.passage) = passage;
    entry
}
