//! The identifiers by which a text names a file: those that it has, and hardly any other file does.

use std::ops::Range;

use aho_corasick::{AhoCorasick, MatchKind};
use rayon::prelude::*;

use super::mentions::each_identifier;
use super::targets::kind;
use crate::archive::files::Files;
use crate::repo::{Repo, Snapshot, read_text};
use crate::rules::maps::{HashMap, HashSet};

/// Shorter ones, such as `to_s`, are everybody's.
const SHORTEST: usize = 6;
/// An interface and its implementation may both define a name.
const MOST_FILES: usize = 2;
const DEFINING_WORDS: [&str; 20] = [
    "class",
    "const",
    "def",
    "define",
    "enum",
    "fn",
    "fun",
    "func",
    "function",
    "interface",
    "message",
    "module",
    "object",
    "record",
    "service",
    "struct",
    "table",
    "trait",
    "type",
    "variable",
];

/// Those of the files that are asked about, each with whether one of these defines it.
#[derive(Default)]
pub struct Identifiers<'a>(HashMap<&'a str, bool>);

impl<'a> Identifiers<'a> {
    pub fn of(sources: impl IntoIterator<Item = &'a str>) -> Self {
        let mut all: HashMap<&str, bool> = HashMap::default();
        for source in sources {
            each_identifier(source, |at, name| {
                if name.trim_matches('_').len() >= SHORTEST {
                    *all.entry(name).or_default() |= is_defined_at(source, at, name);
                }
            });
        }
        Self(all)
    }

    /// Those that a text names. One that the files only use must stand in backticks.
    pub fn named_in(&self, text: &str) -> Vec<&'a str> {
        let mut named = Vec::new();
        if !self.0.is_empty() {
            each_identifier(text, |at, name| {
                let is_code = || text[..at].ends_with('`') || text[at + name.len()..].starts_with('`');
                let known = self.0.get_key_value(name).filter(|(_, is_defined)| **is_defined || is_code());
                named.extend(known.map(|(name, _)| *name));
            });
        }
        named.sort_unstable();
        named.dedup();
        named
    }

    /// Which of the `named` ones at most two files of the same kinds as `paths` define or, if those only use it, have.
    pub fn distinctive(
        &self,
        named: &HashSet<&'a str>,
        paths: &[String],
        commits: &[Snapshot<'_>],
        repo: &Repo,
        files: &Files,
    ) -> HashSet<&'a str> {
        let wanted: Vec<&'a str> = named.iter().copied().collect();
        let finder = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(&wanted);
        let Some(finder) = finder.ok().filter(|_| !wanted.is_empty()) else { return HashSet::default() };
        let kinds: HashSet<Option<&str>> = paths.iter().map(|path| kind(path)).collect();
        let root = repo.root();
        let had_by = |source: String| {
            let had = finder.find_iter(&source).filter(|found| is_whole_word(&source, found.range()));
            let had = had.map(|found| (found.start(), wanted[found.pattern().as_usize()]));
            let counting = had.filter(|(at, name)| !self.0[name] || is_defined_at(&source, *at, name));
            counting.map(|(_, name)| name).collect::<HashSet<&'a str>>()
        };
        let of_kind = files.all.par_iter().filter(|path| kinds.contains(&kind(path)));
        let had: Vec<_> = of_kind.map(|path| (path, read_text(&root.join(path)).ok().map(had_by))).collect();
        let committed = |path: &str| commits.iter().find_map(|commit| commit.text_at_hand(path)).map(had_by);
        let had = had.into_iter().filter_map(|(path, had)| had.or_else(|| committed(path)));
        let mut counts: HashMap<&str, usize> = HashMap::default();
        had.flatten().for_each(|name| *counts.entry(name).or_default() += 1);
        named
            .iter()
            .copied()
            .filter(|name| counts.get(name).is_none_or(|count| *count <= MOST_FILES))
            .collect()
    }
}

/// Whether these bytes are no part of a longer name.
pub fn is_whole_word(text: &str, span: Range<usize>) -> bool {
    let is_part = |c: char| c.is_ascii_alphanumeric() || c == '_';
    !text[..span.start].ends_with(is_part) && !text[span.end..].starts_with(is_part)
}

/// After a word such as `struct`, as a method of Go, or given a value at the left margin.
pub fn is_defined_at(source: &str, at: usize, name: &str) -> bool {
    let near = &source[source.ceil_char_boundary(at.saturating_sub(200))..at];
    let before = near.rsplit('\n').next().unwrap_or_default();
    let word = before.trim_end_matches([' ', '"']).rsplit([' ', '\t', '#', '@']).next().unwrap_or_default();
    let is_comment = ["//", "# ", "* ", "/*", "--"].iter().any(|mark| before.trim_start().starts_with(mark));
    (!is_comment && DEFINING_WORDS.iter().any(|defining| defining.eq_ignore_ascii_case(word)))
        || (before.starts_with("func (") && before.ends_with(") ") && before.matches('(').count() == 1)
        || (before.is_empty() && source[at + name.len()..].starts_with(" = "))
}
