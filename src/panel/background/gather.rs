//! Gathering the background once, and fitting it into each model's room.

use std::collections::{BTreeSet, HashSet};

use super::names::{Touched, identifiers_named, is_test};
use super::outline::outline;
use super::usage::{Names, Usage, usages};
use crate::archive;
use crate::error::Result;
use crate::panel::context::{numbered, readable};
use crate::panel::diff::FileDiff;
use crate::panel::mask::mask;
use crate::panel::room::take;
use crate::panel::tags::tagged;
use crate::providers::{cut, estimate_tokens};
use crate::repo::corpus::{Corpus, File};
use crate::repo::{Snapshot, is_markdown};
use crate::store::Discussion;
use crate::text::path::{file_name, folder_of, joined};
use crate::text::{clean, one_line, plural};

/// Of these, a folder's first is its guide.
const GUIDES: [&str; 6] = [
    "AGENTS.md",
    "CLAUDE.md",
    "GEMINI.md",
    ".github/copilot-instructions.md",
    ".cursorrules",
    "CONTRIBUTING.md",
];
const MOST_GUIDES: usize = 3;
const MOST_FILES: usize = 40;
const MOST_NAMES: usize = 80;
/// For a section's tags, and the sentence that says what is left out.
const FRAME_TOKENS: u64 = 50;

/// What is reviewed.
pub struct Subject<'a> {
    pub discussion: &'a Discussion,
    /// Masked.
    pub proposal: &'a str,
    pub diff: &'a [FileDiff],
    /// These are sent in any case.
    pub linked: &'a [String],
}

/// All of it is masked.
#[derive(Default)]
pub struct Background {
    commits: Vec<String>,
    /// Each path with its text.
    guides: Vec<(String, String)>,
    outline: Vec<String>,
    /// The changed files, and those that are named but not linked.
    files: Vec<(String, String)>,
    usages: Vec<Usage>,
}

/// What one prompt has of it.
#[derive(Default)]
pub struct Fitted {
    pub text: String,
    /// The files that it quotes, whole or in part.
    pub paths: BTreeSet<String>,
    room: u64,
}

impl Background {
    pub fn gather(subject: &Subject<'_>, snapshot: &Snapshot<'_>, corpus: &Corpus<'_>) -> Result<Self> {
        let Subject { discussion, proposal, diff, linked } = *subject;
        let repo = snapshot.repo();
        // Without its own file, the next turn has the same prefix.
        let all: Vec<&File> = corpus.files.iter().filter(|file| file.path != discussion.path).collect();
        let messages = discussion.range.as_ref().map(|range| repo.messages(range)).transpose()?;
        let commits: Vec<String> = messages.iter().flatten().map(|message| clean(&mask(message))).collect();
        let said = format!("{proposal}\n{}", commits.join("\n"));

        let mut changed: Vec<&FileDiff> = diff.iter().filter(|file| !file.is_unread).collect();
        changed.sort_by_key(|file| (is_markdown(&file.path), is_test(&file.path)));
        changed.truncate(MOST_FILES);
        let mut near: Vec<String> = changed.iter().map(|file| file.path.clone()).collect();
        near.extend(archive::Names::in_text(&said, &discussion.path, snapshot.all_files()).files);
        let near = first_distinct(near.into_iter().chain(linked.iter().cloned()), MOST_FILES);
        let texts = read(snapshot, near.iter().filter(|path| !linked.contains(path) || !diff.is_empty()))?;

        let mut sent = linked.to_vec();
        sent.extend(
            changed.iter().filter(|file| file.text.starts_with("(new ")).map(|file| file.path.clone()),
        );
        let named = if diff.is_empty() { identifiers_named(&said) } else { Vec::new() };
        let usages = usages(repo, corpus, &all, &names(named, &changed, &texts), [&near, &sent]);
        Ok(Self {
            commits,
            guides: read(snapshot, guides(snapshot, &near).iter())?,
            outline: outline(repo, &all, &near),
            files: texts.into_iter().filter(|(path, _)| !sent.contains(path)).collect(),
            usages,
        })
    }

    /// In `room` tokens at most. `sent` are the files that the prompt has whole already.
    pub fn fit(&self, room: u64, sent: &BTreeSet<String>) -> Fitted {
        let mut fitted = Fitted { room, ..Fitted::default() };
        let commits: Vec<String> = self.commits.iter().map(|message| format!("- {message}\n")).collect();
        fitted.add_list("the messages of the commits, oldest first", &commits, "message", room / 4);
        for (path, text) in self.guides.iter().filter(|(path, _)| !sent.contains(path)) {
            let share = room / 8 / self.guides.len() as u64;
            let facts = [("what", "the project's guide"), ("path", path)];
            if share > 2 * FRAME_TOKENS {
                fitted.add(&tagged("background", &facts, &cut(text, share)), [path]);
            }
        }
        fitted.add_list("the repository's folders and files", &self.outline, "folder", room / 12);

        let mut whole: HashSet<&String> = sent.iter().collect();
        let mut too_long = Vec::new();
        let for_usages = if self.usages.is_empty() { 0 } else { fitted.room / 3 };
        for (path, text) in self.files.iter().filter(|(path, _)| !sent.contains(path)) {
            let file = tagged("file", &[("path", path)], &numbered(text, 1..=usize::MAX));
            if estimate_tokens(&file) + for_usages + 4 * FRAME_TOKENS <= fitted.room {
                fitted.add(&file, [path]);
                whole.insert(path);
            } else {
                too_long.push(path.as_str());
            }
        }
        if !too_long.is_empty() {
            let note = format!("No room for the whole of: {}", one_line(&too_long.join(", "), 400));
            fitted.add(&tagged("omitted", &[], &note), []);
        }
        fitted.add_usages(&self.usages, &whole);
        fitted
    }
}

