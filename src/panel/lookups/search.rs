//! All searches of one step, in one pass over the commit's files.

use std::cell::LazyCell;
use std::fmt::Write;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::Instant;

use regex::bytes::{Regex, RegexBuilder};

use super::request::Query;
use crate::archive::scope::{Scope, named_scope};
use crate::document::MAX_FILE;
use crate::panel::context::{decoded, masked_text};
use crate::repo::Repo;
use crate::repo::corpus::{Corpus, File, Read};
use crate::text::{lines, one_line, plural};

/// Past this many matching lines, only the files are named.
const MOST_MATCHES: usize = 100;
const MOST_IN_A_FILE: usize = 30;
/// A search ends once this many files match.
const MOST_FILES: usize = 150;
const FILES_AT_A_TIME: usize = 512;
const LONGEST_LINE: usize = 240;
const COMPILED_BYTES: usize = 256 << 10;
/// A pattern's time is checked after each piece of this size.
const PIECE: usize = 8 << 10;
/// A pattern starts with this much time, and earns more with each byte, ten times what an ordinary one
/// needs. It can save up to twice its start.
const FREE_NANOS: i64 = 400_000_000;
const NANOS_A_BYTE: i64 = 50;

struct Search {
    regex: Regex,
    lines_around: usize,
    within: Vec<Scope>,
    /// Plain text cannot run away, however busy the machine is.
    is_plain_text: bool,
    nanos_left: AtomicI64,
    /// By path.
    found: Vec<(String, Matches)>,
    not_fetched: usize,
}

/// Those of one file.
struct Matches {
    count: usize,
    shown: String,
}

/// The answer to each query, in about `bytes`.
pub fn search(repo: &Repo, corpus: &Corpus<'_>, queries: &[&Query<'_>], bytes: usize) -> Vec<String> {
    let mut searches: Vec<Result<Search, String>> =
        queries.iter().map(|query| Search::new(query, corpus)).collect();
    for files in corpus.files.chunks(FILES_AT_A_TIME) {
        let mut open: Vec<&mut Search> =
            searches.iter_mut().flatten().filter(|one| !one.has_ended()).collect();
        let files: Vec<&File> =
            files.iter().filter(|file| open.iter().any(|search| search.covers(&file.path))).collect();
        let results = corpus.read(&files, MAX_FILE, |path, bytes| search_file(&open, path, bytes));
        for (file, result) in files.iter().zip(results) {
            match result {
                Read::Done(found) if !found.is_empty() && !repo.is_ignored(&file.path) => {
                    for (place, matches) in found {
                        open[place].found.push((file.path.clone(), matches));
                    }
                }
                Read::Missing => {
                    open.iter_mut().for_each(|one| one.not_fetched += usize::from(one.covers(&file.path)));
                }
                _ => {}
            }
        }
    }
    searches.into_iter().map(|search| search.map_or_else(|why| why, |search| search.answer(bytes))).collect()
}

/// The matches, each with its search's place. They are matches of the masked text, so that no search
/// can spell out a credential.
fn search_file(searches: &[&mut Search], path: &str, bytes: &[u8]) -> Vec<(usize, Matches)> {
    let Ok((text, ..)) = decoded(bytes) else { return Vec::new() };
    let masked = LazyCell::new(|| masked_text(path, bytes).unwrap_or_default());
    let likely = searches.iter().enumerate().filter(|(_, one)| one.covers(path) && one.occurs_in(&text));
    likely.filter_map(|(place, search)| Some((place, search.matches(path, &masked)?))).collect()
}

impl Search {
    fn new(query: &Query<'_>, corpus: &Corpus<'_>) -> Result<Self, String> {
        let pattern = if query.is_regex { query.pattern.to_owned() } else { regex::escape(query.pattern) };
        // Unicode's classes are large, and its word boundaries slow.
        let regex = RegexBuilder::new(&pattern)
            .unicode(!pattern.is_ascii() || pattern.contains("\\p"))
            .case_insensitive(query.ignores_case)
            .multi_line(true)
            .crlf(true)
            .size_limit(COMPILED_BYTES)
            .build()
            .map_err(|error| match error {
                regex::Error::CompiledTooBig(_) => {
                    "The pattern is too large. Write a simpler one.".to_owned()
                }
                error => {
                    format!("The pattern is broken. Mend it, or use \"search\" for exact text.\n{error}")
                }
            })?;
        Ok(Self {
            regex,
            lines_around: query.lines_around,
            within: scopes(query.within, corpus)?,
            is_plain_text: pattern == regex::escape(query.pattern),
            nanos_left: AtomicI64::new(FREE_NANOS),
            found: Vec::new(),
            not_fetched: 0,
        })
    }

    fn covers(&self, path: &str) -> bool {
        self.within.is_empty() || self.within.iter().any(|scope| scope.covers(path))
    }

