//! Going through all of a repository's discussions: to list them, search them, or find the one that is meant.

use rayon::prelude::*;
use serde::Serialize;

use super::{Archive, Discussion};
use crate::document::Author;
use crate::document::Document;
use crate::document::front::Front;
use crate::document::front::MAX_FRONT_MATTER;
use crate::document::settings::KEY;
use crate::error::{Context, Error, Result};
use crate::repo::{Repo, is_markdown, read_text};
use crate::rules::State;
use crate::rules::count::Tally;
use crate::text::{self, lines, one_line};

/// Files for one thread at a time. Fewer than this are read without any threads.
const BATCH: usize = 200;

#[derive(Debug, Clone)]
pub struct Found<T> {
    pub items: Vec<T>,
    /// One broken file stops nothing, but is named.
    pub broken: Vec<Error>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Listing {
    pub path: String,
    pub title: String,
    pub template: String,
    pub phase: String,
    pub status: String,
    pub vote_summary: Tally,
    /// Decided or closed, and not edited since.
    pub settled: bool,
    /// Edited since it was decided.
    pub outdated: bool,
    /// The time of the last entry.
    pub updated: Option<String>,
}

impl Listing {
    pub fn of(discussion: &Discussion, state: &State<'_>) -> Self {
        Self {
            path: discussion.path.clone(),
            title: discussion.title(),
            template: discussion.document.settings.template.clone(),
            phase: state.phase_name().to_owned(),
            status: state.status().to_owned(),
            vote_summary: Tally::of(
                state.standings().iter().filter(|vote| vote.counts()).map(|vote| vote.vote),
            ),
            settled: state.is_settled() && !state.is_outdated(),
            outdated: state.is_outdated(),
            updated: discussion.document.entries.last().map(|entry| entry.at.clone()),
        }
    }
}

#[derive(Debug, Clone, Default)]
pub struct Filter {
    /// Any of these; all if empty.
    pub statuses: Vec<String>,
    pub template: Option<String>,
    pub participant: Option<String>,
    /// Only those where a turn would call someone.
    pub pending: bool,
}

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
    /// Reads each tracked discussion whose text `may_matter`, in parallel, in git's order.
    pub fn scan<T: Send>(
        &self,
        may_matter: impl Fn(&str) -> bool + Sync,
        read: impl Fn(Discussion, &str) -> Option<T> + Sync,
    ) -> Result<Found<T>> {
        self.scan_among(&self.repo.markdown_files()?, may_matter, read)
    }

    fn scan_among<T: Send>(
        &self,
        paths: &[String],
        may_matter: impl Fn(&str) -> bool + Sync,
        read: impl Fn(Discussion, &str) -> Option<T> + Sync,
    ) -> Result<Found<T>> {
        let catalog = self.catalog;
        let batch = |repo: &Repo, paths: &[String]| -> Vec<Result<T>> {
            let one = |path: &String| match read_text(&repo.root().join(path)) {
                Ok(source) if may_matter(&source) => match (Archive { repo, catalog }).parse(path, &source) {
                    Ok(discussion) => read(discussion, &source).map(Ok),
                    Err(error) => Document::is_discussion(&source).then_some(Err(error)),
                },
                Err(error) if starts_like_a_discussion(repo, path) => Some(Err(error.about(path))),
                _ => None,
            };
            paths.iter().filter_map(one).collect()
        };
        let batches = if paths.len() <= BATCH {
            vec![batch(self.repo, paths)]
        } else {
            let in_thread = |repo: &mut Result<Repo>, paths: &[String]| {
                Ok(batch(repo.as_ref().map_err(Error::clone)?, paths))
            };
            paths.par_chunks(BATCH).map_init(self.repo.reopener(), in_thread).collect::<Result<_>>()?
        };
        let mut found =
            Found { items: Vec::with_capacity(batches.iter().map(Vec::len).sum()), broken: Vec::new() };
        for result in batches.into_iter().flatten() {
            match result {
                Ok(item) => found.items.push(item),
                Err(error) => found.broken.push(error),
            }
        }
        Ok(found)
    }

