//! A discussion's file: its front matter, proposal and thread.

use std::collections::HashMap;

use super::entry::{Entry, Event, timestamp};
use super::front::{Front, KEY};
use super::id::Id;
use super::record::Record;
use super::revision::revision_of;
use super::settings::{FORMAT, Settings};
use super::syntax::Syntax;
use super::thread::{self, OutcomeBlock, Thread};
use super::typed::Typed;
use super::{codec, conflict, status_line};
use crate::error::{Error, Result};
use crate::text::lines::{Line, line_end, line_number, lines};
use crate::text::{self, markdown, yaml};

/// Stands above our key, as a formatter may be set to another indent or other quotes.
const KEEP_LAYOUT: &str = "# prettier-ignore";

pub const MAX_FILE: usize = 16 * 1024 * 1024;
pub const MAX_BODY: usize = 1024 * 1024;

#[derive(Debug, Clone)]
pub struct Document {
    /// Everything above the thread, byte for byte.
    pub(super) head: String,
    pub(super) front: Front,
    pub settings: Settings,
    /// The hash of the proposal. A code review's also covers the diff.
    pub revision: String,
    pub outcome: Option<OutcomeBlock>,
    /// Quoted lines that open an undecided thread. They are derived from the log at each write.
    pub open_concerns: Option<String>,
    pub syntax: Syntax,
    /// The log, in order of id.
    pub entries: Vec<Entry>,
    /// Entries that stay in the file but that no rule or prompt sees.
    pub set_aside: Vec<Entry>,
    pub typed: Vec<Typed>,
}

impl Document {
    /// Whether this text claims to be a discussion, sound or not.
    pub fn is_discussion(source: &str) -> bool {
        let Ok(front) = Front::find(source) else { return thread::has_marker(source) };
        front.key(source, KEY).is_some_and(|key| {
            source[key.lines].to_ascii_lowercase().contains("thread") || thread::has_marker(source)
        })
    }

    pub fn parse(source: &str) -> Result<Self> {
        check_size(source.len())?;
        conflict::refuse(source)?;
        let front = Front::find(source)?;
        let settings = match Settings::read(source, &front)? {
            Some(settings) if !settings.thread.is_empty() => settings,
            Some(_) if Self::is_discussion(source) => {
                return Err(Error::new("the `discuss:` block has lost its `thread`")
                    .hint("Copy the id from the line `<!-- discussion … -->`."));
            }
            _ => {
                return Err(
                    Error::new("it is not a discussion yet").hint("Start one with `git discuss new FILE`.")
                );
            }
        };
        let marker = thread::find_marker(source, front.end, &settings.thread)?;
        let thread = thread::read(source, marker.next)?;
        let document = Self::with_head(source[..marker.start].to_owned(), front, settings);
        let syntax = Syntax::opening(marker.text).map(|(syntax, _)| syntax).unwrap_or_default();
        let Thread { outcome, open_concerns, entries, typed } = thread;
        Ok(Self { outcome, open_concerns, syntax, entries, typed, ..document })
    }

    /// A discussion's proposal, without the work of reading its thread.
    pub fn proposal_in(source: &str) -> Option<&str> {
        Self::outline_of(source).map(|(_, proposal)| proposal)
    }

    /// The same with its settings.
    pub fn outline_of(source: &str) -> Option<(Settings, &str)> {
        let front = Front::find(source).ok()?;
        let settings = Settings::read(source, &front).ok()??;
        let marker = thread::find_marker(source, front.end, &settings.thread).ok()?;
        Some((settings, &source[front.end..marker.start]))
    }

    /// The revision of that proposal.
    pub fn revision_in(source: &str) -> Option<String> {
        let start = Front::find(source).ok()?.end;
        let (settings, proposal) = Self::outline_of(source)?;
        Some(revision_of(&status_line::hashed(&source[..start + proposal.len()], &settings)[start..]))
    }

    /// Any markdown text as a document with no thread, to be read and never written.
    pub fn plain(source: &str) -> Result<Self> {
        conflict::refuse(source)?;
        Ok(Self::with_head(source.to_owned(), Front::find(source)?, Settings::default()))
    }

