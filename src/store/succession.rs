//! One decision taking another's place: what forbids it, and what it changes in the other file.

use std::collections::HashSet;

use super::discussion::Discussion;
use super::draft::{Draft, Rewrite};
use super::load::Store;
use crate::document::record::{Standing, links};
use crate::document::{Author, Document, Event, SUPERSEDED, Settings};
use crate::error::{Error, Result};
use crate::repo::is_markdown;
use crate::text::lines;
use crate::text::path::{folder_of, joined};

/// A committed markdown file beside the one that a command is about. It need not have a thread.
pub struct Other {
    pub discussion: Discussion,
    source: String,
    /// False in a CI job, which checks nothing out.
    is_on_disk: bool,
    /// It differs from HEAD, and a commit would take that along.
    is_edited: bool,
}

impl Other {
    pub fn load(store: &Store, path: &str) -> Result<Self> {
        let committed = store.repo.head()?.text(path)?.filter(|_| is_markdown(path)).ok_or_else(|| {
            Error::not_found(format!("{path}: no such markdown file is committed"))
                .hint("Check the path, or commit the file first.")
        })?;
        let is_on_disk = store.overseer.is_none() || store.repo.exists(path);
        let source = if is_on_disk { store.repo.read(path)? } else { committed.clone() };
        let is_same = lines(&source).map(|line| line.text).eq(lines(&committed).map(|line| line.text));
        let read = if Document::is_discussion(&source) { Document::parse } else { Document::plain };
        let discussion = store.resolve_unvetted(path, read(&source).map_err(|error| error.about(path))?)?;
        Ok(Self { discussion, source, is_on_disk, is_edited: store.commits() && !is_same })
    }

    /// The same, for a file that has to be a discussion or a record.
    pub fn decision(store: &Store, path: &str) -> Result<Self> {
        let other = Self::load(store, path)?;
        if !other.discussion.is_adopted() && other.discussion.as_record.is_none() {
            return Err(Error::new(format!("{path} is neither a discussion nor a decision record"))
                .hint("`git discuss new FILE` makes it a discussion."));
        }
        Ok(other)
    }

    /// Ended as replaced by the file at `by`. A record with no thread gets none.
    pub fn superseded(mut self, by: &str, author: Author, reason: &str) -> Result<Rewrite> {
        if !self.discussion.is_adopted() {
            let after = links::superseded(&self.discussion.path, &self.source, by);
            return self.rewritten(after);
        }
        let entry = self.discussion.state().entry_by(author).with_body(reason).with_event(closing(by));
        let entry = self.discussion.document.append(entry, jiff::Timestamp::now())?.clone();
        Ok(Rewrite { entry: Some(entry), ..self.rendered()? })
    }

    /// With a link to the file that it replaces. None if it has one.
    pub fn superseding(mut self, old: &str) -> Result<Option<Rewrite>> {
        if !self.discussion.is_adopted() {
            let after = links::superseding(&self.discussion.path, &self.source, old);
            return (after != self.source).then(|| self.rewritten(after)).transpose();
        }
        let replaced = &mut self.discussion.document.settings.supersedes;
        if replaced.iter().any(|known| known == old) {
            return Ok(None);
        }
        replaced.push(old.to_owned());
        self.rendered().map(Some)
    }

    fn rendered(mut self) -> Result<Rewrite> {
        self.discussion.derive_header()?;
        let after = self.discussion.document.render().map_err(|error| error.about(&self.discussion.path))?;
        self.rewritten(after)
    }

    fn rewritten(self, after: String) -> Result<Rewrite> {
        let path = self.discussion.path;
        if self.is_edited {
            return Err(Error::refused(format!(
                "{path} has uncommitted changes, and superseding commits it"
            ))
            .hint("Commit or restore it, and run the same command."));
        }
        Ok(Rewrite { path, before: self.is_on_disk.then_some(self.source), after, entry: None })
    }
}

/// The event that ends a discussion in favour of the file at `by`.
pub fn closing(by: &str) -> Event {
    Event::Closed { status: SUPERSEDED.to_owned(), by: Some(by.to_owned()) }
}