    pub fn list(&self, filter: &Filter) -> Result<Found<Listing>> {
        let catalog = self.catalog;
        let listed = |discussion: Discussion, _: &str| {
            let (state, document) = (discussion.state(), &discussion.document);
            let is_pending = || {
                !discussion.calls(&state, &[], catalog).is_empty()
                    || (!document.typed.is_empty() && !state.is_settled())
            };
            let takes_part = |name: &String| {
                let name = name.trim_start_matches('@').to_lowercase();
                let spoke = |author: &Author| {
                    author.name.to_lowercase() == name || author.email.as_ref() == Some(&name)
                };
                document.settings.participants.contains(&name)
                    || document.entries.iter().any(|entry| spoke(&entry.author))
            };
            let wanted = (filter.statuses.is_empty()
                || filter.statuses.iter().any(|status| status.eq_ignore_ascii_case(state.status())))
                && filter
                    .template
                    .as_ref()
                    .is_none_or(|name| name.eq_ignore_ascii_case(&document.settings.template))
                && filter.participant.as_ref().is_none_or(takes_part)
                && (!filter.pending || is_pending());
            wanted.then(|| Listing::of(&discussion, &state))
        };
        self.scan(|_| true, listed)
    }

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
            let mut starts = pattern
                .find_iter(source)
                .map(|found| found.start())
                .filter(|at| !settings.contains(at))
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

    /// The path of the discussion that the user means: by its path, by a unique part of its name,
    /// or, with nothing typed, the only undecided one.
    pub fn find(&self, typed: Option<&str>) -> Result<String> {
        self.find_where(typed, |state| !state.is_settled() || state.is_outdated())
    }

    /// As [`Self::find`], with another test of which discussion is meant when none is typed.
    pub fn find_where(
        &self,
        typed: Option<&str>,
        is_meant: impl Fn(&State<'_>) -> bool + Sync,
    ) -> Result<String> {
        let Some(typed) = typed else {
            let found =
                self.scan(|_| true, |discussion, _| Some((is_meant(&discussion.state()), discussion.path)))?;
            let meant: Vec<&String> =
                found.items.iter().filter(|(is_meant, _)| *is_meant).map(|(_, path)| path).collect();
            return match (&meant[..], &found.items[..], found.broken.first()) {
                // The broken one may be the one that is meant.
                (.., Some(broken)) => Err(broken.clone()),
                ([path], ..) => Ok((*path).clone()),
                ([], [(_, path)], _) => Ok(path.clone()),
                ([], [], _) => Err(Error::new("this repository has no discussion yet")
                    .hint("Start one: git discuss open FILE, or git discuss open \"A question?\"")),
                ([], all, _) => {
                    Err(several("no discussion is under way, so name one", all.iter().map(|(_, path)| path)))
                }
                _ => Err(several("several discussions are under way", meant.into_iter())),
            };
        };
        let path = self.repo.relative(typed)?;
        if is_markdown(&path) && self.repo.exists(&path) {
            return Ok(path);
        }
        let (part, all) = (typed.to_lowercase(), self.repo.markdown_files()?);
        let named: Vec<String> =
            all.iter().filter(|path| path.to_lowercase().contains(&part)).cloned().collect();
        let found = self.scan_among(&named, |_| true, |discussion, _| Some(discussion.path))?;
        let is_exact = |path: &&String| {
            path.to_lowercase().rsplit('/').next().is_some_and(|name| {
                name == part || name.rsplit_once('.').is_some_and(|(stem, _)| stem == part)
            })
        };
        match (
            &found.items.iter().filter(is_exact).collect::<Vec<_>>()[..],
            &found.items[..],
            found.broken.first(),
        ) {
            ([path], ..) => Ok((*path).clone()),
            (.., Some(broken)) => Err(broken.clone()),
            (_, [path], _) => Ok(path.clone()),
            (_, [], _) => Err(no_such_file(typed, &path, &all, "`git discuss list` shows the discussions.")),
            (_, paths, _) => Err(several(&format!("`{typed}` names several discussions"), paths.iter())),
        }
    }
}

pub fn no_such_file(typed: &str, path: &str, known: &[String], otherwise: &str) -> Error {
    let guess = text::closest(path, known.iter().map(String::as_str));
    Error::new(format!("{typed}: there is no such markdown file or discussion"))
        .hint(guess.map_or(otherwise.to_owned(), |near| format!("Did you mean {near}?")))
}

fn several<'a>(cause: &str, paths: impl ExactSizeIterator<Item = &'a String>) -> Error {
    let more = if paths.len() > 8 { ", …" } else { "" };
    Error::new(format!("{cause}: {}{more}", paths.take(8).cloned().collect::<Vec<_>>().join(", ")))
        .hint("Give its path, or a part of its name that no other has.")
}

/// Tells an unreadable discussion from the other unreadable files, which are none of our business.
fn starts_like_a_discussion(repo: &Repo, path: &str) -> bool {
    use std::io::Read;
    let mut start = Vec::new();
    let read = std::fs::File::open(repo.root().join(path))
        .and_then(|file| file.take(MAX_FRONT_MATTER as u64).read_to_end(&mut start));
    start.retain(|byte| *byte != 0);
    read.is_ok() && memchr::memmem::find(&start, b"\ndiscuss:").is_some()
}
