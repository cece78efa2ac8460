//! The part of a prompt that all participants share: rules, proposal, files, and one block per entry.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;
use std::sync::Arc;

use serde_json::{Value, json};

use super::background::Background;
use super::context::{not_sent, numbered, readable};
use super::decisions::Decisions;
use super::diff::FileDiff;
use super::mask::mask;
use super::split::split;
use super::tags::tagged;
use crate::catalog::aliases::{alias, hide_vendors};
use crate::document::{Document, Entry, Event, Voter, in_full, short_revision};
use crate::error::{Error, Result};
use crate::providers::{Block, Request, cut, estimate_tokens};
use crate::repo::Snapshot;
use crate::rules::State;
use crate::text::{one_line, plural};

const RULES: &str = include_str!("../../templates/prompts/rules.md");
const LOOKUPS: &str = include_str!("../../templates/prompts/lookups.md");
const DIFF: &str = include_str!("../../templates/prompts/diff.md");
/// Named and linked files take this many tokens at most. A persona can look up the rest.
const CONTEXT_TOKENS: u64 = 60_000;
/// The same for the background. It takes half of the room at most, since lookups need the rest.
const BACKGROUND_TOKENS: u64 = 30_000;
/// The embedded engine takes long to read, and a diff in parts would repeat it in each.
const BRIEF_BACKGROUND_TOKENS: u64 = 1500;
/// The tokens kept free to say what is left out.
const FOR_THE_NOTE: u64 = 300;

/// All that a participant may be shown.
pub struct Material<'a> {
    pub path: &'a str,
    pub document: &'a Document,
    /// Masked.
    pub proposal: Rc<str>,
    pub snapshot: Snapshot<'a>,
    /// Empty unless it is a code review.
    pub diff: Rc<[FileDiff]>,
    /// The files that the discussion names or links to.
    pub files: Vec<String>,
    pub decisions: Rc<Decisions>,
}

/// How one model is shown the material.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct View<'a> {
    /// The tokens that the shared part may take.
    pub room: u64,
    pub with_lookups: bool,
    /// Only those who do not vote see votes.
    pub with_votes: bool,
    /// In a debate: whose replies are the assistant's.
    pub speaker: Option<&'a str>,
}

#[derive(Debug, Clone)]
pub struct Shared {
    system: Arc<str>,
    blocks: Vec<Block>,
    cache_marks: Vec<usize>,
    /// Its share of the diff.
    pub diff: Arc<str>,
    /// The other files of the repository that it holds.
    pub files: BTreeSet<String>,
    /// Those that its background quotes, whole or in part.
    pub quoted: BTreeSet<String>,
    /// What was left out, for the user.
    pub notes: Vec<String>,
}

impl Shared {
    /// One for each part of the diff, and at least one.
    pub fn build(
        material: &Material<'_>,
        background: Option<&Background>,
        state: &State<'_>,
        view: View<'_>,
    ) -> Result<Vec<Self>> {
        let system = RULES.replace("{lookups}", if view.with_lookups { LOOKUPS } else { "" })
            + if material.diff.is_empty() { "" } else { DIFF };
        let (document, title) = (material.document, mask(&material.document.title(material.path)));
        let facts =
            [("path", material.path), ("title", &title), ("revision", &short_revision(&document.revision))];
        let proposal = tagged("proposal", &facts, &material.proposal);
        let needed = estimate_tokens(&system) + estimate_tokens(&proposal);
        // A diff needs room for a few of its lines, beside the decisions and the thread.
        let least = if material.diff.is_empty() { 0 } else { 6 * FOR_THE_NOTE };
        let room = view.room.checked_sub(needed).filter(|room| *room >= least).ok_or_else(|| {
            Error::new(format!(
                "the proposal and the rules take about {} tokens, and this model has room for {}",
                needed + least,
                view.room
            ))
            .hint("Choose a model with a larger window, or split the proposal.")
        })?;
        let mut start = Self {
            system: system.into(),
            blocks: vec![Block::user(proposal).with_quotable(&*material.proposal)],
            cache_marks: vec![1],
            diff: Arc::default(),
            files: BTreeSet::new(),
            quoted: BTreeSet::new(),
            notes: Vec::new(),
        };
        let thread: Vec<(&Entry, Block)> =
            state.log.entries.iter().filter_map(|entry| Some((entry, entry_block(entry, view)?))).collect();
        let thread_size: u64 = thread.iter().map(|(_, block)| block.tokens()).sum();
        let room = room.saturating_sub(start.add_decisions(material, room / 3, view));
        let for_files = room - thread_size.min(room / 2);
        let parts = parts_of(&material.diff, for_files, room);
        let most =
            if view.with_lookups && parts.len() == 1 { BACKGROUND_TOKENS } else { BRIEF_BACKGROUND_TOKENS };
        let with_diff = |diff: String| {
            let mut shared = Self { diff: diff.into(), ..start.clone() };
            let mut spent = shared.add_files(material, for_files)?;
            // A short thread does not change its size, so later turns find it in the cache.
            let share = most.min(room.saturating_sub(spent) / 2).min(for_files.saturating_sub(spent));
            spent += background.map_or(0, |background| shared.add_background(background, share));
            shared.mark();
            shared.add_thread(state, thread.clone(), room.saturating_sub(spent));
            shared.mark();
            Ok(shared)
        };
        parts.into_iter().map(with_diff).collect()
    }