    /// The settings alone, also those that someone typed into a document before it is a discussion.
    pub fn preset(source: &str) -> Result<Settings> {
        Ok(Settings::read(source, &Front::find(source)?)?.unwrap_or_default())
    }

    /// Makes any markdown text a discussion with an empty thread.
    pub fn adopt(source: &str, settings: Settings) -> Result<Self> {
        check_size(source.len())?;
        conflict::refuse(source)?;
        let mut head = source.to_owned();
        settings.write(&mut head)?;
        Self::from_head(head, settings)
    }

    /// Ends the head with a blank line, and with whatever it leaves open closed.
    fn from_head(mut head: String, settings: Settings) -> Result<Self> {
        let (front, eol) = (Front::find(&head)?, line_end(&head));
        if !head.ends_with(['\n', '\r']) {
            head.push_str(eol);
        }
        if let Some(closer) = markdown::closer(&head[front.end..]) {
            head.extend([&closer, eol]);
        }
        if lines(&head).last().is_some_and(|line| !line.is_blank()) {
            head.push_str(eol);
        }
        Ok(Self::with_head(head.clone(), Front::find(&head)?, settings))
    }

    pub(super) fn with_head(head: String, front: Front, settings: Settings) -> Self {
        let revision = revision_of(&status_line::hashed(&head, &settings)[front.end..]);
        Self {
            head,
            front,
            settings,
            revision,
            outcome: None,
            open_concerns: None,
            syntax: Syntax::default(),
            entries: Vec::new(),
            set_aside: Vec::new(),
            typed: Vec::new(),
        }
    }

    /// A copy of all but the log.
    pub fn without_log(&self) -> Self {
        let Self { head, front, settings, revision, outcome, typed, .. } = self;
        Self {
            head: head.clone(),
            front: front.clone(),
            settings: settings.clone(),
            revision: revision.clone(),
            outcome: outcome.clone(),
            open_concerns: None,
            syntax: self.syntax,
            entries: Vec::new(),
            set_aside: Vec::new(),
            typed: typed.clone(),
        }
    }

    /// The author's text, between the front matter and the thread.
    pub fn proposal(&self) -> &str {
        &self.head[self.front.end..]
    }

    /// Its number in the file.
    pub fn first_line_of_proposal(&self) -> usize {
        line_number(&self.head, self.front.end)
    }

    /// The front matter and the proposal.
    pub fn head(&self) -> &str {
        &self.head
    }

