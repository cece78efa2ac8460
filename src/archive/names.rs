//! The files and the records that one proposal or commit message names.

use std::collections::{HashMap, HashSet};

use super::citations::names;
use crate::document::record::place;
use crate::repo::is_markdown;
use crate::text::path::{file_name, folder_of, joined};

/// A name that more files have says little.
const MOST_NAMESAKES: usize = 2;

#[derive(Default)]
pub struct Names {
    /// By a path, the end of one, or a URL, in the text's order.
    pub files: Vec<String>,
    /// The names of markdown files that are not found, as after a move.
    missing: HashSet<String>,
    /// From "ADR-12" and the like.
    numbers: HashSet<u32>,
}

impl Names {
    /// Among `files`, for a text that stands at `path`.
    pub fn in_text(text: &str, path: &str, files: &[String]) -> Self {
        let words = text.split(|c: char| c.is_whitespace() || "()[]<>\"'`,;:#*|?!".contains(c));
        let is_path = |word: &&str| word.contains(['.', '/']) || word.ends_with("file");
        let mut seen = HashSet::new();
        let words = words.map(|word| word.trim_end_matches('.')).filter(is_path);
        let words: Vec<&str> = words.filter(|word| seen.insert(*word)).collect();
        let mut by_name: HashMap<&str, Vec<&str>> =
            words.iter().map(|word| (file_name(word), Vec::new())).collect();
        for file in files.iter().filter(|file| *file != path) {
            by_name.entry(file_name(file)).and_modify(|paths| paths.push(file));
        }
        let mut named = Self { numbers: record_numbers(text), ..Self::default() };
        for word in words {
            let meant = meant_by(word, folder_of(path), &by_name[file_name(word)]);
            named.missing.extend((meant.is_empty() && is_markdown(word)).then(|| file_name(word).to_owned()));
            named.files.extend(meant.into_iter().map(str::to_owned));
        }
        named
    }

    pub(super) fn has_record(&self, path: &str) -> bool {
        self.files.iter().any(|file| file == path)
            || (place::beside(path).is_none() && self.missing.contains(file_name(path)))
            || place::number(path).is_some_and(|number| self.numbers.contains(&number))
    }
}

/// Those of the files with its name that a word means, in a text in this folder.
fn meant_by<'f>(word: &str, folder: &str, namesakes: &[&'f str]) -> Vec<&'f str> {
    let namesakes = || namesakes.iter().copied();
    let mut places = ["", folder].into_iter().filter_map(|folder| joined(folder, word));
    let exact = places.find_map(|place| namesakes().find(|path| *path == place));
    // A URL or an import has more before the path.
    let longer = || namesakes().filter(|path| names(path, word)).max_by_key(|path| path.len());
    let shorter: Vec<&str> = namesakes().filter(|path| names(word, path)).collect();
    match exact.or_else(longer) {
        Some(path) => vec![path],
        None if shorter.len() <= MOST_NAMESAKES => shorter,
        None => Vec::new(),
    }
}

fn record_numbers(text: &str) -> HashSet<u32> {
    let lower = text.to_ascii_lowercase();
    let number = |(at, kind): (usize, &str)| {
        let rest = lower[at + kind.len()..].trim_start_matches(['-', '_', ' ', '#']);
        rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
    };
    ["adr", "kep", "rfc"].into_iter().flat_map(|kind| lower.match_indices(kind)).filter_map(number).collect()
}
