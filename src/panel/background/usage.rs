//! Where some identifiers are defined and used.

use std::collections::{HashMap, HashSet};

use aho_corasick::{AhoCorasick, MatchKind};

use super::names::{defines, depth, is_test, is_use};
use crate::archive::is_whole_word;
use crate::panel::context::{decoded, masked_text, numbered};
use crate::repo::corpus::{Corpus, File, Read};
use crate::repo::{Repo, is_markdown};
use crate::text::path::file_name;
use crate::text::{lines, one_line};

/// The search goes outward from the subject, and ends at either limit.
const MOST_FILES: usize = 4096;
const MOST_BYTES: usize = 8 << 20;
const FILES_AT_A_TIME: usize = 256;
/// A larger file is data, or was generated.
const LARGEST_FILE: usize = 400_000;
/// Masking takes time, so lines are quoted from this many files.
const MOST_QUOTED_FILES: usize = 80;
/// A name with more definitions belongs to everybody, and so does one with none and more uses.
const MOST_DEFINITIONS: usize = 6;
const MOST_USES_IF_UNDEFINED: usize = 12;
const DEFINITIONS_SHOWN: usize = 2;
const DEFINITION_LINES: usize = 30;
const USES_SHOWN: usize = 12;

/// Identifiers, the most telling first.
pub struct Names<'a> {
    pub all: Vec<&'a str>,
    /// The first so many are followed to their uses. Of the others, only a sole definition is shown.
    pub followed: usize,
}

pub struct Usage {
    pub name: String,
    /// Its definitions, and then its uses.
    pub excerpts: Vec<Excerpt>,
    pub has_more: bool,
}

pub struct Excerpt {
    pub path: String,
    pub text: String,
}

#[derive(Clone, Copy)]
struct Occurrence<'a> {
    file: &'a File,
    line: usize,
    is_definition: bool,
}

/// For each name that is distinctive, in their order. `near` are the files that the review is about,
/// and `sent` those that the prompt has anyway.
pub fn usages(
    repo: &Repo,
    corpus: &Corpus<'_>,
    files: &[&File],
    Names { all: names, followed }: &Names<'_>,
    [near, sent]: [&[String]; 2],
) -> Vec<Usage> {
    if names.is_empty() {
        return Vec::new();
    }
    // The decisions have a part of their own in the prompt.
    let files: Vec<&File> = files.iter().copied().filter(|file| !repo.is_record(&file.path)).collect();
    let (found, is_complete) = occurrences(corpus, &nearest_first(&files, near), names);
    let sent: HashSet<&String> = sent.iter().collect();
    let mut chosen = Vec::new();
    for (place, (name, all)) in names.iter().zip(found).enumerate() {
        let (mut definitions, mut uses): (Vec<_>, Vec<_>) =
            all.into_iter().partition(|one| one.is_definition);
        if place >= *followed {
            uses.clear();
            definitions.truncate(usize::from(definitions.len() == 1));
        }
        if definitions.len() > MOST_DEFINITIONS
            || (definitions.is_empty() && uses.len() > MOST_USES_IF_UNDEFINED)
        {
            continue;
        }
        for list in [&mut definitions, &mut uses] {
            list.retain(|one| !sent.contains(&one.file.path));
        }
        let has_more = !is_complete || definitions.len() > DEFINITIONS_SHOWN || uses.len() > USES_SHOWN;
        definitions.truncate(DEFINITIONS_SHOWN);
        definitions.extend(spread(uses).into_iter().take(USES_SHOWN));
        chosen.push((name, definitions, has_more));
    }
    let texts = masked_texts(repo, corpus, chosen.iter().flat_map(|(_, all, _)| all).map(|one| one.file));
    let usage = |(name, all, has_more): &(&&str, Vec<Occurrence<'_>>, bool)| {
        let excerpt = |one: &Occurrence<'_>| excerpt(name, one, texts.get(one.file.path.as_str())?);
        let excerpts: Vec<Excerpt> = all.iter().filter_map(excerpt).collect();
        Usage { name: (**name).to_owned(), has_more: *has_more || excerpts.len() < all.len(), excerpts }
    };
    chosen.iter().map(usage).collect()
}