    /// A hash of what the author wrote, with their keys but for a status, which a vote may change.
    pub fn authored_hash(&self) -> String {
        let head = status_line::hashed(&self.head, &self.settings);
        let ours = [KEY, "status"].map(|name| self.front.key(&head, name).map(|key| key.lines));
        // An upgrade adds this note and makes a second front matter a comment, which the author has not done.
        let note = ours[0].as_ref().and_then(|key| layout_note(&head, key.start));
        let fences = self.front.is_second().then(|| self.front.fences(&head));
        let is_ours = |line: &Line<'_>| {
            Some(line.start) == note || ours.iter().flatten().any(|key| key.contains(&line.start))
        };
        let is_fence = |line: &Line<'_>| fences.iter().flatten().any(|fence| fence.start == line.start);
        let theirs = lines(&head)
            .filter(|line| !is_ours(line))
            .map(|line| if is_fence(&line) { "---" } else { line.text });
        revision_of(&theirs.flat_map(|line| [line, "\n"]).collect::<String>())
    }

    /// Replaces the proposal. A code review's revision must be bound to its diff again afterwards.
    pub fn set_proposal(&mut self, proposal: &str) -> Result<()> {
        if lines(proposal).any(|line| thread::is_marker(line.text, &self.settings.thread))
            && !self.proposal().contains(&self.settings.thread)
        {
            return Err(Error::new("the new text holds the line that starts the thread"));
        }
        conflict::refuse(proposal)?;
        let changed =
            Self::from_head(format!("{}{proposal}", &self.head[..self.front.end]), self.settings.clone())?;
        (self.head, self.front, self.revision) = (changed.head, changed.front, changed.revision);
        Ok(())
    }

    pub fn line_end(&self) -> &'static str {
        line_end(&self.head)
    }

    /// The `title` key, else the `subject` setting, else what [`Record::title`] finds.
    pub fn title(&self, path: &str) -> String {
        match self.key("title").filter(|title| !title.is_empty()) {
            Some(title) => text::one_line(&title, 300),
            None if !self.settings.subject.is_empty() => text::one_line(&self.settings.subject, 300),
            None => {
                // `list` asks this of every file, so the rest is read only if the first lines have none.
                let top = text::lines::lines_from(&self.head, self.front.end).take(3).last();
                let top = Record::read(path, &self.head[..top.map_or(0, |line| line.next)], None);
                top.title_on_top().unwrap_or_else(|| Record::read(path, &self.head, None).title())
            }
        }
    }

    /// From now on, an edit of the status line alone leaves the revision as it is.
    pub fn fix_hashed_status(&mut self) {
        if self.settings.status_hashed_as.is_empty()
            && self.settings.range.is_empty()
            && let Some(at) = status_line::find(&self.head)
        {
            self.settings.status_hashed_as = self.head[at].to_owned();
        }
    }

    /// Replaces words of the author's status, unless that would change the revision. Tells whether it did.
    pub fn set_status_words(&mut self, at: std::ops::Range<usize>, words: &str) -> Result<bool> {
        let mut head = self.head.clone();
        head.replace_range(at, words);
        let front = Front::find(&head)?;
        let changed = Self::with_head(head, front, self.settings.clone());
        let is_editorial = changed.revision == self.revision;
        if is_editorial {
            self.head = changed.head;
            self.front = changed.front;
        }
        Ok(is_editorial)
    }

    /// The value of one of the author's keys.
    pub fn key(&self, name: &str) -> Option<String> {
        self.front.key(&self.head, name).map(|key| key.text(&self.head))
    }

    /// Sets the value of one of the author's keys, as a template's `status_key` asks.
    pub fn set_key(&mut self, name: &str, value: &str) -> Result<()> {
        let value = yaml::scalar(value);
        match (self.front.key(&self.head, name), self.front.key(&self.head, KEY)) {
            (Some(key), _) => key.set(&mut self.head, &value),
            (None, Some(block)) => {
                let at = layout_note(&self.head, block.lines.start).unwrap_or(block.lines.start);
                self.head.insert_str(at, &format!("{name}: {value}{}", self.line_end()))
            }
            (None, None) => {}
        }
        self.front = Front::find(&self.head)?;
        Ok(())
    }

    /// Appends an entry after all others, which gives it its final id and its text.
    pub fn append(&mut self, mut entry: Entry, now: jiff::Timestamp) -> Result<&Entry> {
        if entry.body.len() > MAX_BODY {
            return Err(Error::new(format!("the text by {} is larger than 1 MiB", entry.author.name))
                .hint("Shorten it, or link to a file."));
        }
        let last = [&self.entries, &self.set_aside]
            .into_iter()
            .filter_map(|log| log.last())
            .map(|last| last.id)
            .max();
        entry.id = entry.id.placed_after(last, now);
        entry.body = text::clean(&entry.body);
        if entry.at.is_empty() {
            entry.at = timestamp(now);
        }
        entry.replaces = entry.vote.map(|_| self.standing_objections(&entry));
        if let Some(seen) = entry.replaces.as_mut().filter(|_| entry.author.is_person()) {
            let reopenings = self.entries.iter().filter(|known| known.event == Some(Event::Reopened));
            seen.extend(reopenings.map(|reopen| reopen.id));
        }
        let mut entry = entry.with_typed_concerns();
        entry.raw = codec::write(&entry, self.syntax);
        self.entries.push(entry);
        Ok(&self.entries[self.entries.len() - 1])
    }

    /// The objections by the author of this vote, in its phase, that no vote has replaced yet. For a
    /// person they are those of all people, since a later `.mailmap` may make two addresses one.
    fn standing_objections(&self, vote: &Entry) -> Vec<Id> {
        let is_alike = |entry: &&Entry| {
            let may_be_own = entry.author.voter() == vote.author.voter()
                || (entry.author.is_person() && vote.author.is_person());
            may_be_own && entry.vote.is_some() && entry.phase == vote.phase
        };
        let mut standing: Vec<&Entry> = Vec::new();
        for cast in self.entries.iter().filter(is_alike) {
            standing.retain(|objection| {
                objection.author.voter() != cast.author.voter() || !cast.takes_place_of(objection)
            });
            standing.extend(cast.is_objection().then_some(cast));
        }
        standing.iter().map(|objection| objection.id).collect()
    }

    /// The entries of an earlier version that this one has lost or changed, each with the word for it.
    pub fn departures_from<'e>(&self, earlier: &'e [Entry]) -> Vec<(&'e Entry, &'static str)> {
        if earlier.len() <= self.entries.len()
            && earlier.iter().zip(&self.entries).all(|(old, new)| old.raw == new.raw)
        {
            return Vec::new();
        }
        let now: HashMap<u128, &Entry> = self.entries.iter().map(|entry| (entry.id.nonce(), entry)).collect();
        let fate = |old: &'e Entry| match now.get(&old.id.nonce()) {
            None => Some((old, "is gone")),
            Some(new) => (!old.is_unchanged_in(new)).then_some((old, "was changed")),
        };
        earlier.iter().filter_map(fate).collect()
    }

    /// Whether the log has this entry, under whatever time it was appended at.
    pub fn holds(&self, entry: &Entry) -> bool {
        self.entries.iter().rev().any(|known| known.id.nonce() == entry.id.nonce())
    }

    /// Every entry of the file in order, also those set aside.
    pub fn all_entries(&self) -> Vec<&Entry> {
        let mut all: Vec<&Entry> = self.entries.iter().chain(&self.set_aside).collect();
        all.sort_by_key(|entry| entry.id);
        all
    }

    /// The file, in today's format whichever it was read from.
    pub fn render(&self) -> Result<String> {
        self.render_below(self.upgraded_head(&self.settings)?)
    }

    /// The head in today's format, with these settings.
    pub(super) fn upgraded_head(&self, settings: &Settings) -> Result<String> {
        let mut head = self.head.clone();
        Settings { format: FORMAT, ..settings.clone() }.write(&mut head)?;
        let key = Front::find(&head)?.key(&head, KEY).map(|key| key.lines.start);
        if let Some(key) = key.filter(|key| layout_note(&head, *key).is_none()) {
            head.insert_str(key, &[KEEP_LAYOUT, self.line_end()].concat());
        }
        Front::find(&head)?.hide_if_second(&mut head, self.syntax);
        Ok(head)
    }

    pub(super) fn render_below(&self, mut out: String) -> Result<String> {
        let eol = self.line_end();
        let opening = thread::opening(
            &self.settings.thread,
            self.syntax,
            self.outcome.as_ref(),
            self.open_concerns.as_deref(),
        );
        let entries = self.all_entries().into_iter().map(|entry| thread::upgraded(&entry.raw, self.syntax));
        let entries = entries.collect::<Result<Vec<_>>>()?;
        let closing = thread::closing(self.syntax);
        let parts = opening
            .iter()
            .map(String::as_str)
            .chain(entries.iter().map(|text| &**text))
            .chain([closing.as_str()])
            .chain(self.typed.iter().map(|typed| typed.text.as_str()));
        for (place, part) in parts.enumerate() {
            out.extend((place > 0).then_some(eol));
            if eol == "\n" && !part.contains('\r') {
                out.extend([part, eol]);
            } else {
                out.extend(lines(part).flat_map(|line| [line.text, eol]));
            }
        }
        check_size(out.len())?;
        Ok(out)
    }
}

/// Where [`KEEP_LAYOUT`] starts, if it is the line above the one at `key`.
fn layout_note(head: &str, key: usize) -> Option<usize> {
    head[..key].trim_end().strip_suffix(KEEP_LAYOUT).map(str::len)
}

pub fn check_size(bytes: usize) -> Result<()> {
    if bytes > MAX_FILE {
        return Err(Error::new("it is past the limit of 16 MiB")
            .hint("Shorten the proposal, or go on in a new discussion that links to this one."));
    }
    Ok(())
}
