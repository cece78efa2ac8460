//! The caller's comment, or vote, or both.

use crate::document::{Author, Concern, Document, Entry, Passage, Vote};
use crate::error::{Error, Result};
use crate::providers::mask_keys;
use crate::rules::State;
use crate::text::passage::{Run, Words};
use crate::text::{clean, one_line};

/// The most places that an error lists.
const LISTED: usize = 10;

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
        let proposal =
            Proposal { words: Words::of(document.proposal()), first: document.first_line_of_proposal() };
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

struct Proposal<'a> {
    words: Words<'a>,
    /// The number of its first line in the file.
    first: usize,
}

impl Proposal<'_> {
    fn quoted(&self, quote: &str, line: Option<usize>) -> Result<Run> {
        let shown = one_line(quote, 60);
        let places = self.words.find(quote);
        let is_meant = |run: &&Run| {
            line.is_none_or(|line| self.words.lines(run).any(|within| self.first + within == line))
        };
        let mut starts: Vec<String> =
            places.iter().map(|run| (self.first + self.words.lines(run).start).to_string()).collect();
        starts.dedup();
        let lines =
            starts[..starts.len().min(LISTED)].join(", ") + if starts.len() > LISTED { ", …" } else { "" };
        match (&places.iter().filter(is_meant).collect::<Vec<_>>()[..], line) {
            ([only], _) | ([only, ..], Some(_)) => Ok((*only).clone()),
            _ if places.is_empty() => {
                Err(Error::not_found(format!("the proposal does not hold \"{shown}\""))
                    .hint("Copy whole words from it, or give their line with --line N."))
            }
            (_, Some(line)) => Err(Error::not_found(format!("line {line} does not hold \"{shown}\""))
                .hint(format!("Choose from these lines: {lines}."))),
            (_, None) => Err(Error::new(format!("the proposal holds \"{shown}\" {} times", places.len()))
                .hint(format!("Quote more words, or add --line N with one of these lines: {lines}."))),
        }
    }

    fn line(&self, line: usize) -> Result<(String, Run)> {
        let last = self.first + self.words.line_count().saturating_sub(1);
        let within = line.checked_sub(self.first).filter(|_| line <= last);
        let choose = format!("Choose a line with words from {} to {last}, or use --quote TEXT.", self.first);
        let within = within
            .ok_or_else(|| Error::not_found(format!("line {line} is outside the proposal")).hint(&choose))?;
        let run = self
            .words
            .on_line(within)
            .ok_or_else(|| Error::new(format!("line {line} has no words")).hint(&choose))?;
        let text = self.words.text_of(&(within..within + 1));
        Ok((one_line(text.trim_start_matches(['#', '>', '-', '*', '+', ' ', '\t']), usize::MAX), run))
    }
}