/// Code of the subject's kind comes before other files, and tests after what they test.
fn nearest_first<'a>(files: &[&'a File], near: &[String]) -> Vec<&'a File> {
    let kind = |path: &str| file_name(path).rsplit_once('.').map(|(_, kind)| kind.to_owned());
    let kinds: HashSet<_> = near.iter().map(|path| kind(path)).collect();
    let folders: HashSet<&str> =
        near.iter().flat_map(|path| path.match_indices('/').map(|(end, _)| &path[..end])).collect();
    let mut files = files.to_vec();
    files.sort_by_cached_key(|File { path, .. }| {
        let shared = path.match_indices('/').take_while(|(end, _)| folders.contains(&path[..*end])).count();
        (is_markdown(path), !kinds.contains(&kind(path)), is_test(path), std::cmp::Reverse(shared))
    });
    files
}

/// Those of each name, and whether all files were searched.
fn occurrences<'a>(
    corpus: &Corpus<'_>,
    files: &[&'a File],
    names: &[&str],
) -> (Vec<Vec<Occurrence<'a>>>, bool) {
    let mut found = vec![Vec::new(); names.len()];
    let Ok(finder) = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(names) else {
        return (found, false);
    };
    let mut bytes_read = 0;
    for (number, files) in files.chunks(FILES_AT_A_TIME).enumerate() {
        if number * FILES_AT_A_TIME >= MOST_FILES || bytes_read >= MOST_BYTES {
            return (found, false);
        }
        let results = corpus.read(files, LARGEST_FILE, |path, bytes| {
            (bytes.len(), decoded(bytes).map(|(text, ..)| find_in(&finder, path, &text)).unwrap_or_default())
        });
        for (file, result) in files.iter().copied().zip(results) {
            let Read::Done((size, places)) = result else { continue };
            bytes_read += size;
            for (name, line, is_definition) in places {
                found[name].push(Occurrence { file, line, is_definition });
            }
        }
    }
    (found, true)
}

/// Each name's place among the names, its line, and whether that defines it.
fn find_in(finder: &AhoCorasick, path: &str, text: &str) -> Vec<(usize, usize, bool)> {
    let mut all = (1..).zip(lines(text)).peekable();
    let mut places = Vec::new();
    for found in finder.find_iter(text).filter(|found| is_whole_word(text, found.range())) {
        while all.next_if(|(_, line)| line.next <= found.start()).is_some() {}
        let Some((number, line)) = all.peek().filter(|(_, line)| line.text.len() < 400) else { continue };
        let (at, name) = (found.start() - line.start, &text[found.range()]);
        let is_definition = !is_markdown(path) && defines(line.text, at, name);
        if is_definition || is_use(line.text, at, name) {
            places.push((found.pattern().as_usize(), *number, is_definition));
        }
    }
    places.dedup_by_key(|(name, line, _)| (*name, *line));
    places
}

/// Each file's first use comes before any file's second.
fn spread(mut uses: Vec<Occurrence<'_>>) -> Vec<Occurrence<'_>> {
    let mut counts: HashMap<&str, usize> = HashMap::new();
    uses.sort_by_cached_key(|one| *counts.entry(&one.file.path).and_modify(|count| *count += 1).or_default());
    uses
}

fn masked_texts<'a>(
    repo: &Repo,
    corpus: &Corpus<'_>,
    files: impl Iterator<Item = &'a File>,
) -> HashMap<&'a str, String> {
    let mut seen = HashSet::new();
    let sendable = files.filter(|file| seen.insert(&file.path) && !repo.is_ignored(&file.path));
    let files: Vec<&File> = sendable.take(MOST_QUOTED_FILES).collect();
    let texts = files.iter().zip(corpus.read(&files, LARGEST_FILE, masked_text));
    texts
        .filter_map(|(file, text)| match text {
            Read::Done(Ok(text)) => Some((file.path.as_str(), text)),
            _ => None,
        })
        .collect()
}

fn excerpt(
    name: &str,
    Occurrence { file, line, is_definition }: &Occurrence<'_>,
    text: &str,
) -> Option<Excerpt> {
    let mut from_there = lines(text).skip(line - 1).map(|line| line.text);
    // The name may have been part of a secret, or of a discussion's thread.
    let first = from_there.next().filter(|first| first.contains(name))?;
    let path = file.path.clone();
    if !is_definition {
        return Some(Excerpt { text: format!("{path}:{line}: {}\n", one_line(first, 160)), path });
    }
    let is_inside = |line: &&str| depth(line).is_none_or(|inner| Some(inner) > depth(first));
    let length = from_there.take(DEFINITION_LINES).take_while(is_inside).count();
    let cut = if length == DEFINITION_LINES { "…\n" } else { "" };
    Some(Excerpt {
        text: format!("Defined in {path}:\n{}{cut}", numbered(text, *line..=line + length)),
        path,
    })
}
