//! The decisions behind some files: those that cover them, and then a few that share their words.

use std::cmp::Reverse;
use std::collections::HashMap;

use serde::Serialize;

use super::decision::Decision;
use super::files::Files;
use super::relevance::{Cover, MOST_SOURCES, Question, Ranked, Words};
use super::scan::{Archive, Found};
use crate::error::Result;
use crate::repo::is_markdown;

pub const BY_WORDS: &str = "words";
const MOST_BY_WORDS: usize = 3;
/// Below this score, a text only has a word of the path in passing.
const LEAST_SCORE: f32 = 0.2;

#[derive(Debug, Clone, Serialize)]
pub struct Reason {
    #[serde(flatten)]
    pub decision: Decision,
    /// How it covers a file, or [`BY_WORDS`].
    pub via: &'static str,
    /// Says so where a review was merged with other code than it read.
    pub merged_otherwise: Option<String>,
    /// Of one that was superseded: what holds now, which need not name the file itself.
    pub in_its_place: Option<Decision>,
}

impl Archive<'_> {
    /// For files or folders from the root. Those that name a file itself come before those that name
    /// a folder above it, and among equals those in force come first.
    pub fn why(&self, paths: &[String]) -> Result<Found<Reason>> {
        // As replies cite it, with a line.
        let without_line = |path: &String| match path.split_once(':') {
            Some((file, _)) if !self.repo.exists(path) => file.to_owned(),
            _ => path.clone(),
        };
        let paths: Vec<String> = paths.iter().map(without_line).collect();
        let mut words = Words::default();
        paths.iter().for_each(|path| words.add_path(path, 1.0));
        let code = paths.iter().filter(|path| !is_markdown(path)).take(MOST_SOURCES);
        let sources = code.filter_map(|path| self.repo.read(path).ok()).collect();
        let files = Files::of(self.repo)?;
        let mut ranked = self
            .rank(&Question { paths: &paths, sources, words, commits: &[], elsewhere: Vec::new() }, &files)?;

        let granting =
            ranked.items.iter().filter(|item| item.may_grant_exception).map(|item| item.path.clone());
        let exceptions = self.exceptions_among(&granting.collect::<Vec<_>>(), &files)?;
        for item in ranked.items.iter_mut().filter(|item| item.cover.is_none_or(|cover| cover.distance > 0)) {
            let by_exception = Cover { via: "exception", distance: 0 };
            item.cover = exceptions.reach(&item.path, &paths).then_some(by_exception).or(item.cover);
        }
        let (covering, others): (Vec<_>, Vec<_>) = ranked.items.iter().partition(|item| item.cover.is_some());
        let least = LEAST_SCORE.max(others.first().map_or(0.0, |best| best.score / 2.0));
        let is_near =
            |item: &&Ranked| item.score >= least && !item.is_code_review && !paths.contains(&item.path);
        let chosen: Vec<&Ranked> =
            covering.into_iter().chain(others.into_iter().filter(is_near).take(MOST_BY_WORDS)).collect();
        let covers: HashMap<&str, _> = chosen.iter().map(|item| (item.path.as_str(), item.cover)).collect();
        let chosen: Vec<String> = chosen.iter().map(|item| item.path.clone()).collect();
        let mut found = self.scan_with_records_among(
            &chosen,
            |_| true,
            |discussion, _| {
                Some((*covers.get(discussion.path.as_str())?, Decision::of(&discussion, &files, &exceptions)))
            },
        )?;
        found.items.sort_by_cached_key(|(cover, decision)| match cover {
            Some(cover) => {
                let settled = decision.outcome.as_ref().filter(|_| decision.own_status.is_none());
                (cover.distance, !decision.in_force, Reverse(settled.map(|outcome| outcome.entry.clone())))
            }
            None => (usize::MAX, false, Reverse(None)),
        });
        let reason = |(cover, mut decision): (Option<Cover>, Decision)| {
            let via = cover.map_or(BY_WORDS, |cover| cover.via);
            let merged_otherwise =
                if via == "diff" { self.merged_otherwise(&decision.listing.path)? } else { None };
            decision.listing.outdated |= merged_otherwise.is_some();
            let in_its_place = decision.in_its_place(|path| {
                let successor = self.load_or_record(Some(path).filter(|path| files.has(path))?).ok()?;
                Some(Decision::of(&successor, &files, &exceptions))
            });
            Ok(Reason { decision, via, merged_otherwise, in_its_place })
        };
        let items = found.items.into_iter().map(reason).collect::<Result<_>>()?;
        Ok(Found { items, broken: [ranked.broken, found.broken].concat() })
    }
}