    fn has_ended(&self) -> bool {
        self.found.len() >= MOST_FILES || self.is_runaway()
    }

    fn is_runaway(&self) -> bool {
        !self.is_plain_text && self.nanos_left.load(Ordering::Relaxed) < 0
    }

    /// Pieces end with a line, unless one line is longer than a piece.
    fn occurs_in(&self, text: &str) -> bool {
        let mut rest = text.as_bytes();
        while !self.is_runaway() {
            let end = match rest.get(..PIECE) {
                Some(piece) => memchr::memrchr(b'\n', piece).map_or(PIECE, |end| end + 1),
                None => rest.len(),
            };
            let began = Instant::now();
            let is_match = self.regex.is_match(&rest[..end]);
            let earned = end as i64 * NANOS_A_BYTE - began.elapsed().as_nanos() as i64;
            let settle = |left: i64| if left < 0 { left } else { (left + earned).min(2 * FREE_NANOS) };
            self.nanos_left.update(Ordering::Relaxed, Ordering::Relaxed, settle);
            rest = &rest[end..];
            if is_match || rest.is_empty() {
                return is_match;
            }
        }
        false
    }

    fn matches(&self, path: &str, text: &str) -> Option<Matches> {
        let all: Vec<&str> = lines(text).map(|line| line.text).collect();
        let matching: Vec<usize> = (0..all.len()).filter(|place| self.occurs_in(all[*place])).collect();
        let mut shown = String::new();
        let mut next = 0;
        for place in matching.iter().take(MOST_IN_A_FILE) {
            let first = place.saturating_sub(self.lines_around).max(next);
            shown.extend((self.lines_around > 0 && (next == 0 || first > next)).then_some("--\n"));
            next = all.len().min(place + self.lines_around + 1);
            for (index, line) in all.iter().enumerate().take(next).skip(first) {
                let line = if self.lines_around == 0 { line.trim() } else { line };
                let end = line.floor_char_boundary(LONGEST_LINE);
                let (line, more) = (&line[..end], if end < line.len() { "…" } else { "" });
                let _ = match matching.binary_search(&index) {
                    Ok(_) => writeln!(shown, "{path}:{}: {line}{more}", index + 1),
                    Err(_) => writeln!(shown, "{} {line}{more}", index + 1),
                };
            }
        }
        if matching.len() > MOST_IN_A_FILE {
            let _ = writeln!(shown, "({} more in this file)", matching.len() - MOST_IN_A_FILE);
        }
        (!matching.is_empty()).then_some(Matches { count: matching.len(), shown })
    }

    fn answer(&self, bytes: usize) -> String {
        if self.is_runaway() {
            return "The pattern takes too long, and was stopped. Write a simpler one.".to_owned();
        }
        let mut answer = String::new();
        let mut count = 0;
        let mut others = Vec::new();
        for (path, matches) in &self.found {
            let fits = count < MOST_MATCHES && answer.len() + matches.shown.len() < bytes * 3 / 4;
            if fits || answer.is_empty() {
                answer += &matches.shown;
                count += matches.count.min(MOST_IN_A_FILE);
            } else {
                others.push(format!("{path} ({})", matches.count));
            }
        }
        if self.found.is_empty() {
            answer += "No match.\n";
            answer.extend(
                self.regex.as_str().contains("\\|").then_some("(Here | means \"or\", and \\| a bar.)\n"),
            );
        }
        if !others.is_empty() {
            let _ = writeln!(answer, "More matches are in: {}", one_line(&others.join(", "), bytes / 5));
        }
        if self.found.len() >= MOST_FILES {
            answer += "(The search ended early. Narrow the pattern, or name a folder.)\n";
        }
        if self.not_fetched > 0 {
            let _ = writeln!(
                answer,
                "(Not searched: {} that this clone lacks.)",
                plural(self.not_fetched, "file")
            );
        }
        answer
    }
}

/// A misspelt folder is an error, since "no match" would pass for a finding.
fn scopes(written: &str, corpus: &Corpus<'_>) -> Result<Vec<Scope>, String> {
    let has_files = |scope: &Scope| corpus.files.iter().any(|file| scope.covers(&file.path));
    let scope = |word: &str| {
        let word = word.trim_matches(['"', '\'', '`']);
        let anywhere = if word.starts_with("*.") { "**/" } else { "" };
        named_scope(&format!("{anywhere}{word}")).ok().flatten().filter(has_files)
    };
    if let Some(with_spaces) = scope(written) {
        return Ok(vec![with_spaces]);
    }
    if written.split(' ').any(|word| ["", ".", "./", "/"].contains(&word)) {
        return Ok(Vec::new());
    }
    written
        .split(' ')
        .map(|word| scope(word).ok_or_else(|| format!("No tracked file is in {word}.")))
        .collect()
}
