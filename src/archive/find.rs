//! Which discussion the user means.

use super::scan::Archive;
use crate::document::Document;
use crate::error::{Error, Result};
use crate::repo::is_markdown;
use crate::rules::State;
use crate::store::Discussion;
use crate::text;

impl Archive<'_> {
    /// The path of the discussion that the user means: by its path, by a unique part of its name,
    /// or, with nothing typed, the only undecided one.
    pub fn find(&self, typed: Option<&str>) -> Result<String> {
        self.find_where(typed, |state| !state.is_over())
    }

    /// As [`Self::find`], but with nothing typed, the discussion that has this concern.
    pub fn find_with(&self, typed: Option<&str>, concern: Option<&String>) -> Result<String> {
        match (typed, concern) {
            (None, Some(id)) => self.holding(id).map_or_else(|| self.find(None), Ok),
            _ => self.find(typed),
        }
    }

    /// The one discussion that has this concern.
    pub fn holding(&self, id: &str) -> Option<String> {
        let holds = |discussion: Discussion, _: &str| {
            discussion.state().concerns.named(id).is_ok().then(|| discussion.path.clone())
        };
        let mut found = self.scan(|_| true, holds).ok()?.items;
        found.pop().filter(|_| found.is_empty())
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
                (.., Some(broken)) => Err(broken.error.clone()),
                ([path], ..) => Ok((*path).clone()),
                ([], [(_, path)], _) => Ok(path.clone()),
                ([], [], _) => Err(Error::not_found("this repository has no discussion yet").hint(
                    "Start one with `git discuss open FILE|QUESTION`, or name one that git does not track.",
                )),
                ([], all, _) => {
                    Err(several("no discussion is under way, so name one", all.iter().map(|(_, path)| path)))
                }
                _ => Err(several(
                    "several discussions are undecided, or edited since their decision",
                    meant.into_iter(),
                )),
            };
        };
        let path = self.repo.relative(typed)?;
        if is_markdown(&path) && self.repo.exists(&path) {
            return Ok(path);
        }
        let (part, all) = (typed.to_lowercase(), self.repo.markdown_files()?);
        let named: Vec<String> =
            all.iter().filter(|path| path.to_lowercase().contains(&part)).cloned().collect();
        // Whoever asks reads it next, and a long thread should be parsed once.
        if let [only] = &named[..]
            && self.repo.read(only).is_ok_and(|source| Document::is_discussion(&source))
        {
            return Ok(only.clone());
        }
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
            (.., Some(broken)) => Err(broken.error.clone()),
            (_, [path], _) => Ok(path.clone()),
            (_, [], _) if typed.contains(' ') => {
                Err(no_such_file(typed, &path, &all, "If that is your text, put -m before it."))
            }
            (_, [], _) if self.catalog.participant_names().contains(&part) => Err(no_such_file(
                typed,
                &path,
                &[],
                &format!("`git discuss turn @{part}` asks that participant."),
            )),
            (_, [], _) => Err(no_such_file(typed, &path, &all, "`git discuss list` shows the discussions.")),
            (_, paths, _) => Err(several(&format!("`{typed}` names several discussions"), paths.iter())),
        }
    }
}

pub fn no_such_file(typed: &str, path: &str, known: &[String], otherwise: &str) -> Error {
    let guess = text::closest(path, known.iter().map(String::as_str));
    Error::not_found(format!("{typed}: there is no such markdown file or discussion"))
        .hint(guess.map_or(otherwise.to_owned(), |near| format!("Did you mean {near}?")))
}

fn several<'a>(cause: &str, paths: impl ExactSizeIterator<Item = &'a String>) -> Error {
    let more = if paths.len() > 8 { ", …" } else { "" };
    Error::new(format!("{cause}: {}{more}", paths.take(8).cloned().collect::<Vec<_>>().join(", ")))
        .hint("Give its path, or a part of its name that no other has.")
}