    /// The whole request, with one participant's task last.
    pub fn with_task(&self, task: String, schema: Arc<Value>) -> Request {
        let blocks = self.blocks.iter().cloned().chain([Block::user(task)]).collect();
        Request {
            system: self.system.clone(),
            blocks,
            cache_marks: self.cache_marks.clone(),
            schema,
            effort: None,
        }
    }

    fn mark(&mut self) {
        self.cache_marks.push(self.blocks.len());
        self.cache_marks.dedup();
    }

    /// Returns their size.
    fn add_decisions(&mut self, material: &Material<'_>, room: u64, view: View<'_>) -> u64 {
        let part = material.decisions.part(room, view.with_lookups);
        let size = estimate_tokens(&part.text);
        self.files.extend(part.paths);
        self.notes.extend(part.notes);
        self.blocks.extend((size > 0).then(|| Block::user(part.text)));
        size
    }

    /// Returns its size.
    fn add_background(&mut self, background: &Background, room: u64) -> u64 {
        let fitted = background.fit(room, &self.files);
        let size = estimate_tokens(&fitted.text);
        self.quoted = fitted.paths;
        self.blocks.extend((size > 0).then(|| Block::user(fitted.text)));
        size
    }

    /// Adds the diff and the files that fit, each whole, and returns their size.
    fn add_files(&mut self, material: &Material<'_>, room: u64) -> Result<u64> {
        let mut parts = Vec::from_iter((!self.diff.is_empty()).then(|| self.diff.to_string()));
        let decided = self.files.clone();
        let mut left_out = Vec::new();
        let mut spent = estimate_tokens(&self.diff);
        let limit = room.min(spent + CONTEXT_TOKENS);
        // `part` gives the text, and whether that is the file's own.
        let mut add = |path: &str, part: &dyn Fn() -> Result<(String, bool)>| {
            // Once the room is all but gone, no more files are read.
            let is_full = spent + 2 * FOR_THE_NOTE > limit;
            match if is_full { None } else { Some(part()?) } {
                Some((part, is_sent)) if spent + estimate_tokens(&part) + FOR_THE_NOTE <= limit => {
                    spent += estimate_tokens(&part);
                    parts.push(part);
                    self.files.extend(is_sent.then(|| path.to_owned()));
                }
                _ => left_out.push(path.to_owned()),
            }
            Ok::<_, Error>(())
        };
        for path in material.files.iter().filter(|path| !decided.contains(*path)) {
            add(path, &|| {
                let text = readable(&material.snapshot, path)?;
                let shown =
                    text.as_ref().map_or_else(|why| not_sent(why), |text| numbered(text, 1..=usize::MAX));
                Ok((tagged("file", &[("path", path)], &shown), text.is_ok()))
            })?;
        }
        if !left_out.is_empty() {
            let note = format!(
                "{} did not fit: {}",
                plural(left_out.len(), "file"),
                one_line(&left_out.join(", "), 600)
            );
            parts.push(tagged("omitted", &[], &note));
            self.notes.push(note);
        }
        self.blocks.extend((!parts.is_empty()).then(|| Block::user(parts.join("\n"))));
        Ok(spent + if left_out.is_empty() { 0 } else { FOR_THE_NOTE })
    }

