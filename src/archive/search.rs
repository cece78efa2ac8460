//! Finding a phrase in all proposals and threads.

use serde::Serialize;

use super::list::Listing;
use super::scan::{Archive, Found};
use crate::document::front::Front;
use crate::document::settings::KEY;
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
    /// The discussions whose title, proposal or thread holds this text, in any letter case.
    pub fn search(&self, wanted: &str) -> Result<Found<Hit>> {
        const SHOWN: usize = 5;
        if wanted.trim().is_empty() {
            return Err(
                Error::new("there is nothing to search for").hint("Give some text: git discuss search TEXT")
            );
        }
        // A body may hold `<` as a reference, and a line may wrap at any space.
        let pattern = regex::escape(wanted.trim()).replace(' ', r"[\s>]+").replace('<', "(?:<|&lt;)");
        let pattern =
            regex::RegexBuilder::new(&pattern).case_insensitive(true).build().context("the search text")?;
        let hit = |discussion: Discussion, source: &str| {
            let settings = Front::find(source).ok()?.key(source, KEY)?.lines;
            // The outcome only repeats the log.
            let outcome = discussion
                .document
                .outcome
                .as_ref()
                .and_then(|block| Some(source.find(&block.text)?).map(|at| at..at + block.text.len()))
                .unwrap_or_default();
            let mut starts = pattern
                .find_iter(source)
                .map(|found| found.start())
                .filter(|at| !settings.contains(at) && !outcome.contains(at))
                .peekable();
            let mut matches = Vec::new();
            for (line, text) in (1..).zip(lines(source)) {
                let is_hit = std::iter::from_fn(|| starts.next_if(|at| *at < text.next)).count() > 0;
                if is_hit
                    && !["<!-- entry ", "<!-- discussion ", "<!-- outcome "]
                        .iter()
                        .any(|ours| text.text.starts_with(ours))
                {
                    matches.push(Match { line, text: one_line(text.text.trim_start_matches('>'), 200) });
                }
                if matches.len() == SHOWN || starts.peek().is_none() {
                    break;
                }
            }
            (!matches.is_empty())
                .then(|| Hit { listing: Listing::of(&discussion, &discussion.state()), matches })
        };
        self.scan(|source| pattern.is_match(source), hit)
    }
}