impl Fitted {
    /// Adds a part if it fits.
    fn add<'p>(&mut self, part: &str, paths: impl IntoIterator<Item = &'p String>) {
        if take(&mut self.room, part) {
            self.text.extend([part, "\n"]);
            self.paths.extend(paths.into_iter().cloned());
        }
    }

    fn add_list(&mut self, what: &str, items: &[String], noun: &str, room: u64) {
        let mut room = room.saturating_sub(FRAME_TOKENS);
        let mut kept: Vec<&str> =
            items.iter().map(String::as_str).filter(|item| take(&mut room, item)).collect();
        let left_out = format!("(No room for {}.)", plural(items.len() - kept.len(), noun));
        kept.extend((kept.len() < items.len()).then_some(left_out.as_str()));
        if !kept.is_empty() {
            self.add(&tagged("background", &[("what", what)], &kept.join("\n")), []);
        }
    }

    fn add_usages(&mut self, usages: &[Usage], whole: &HashSet<&String>) {
        let mut room = self.room.saturating_sub(2 * FRAME_TOKENS);
        let mut kept = Vec::new();
        let mut paths = Vec::new();
        for Usage { name, excerpts, has_more } in usages {
            let elsewhere = excerpts.iter().filter(|excerpt| !whole.contains(&excerpt.path));
            let text: String = elsewhere.clone().map(|excerpt| excerpt.text.as_str()).collect();
            let part = format!("`{name}`{}\n{text}", if *has_more { " (there may be more)" } else { "" });
            if !text.is_empty() && take(&mut room, &part) {
                kept.push(part);
                paths.extend(elsewhere.map(|excerpt| &excerpt.path));
            }
        }
        if !kept.is_empty() {
            let what = "where some of the names are defined and used, outside the files above";
            self.add(&tagged("background", &[("what", what)], &kept.join("\n")), paths);
        }
    }
}

/// `texts` has the new versions of the changed files.
fn names<'a>(named: Vec<&'a str>, changed: &[&'a FileDiff], texts: &'a [(String, String)]) -> Names<'a> {
    let mut touched = Touched::default();
    // Nothing depends on what a test defines, and it calls the same things as the change.
    let has_more_than_tests = changed.iter().any(|file| !is_test(&file.path) && !is_markdown(&file.path));
    for file in
        changed.iter().filter(|file| !(is_markdown(&file.path) || has_more_than_tests && is_test(&file.path)))
    {
        let text = texts.iter().find(|(path, _)| *path == file.path).map_or("", |(_, text)| text);
        touched.add(&file.text, text);
    }
    let followed = first_distinct([named, touched.defined, touched.fields].into_iter().flatten(), MOST_NAMES);
    Names {
        followed: followed.len(),
        all: first_distinct(followed.into_iter().chain(touched.used), MOST_NAMES),
    }
}

fn first_distinct<T: PartialEq>(items: impl Iterator<Item = T>, most: usize) -> Vec<T> {
    let mut kept = Vec::new();
    for item in items {
        if kept.len() < most && !kept.contains(&item) {
            kept.push(item);
        }
    }
    kept
}

/// Those that can be sent, each with its masked text.
fn read<'p>(
    snapshot: &Snapshot<'_>,
    paths: impl Iterator<Item = &'p String>,
) -> Result<Vec<(String, String)>> {
    let read = |path: &String| Ok(readable(snapshot, path)?.ok().map(|text| (path.clone(), text)));
    paths.map(read).filter_map(Result::transpose).collect()
}

/// The root's guide, and those of the folders above these files.
fn guides(snapshot: &Snapshot<'_>, near: &[String]) -> Vec<String> {
    let above = near.iter().flat_map(|path| path.match_indices('/').map(|(end, _)| &path[..end]));
    let folders: BTreeSet<&str> = above.chain([""]).collect();
    let guide = |folder: &str| {
        let mut paths = GUIDES.iter().filter_map(|name| joined(folder, name));
        paths.find(|path| {
            snapshot.blob(path).is_some() && (folder_of(path).is_empty() || file_name(path) != GUIDES[5])
        })
    };
    folders.into_iter().filter_map(guide).take(MOST_GUIDES).collect()
}
