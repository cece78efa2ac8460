//! A proposal's words, by the lines of its file.

use std::ops::Range;

use crate::document::Document;
use crate::error::{Error, Result};
use crate::text::one_line;
use crate::text::passage::{Run, Words};

/// The most places that an error lists.
const LISTED: usize = 10;

pub struct Proposal<'a> {
    pub words: Words<'a>,
    /// The number of its first line in the file.
    first: usize,
}

impl<'a> Proposal<'a> {
    pub fn of(document: &'a Document) -> Self {
        Self { words: Words::of(document.proposal()), first: document.first_line_of_proposal() }
    }

    /// The numbers of the file's lines that hold these words.
    pub fn lines(&self, run: &Run) -> Range<usize> {
        let within = self.words.lines(run);
        self.first + within.start..self.first + within.end
    }

    /// The one place that has these words, on this line if it is given.
    pub fn quoted(&self, quote: &str, line: Option<usize>) -> Result<Run> {
        let shown = one_line(quote, 60);
        let places = self.words.find(quote);
        let is_meant = |run: &&Run| line.is_none_or(|line| self.lines(run).contains(&line));
        let mut starts: Vec<String> = places.iter().map(|run| self.lines(run).start.to_string()).collect();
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

    /// The words of this line of the file, and their place.
    pub fn line(&self, line: usize) -> Result<(String, Run)> {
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