/// Refuses a decision that has ended, and names its successor.
pub fn check_not_ended(discussion: &Discussion) -> Result<()> {
    let state = discussion.state();
    if !state.is_closed() || !Standing::of(state.status()).has_ended() {
        return Ok(());
    }
    let (path, status) = (&discussion.path, state.status());
    Err(match discussion.successor() {
        Some(successor) => Error::refused(format!("{path} is {status} already, by {successor}"))
            .hint("Name the decision that is in force."),
        None => {
            Error::refused(format!("{path} is {status} already")).hint("Name a decision that is in force.")
        }
    })
}

/// Whether the file at `new` may take the place of `old`.
pub fn check(store: &Store, old: &Discussion, new: &str) -> Result<()> {
    if old.path == new {
        return Err(Error::new(format!("{new} cannot supersede itself")).hint("Name the other decision."));
    }
    // One that only says "superseded" can still be told by which.
    if old.state().status() != SUPERSEDED || old.successor().is_some() {
        check_not_ended(old)?;
    }
    let mut pending = old.document.settings.supersedes.clone();
    let mut seen = HashSet::new();
    while let Some(path) = pending.pop() {
        if path == new {
            return Err(Error::new(format!("{} supersedes {new}, so that would be a circle", old.path))
                .hint("Start a new discussion, or mend `supersedes` in the front matter."));
        }
        let earlier = seen.insert(path.clone()).then(|| Other::load(store, &path).ok()).flatten();
        pending
            .extend(earlier.into_iter().flat_map(|earlier| earlier.discussion.document.settings.supersedes));
    }
    Ok(())
}

/// Where this write accepts the discussion, it also closes those that it supersedes.
pub(super) fn close_replaced(draft: &mut Draft<'_>) -> Result<()> {
    let Discussion { path, document, .. } = &draft.discussion;
    if document.settings.supersedes.is_empty() {
        return Ok(());
    }
    let state = draft.discussion.state();
    if state.is_closed() || !state.decision().is_some_and(|decided| draft.is_new(decided)) {
        return Ok(());
    }
    let mut rewrites: Vec<Rewrite> = Vec::new();
    for old in &document.settings.supersedes {
        if rewrites.iter().all(|done| done.path != *old) {
            let other = replaced(draft.store, old, path).map_err(|error| {
                error
                    .about(format!("{path} cannot be accepted"))
                    .hint("Mend `supersedes` in its front matter, and run the same command.")
            })?;
            rewrites.extend(other.map(|other| other.superseded(path, Author::tool(), "")).transpose()?);
        }
    }
    draft.others.extend(rewrites);
    Ok(())
}

/// None for one that has ended meanwhile, unless a rival has taken its place.
fn replaced(store: &Store, old: &str, new: &str) -> Result<Option<Other>> {
    let other = Other::decision(store, old)?;
    let head = store.repo.head()?;
    let rival =
        other.discussion.successor().filter(|successor| successor != new && head.blob(successor).is_some());
    if rival.is_none() && check_not_ended(&other.discussion).is_err() {
        return Ok(None);
    }
    check(store, &other.discussion, new).map(|()| Some(other))
}

/// Whether closing it in favour of the file at `by` is all that has happened to the text `before`.
pub fn is_only_superseded(path: &str, before: &str, after: &str, by: &str) -> bool {
    let (Ok(old), Ok(new)) = (Document::parse(before), Document::parse(after)) else {
        return !Document::is_discussion(before) && links::superseded(path, before, by) == after;
    };
    let chosen = |settings: &Settings| Settings {
        format: 0,
        status: String::new(),
        status_hashed_as: String::new(),
        ..settings.clone()
    };
    old.authored_hash() == new.authored_hash()
        && chosen(&old.settings) == chosen(&new.settings)
        && new.typed.is_empty()
        && new.entries.len() == old.entries.len() + 1
        && new.departures_from(&old.entries).is_empty()
        && new.entries.last().is_some_and(|last| last.event == Some(closing(by)))
}

impl Discussion {
    /// What has taken its place: a path from the root, or else its own words, such as "ADR 7".
    pub fn successor(&self) -> Option<String> {
        let state = self.state();
        if let Some(by) = state.closed.and_then(|closed| closed.successor()) {
            return Some(by.to_owned());
        }
        let written =
            self.as_record.as_ref().filter(|_| state.is_closed()).and(self.record().status())?.successor?;
        let link = percent_encoding::percent_decode_str(&written).decode_utf8_lossy();
        let is_link = is_markdown(&link) && !link.contains("://");
        Some(is_link.then(|| joined(folder_of(&self.path), &link)).flatten().unwrap_or(written.clone()))
    }
}