    fn add_thread(&mut self, state: &State<'_>, mut thread: Vec<(&Entry, Block)>, room: u64) {
        if thread.iter().map(|(_, block)| block.tokens()).sum::<u64>() > room {
            self.fold(state, &mut thread, room);
        }
        // OpenAI finds a cached prefix only at a mark, so the last turn's mark is set again.
        let last_turn = thread.iter().filter_map(|(entry, _)| entry.turn).max();
        let before_last_turn =
            thread.iter().position(|(entry, _)| entry.turn.is_some() && entry.turn == last_turn);
        for (place, (_, block)) in thread.into_iter().enumerate() {
            if Some(place) == before_last_turn {
                self.mark();
            }
            self.blocks.push(block);
        }
    }

    /// Drops the oldest entries, but keeps the open concerns and each speaker's latest word.
    fn fold(&mut self, state: &State<'_>, thread: &mut Vec<(&Entry, Block)>, room: u64) {
        let concerns: Vec<String> = state
            .concerns
            .open()
            .map(|concern| format!("- {}: {}", alias(&concern.entry.author.name), concern.text))
            .collect();
        let concerns = cut(&mask(&concerns.join("\n")), room / 3);
        let comments = thread.iter().map(|(entry, _)| *entry).filter(|entry| entry.is_comment());
        // Each speaker's latest comment with a vote, and their latest without one.
        let latest: HashMap<_, _> =
            comments.map(|entry| ((entry.author.voter(), entry.vote.is_some()), entry.id)).collect();
        let kept: HashSet<_> = latest.into_values().collect();
        let room = room.saturating_sub(estimate_tokens(&concerns) + 60);
        let mut size: u64 = thread.iter().map(|(_, block)| block.tokens()).sum();
        let before = thread.len();
        thread.retain(|(entry, block)| {
            let keep = size <= room || kept.contains(&entry.id);
            size -= if keep { 0 } else { block.tokens() };
            keep
        });
        let mut note =
            format!("The {} oldest of {before} entries did not fit and are left out.", before - thread.len());
        if size > room {
            let share = room / thread.len() as u64;
            thread
                .iter_mut()
                .for_each(|(_, block)| *block = Block::new(block.role, cut(&block.text, share).into()));
            note.push_str(" Long ones among the rest are shortened.");
        }
        let still_open = if concerns.is_empty() {
            String::new()
        } else {
            format!("\nThese concerns are open:\n{concerns}")
        };
        self.blocks.push(Block::user(tagged("omitted", &[], &format!("{note}{still_open}"))));
        self.notes.push(note);
    }
}

/// The diff whole if it fits in `for_files`, and else in parts that leave room for files and lookups.
fn parts_of(diff: &[FileDiff], for_files: u64, room: u64) -> Vec<String> {
    let mut whole = split(diff, for_files.saturating_sub(FOR_THE_NOTE));
    if whole.len() < 2 {
        return vec![whole.pop().unwrap_or_default()];
    }
    // The size does not follow a short thread, so parts that are paid for stay the same as it grows.
    split(diff, for_files.min(room * 3 / 4) - FOR_THE_NOTE)
}

fn entry_block(entry: &Entry, view: View<'_>) -> Option<Block> {
    let is_shown = match &entry.event {
        None => entry.says_something() || view.with_votes,
        Some(Event::Pass | Event::Decided(_) | Event::Lapsed | Event::Round { .. } | Event::Stopped) => false,
        Some(Event::Grouped { .. } | Event::Unknown { .. }) => false,
        // A summary would tell who holds the majority.
        Some(Event::Summary) => view.with_votes,
        Some(_) => true,
    };
    if !is_shown {
        return None;
    }
    let body = hide_vendors(&mask(&in_full(entry)));
    if entry.is_comment()
        && view.speaker.is_some_and(|speaker| entry.author.voter() == Voter::Participant(speaker))
    {
        return Some(Block::assistant(
            json!({"comment": body, "vote": entry.vote.map_or("NONE", |vote| vote.word())}).to_string(),
        ));
    }
    let role = if entry.author.is_person() { "person" } else { "panel" };
    let author = if entry.author.is_person() { &entry.author.name } else { alias(&entry.author.name) };
    let (label, revision) = (
        entry
            .label()
            .filter(|_| view.with_votes || !entry.is_comment())
            .map(|label| label.split(' ').map(alias).collect::<Vec<_>>().join(" ")),
        short_revision(&entry.revision),
    );
    let mut facts = vec![("by", author), ("role", role), ("read-revision", &revision)];
    facts.extend(label.as_deref().map(|label| (if entry.is_comment() { "vote" } else { "event" }, label)));
    Some(Block::user(tagged("entry", &facts, &body)))
}
