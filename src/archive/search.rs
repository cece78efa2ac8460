//! Finding phrases in all proposals, threads and records.

use serde::Serialize;

use super::list::Listing;
use super::scan::{Archive, Found};
use crate::document::front::{Front, KEY};
use crate::document::is_bookkeeping;
use crate::error::{Context, Error, Result};
use crate::store::Discussion;
use crate::text::{lines, one_line};

#[derive(Debug, Clone, Serialize)]
pub struct Hit {
    #[serde(flatten)]
    pub listing: Listing,
    pub matches: Vec<Match>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Match {
    pub line: usize,
    pub text: String,
}

impl Archive<'_> {
    /// The discussions and records that hold all of these phrases, in any order and letter case.
    pub fn search(&self, phrases: &[String]) -> Result<Found<Hit>> {
        const SHOWN: usize = 5;
        let phrases = phrases.iter().map(|phrase| phrase.trim()).filter(|phrase| !phrase.is_empty());
        let patterns = phrases.map(pattern).collect::<Result<Vec<_>>>()?;
        if patterns.is_empty() {
            return Err(
                Error::new("there is nothing to search for").hint("Give some text: git discuss search TEXT")
            );
        }
        let hit = |discussion: Discussion, source: &str| {
            let settings =
                Front::find(source).ok()?.key(source, KEY).map(|key| key.lines).unwrap_or_default();
            // The outcome only repeats the log.
            let outcome = discussion
                .document
                .outcome
                .as_ref()
                .and_then(|block| Some(source.find(&block.text)?).map(|at| at..at + block.text.len()))
                .unwrap_or_default();
            let is_written = |at: &usize| !settings.contains(at) && !outcome.contains(at);
            // The first line with each phrase is shown before any second one.
            let mut ranked: Vec<(usize, Match)> = Vec::new();
            for pattern in &patterns {
                let starts = pattern.find_iter(source).map(|found| found.start()).filter(is_written);
                let before = ranked.len();
                ranked.extend(matching_lines(source, starts).take(SHOWN).enumerate());
                if ranked.len() == before {
                    return None;
                }
            }
            ranked.sort_by_key(|(place, found)| (found.line, *place));
            ranked.dedup_by_key(|(_, found)| found.line);
            ranked.sort_by_key(|(place, _)| *place);
            let mut matches: Vec<Match> = ranked.into_iter().take(SHOWN).map(|(_, found)| found).collect();
            matches.sort_by_key(|found| found.line);
            Some(Hit { listing: Listing::of(&discussion, &discussion.state()), matches })
        };
        self.scan_with_records(|source| patterns.iter().all(|pattern| pattern.is_match(source)), hit)
    }
}

fn pattern(phrase: &str) -> Result<regex::Regex> {
    // A body may hold `<` or `{` as a reference, and a line may wrap at any space.
    let pattern = regex::escape(phrase)
        .replace(' ', r"[\s>]+")
        .replace('<', "(?:<|&lt;)")
        .replace(r"\{", r"(?:\{\x{2060}?|&#123;)");
    regex::RegexBuilder::new(&pattern).case_insensitive(true).build().context("the search text")
}

/// The lines in which these places lie, but for those that the tool wrote.
fn matching_lines(source: &str, starts: impl Iterator<Item = usize>) -> impl Iterator<Item = Match> {
    let mut numbered = (1..).zip(lines(source));
    let mut done = 0;
    starts.filter_map(move |at| {
        if at < done {
            return None;
        }
        let (line, text) = numbered.find(|(_, text)| at < text.next)?;
        done = text.next;
        (!is_bookkeeping(text.text))
            .then(|| Match { line, text: one_line(text.text.trim_start_matches('>'), 200) })
    })
}
