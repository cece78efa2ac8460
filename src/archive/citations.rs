//! `path:line` in a reply: finding citations, and marking those that point at nothing.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::HashMap;

use percent_encoding::percent_decode_str;

use crate::repo::Snapshot;
use crate::text::path::file_name;
use crate::text::{Fences, lines};

pub const NO_FILE: &str = " [no such file]";
const NO_LINE: &str = " [no such line]";
/// Endings that make a bare name a file's, and not a host's such as `example.com:443`.
const SOURCE_ENDINGS: &str = "c cc cpp cs css ex go h hpp html java js json jsx kt lua md php \
    proto py rb rs scala sh sql swift tf toml ts tsx txt xml yaml yml";
/// In bytes. No more of a line is taken for a path.
const LONGEST_PATH: usize = 400;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Citation<'a> {
    /// The likeliest reading: prose does not show where a path with a space or a bracket begins.
    pub path: &'a str,
    /// The last line that it names.
    pub line: usize,
    /// Where a mark would go.
    pub end: usize,
    /// The words that end in the path, which hold its other readings.
    lead: &'a str,
}

pub fn citations(body: &str) -> Vec<Citation<'_>> {
    let mut found = Vec::new();
    let mut fences = Fences::default();
    for line in lines(body).filter(|line| !fences.is_code(line.text)) {
        let mut read = 0;
        for (colon, _) in line.text.match_indices(':') {
            if colon < read {
                continue;
            }
            let start = line.text.ceil_char_boundary(colon.saturating_sub(LONGEST_PATH)).max(read);
            if let Some(cited) = citation(&line.text[start..colon], &line.text[colon + 1..]) {
                read = colon + 1 + cited.end;
                found.push(Citation { end: line.start + read, ..cited });
            }
        }
    }
    found
}

/// Of the text before and after a colon. Its `end` counts from the colon.
fn citation<'a>(lead: &'a str, rest: &str) -> Option<Citation<'a>> {
    let length =
        rest.bytes().take(40).take_while(|byte| byte.is_ascii_digit() || b"-:".contains(byte)).count();
    let numbers = rest[..length].trim_end_matches(['-', ':']);
    let line = numbers.split(':').next()?.rsplit('-').next()?.parse().ok()?;
    let after = &rest[numbers.len()..];
    let path =
        quoted_path(lead).filter(|_| after.starts_with(['`', '>', '"'])).unwrap_or_else(|| bare_path(lead));
    let ending = path.rsplit_once('.').map_or("", |(_, ending)| ending);
    let is_path = (path.contains('/') && ending.starts_with(char::is_alphabetic) && !ending.contains('/'))
        || SOURCE_ENDINGS.split(' ').any(|known| known == ending);
    let is_version =
        after.strip_prefix('.').is_some_and(|more| more.starts_with(|c: char| c.is_ascii_digit()));
    let is_in_url = lead.rsplit([' ', '(', '[']).next().is_some_and(|word| word.contains("://"));
    // A mark inside a code span or a link's target would become part of it.
    let before = &lead[..lead.len() - path.len()];
    let closers = [("", "`"), ("](", ")"), ("](<", ">)")];
    let closer =
        closers.iter().find(|(opener, closer)| before.ends_with(opener) && after.starts_with(closer));
    (is_path && !is_version && !is_in_url && !path.starts_with('/')).then(|| Citation {
        path: from_any_folder(path),
        line,
        end: numbers.len() + closer.map_or(0, |(_, closer)| closer.len()),
        lead,
    })
}

/// All since an opening quote, if its first word starts a path that goes on after a space.
fn quoted_path(lead: &str) -> Option<&str> {
    let inside = &lead[lead.rfind(['`', '<', '"'])? + 1..];
    let (_, name) = inside.split_once(' ')?.0.rsplit_once('/')?;
    (!name.contains(['.', ':', ','])).then_some(inside)
}

/// The last word, with the brackets that open and close inside it.
fn bare_path(lead: &str) -> &str {
    let mut depth = 0;
    let mut start = lead.len();
    for (at, c) in lead.char_indices().rev() {
        match c {
            ')' | ']' | '}' => depth += 1,
            '(' | '[' | '{' if depth > 0 => depth -= 1,
            _ if c.is_alphanumeric() || "/._-+@~$%\\".contains(c) || ('\u{300}'..'\u{370}').contains(&c) => {}
            _ => break,
        }
        start = at;
    }
    // Chinese and Japanese put no space before a path.
    let word = &lead[start..];
    let folder = word.split(['/', '.']).next().unwrap_or(word);
    let own = folder.rsplit(is_unspaced).next().filter(|own| !own.is_empty()).unwrap_or(folder);
    &word[folder.len() - own.len()..]
}

fn is_unspaced(c: char) -> bool {
    c >= '\u{2e80}'
}

/// Without the `./`, `../` or `src/.../` that says nothing of where the file is.
fn from_any_folder(path: &str) -> &str {
    let known = path.rsplit("../").next().unwrap_or(path);
    known.rsplit("…/").next().unwrap_or(known).trim_start_matches("./")
}

impl<'a> Citation<'a> {
    /// Each path that the writer may have meant, the longest first.
    fn readings(&self) -> impl Iterator<Item = Cow<'a, str>> {
        let Self { lead, path, .. } = *self;
        let starts_word = move |at: &usize| {
            let previous = lead[..*at].trim_end_matches(['.', '_', '-', '+', '@', '~']).chars().next_back();
            let follows_prose = previous.is_some_and(is_unspaced);
            // The `file.py` of `src/my file.py` is not some other folder's `file.py`.
            let is_bare_end =
                lead.len() - at < path.len() && path.contains('/') && !lead[*at..].contains('/');
            follows_prose || (!is_bare_end && previous.is_none_or(|c| !c.is_alphanumeric() && c != '/'))
        };
        let written = lead.char_indices().map(|(at, _)| at).filter(starts_word).map(move |at| &lead[at..]);
        // A diff's headers put `a/` and `b/` before a path.
        let in_diff = path.strip_prefix("a/").or(path.strip_prefix("b/"));
        written.map(from_any_folder).chain(in_diff).flat_map(|path| {
            let decoded = path.contains(['%', '\\']).then(|| {
                let path = percent_decode_str(path).decode_utf8_lossy();
                [path.replace('\\', ""), path.replace('\\', "/")]
            });
            std::iter::once(Cow::from(path)).chain(decoded.into_iter().flatten().map(Cow::from))
        })
    }
}

/// Whether `cited` is this path, or its end, as in `cache.rs` for `src/cache.rs`.
pub fn names(cited: &str, path: &str) -> bool {
    path.strip_suffix(cited).is_some_and(|folder| folder.is_empty() || folder.ends_with('/'))
}

/// Checks the citations of one reply against a commit.
pub struct Checker<'a> {
    snapshot: &'a Snapshot<'a>,
    own_path: &'a str,
    by_name: OnceCell<HashMap<&'a str, Vec<&'a str>>>,
    /// For each path as cited, the lines of the longest file that it names.
    lengths: HashMap<String, Option<usize>>,
}

impl<'a> Checker<'a> {
    /// `own_path` may be uncommitted, and is not checked.
    pub fn new(snapshot: &'a Snapshot<'a>, own_path: &'a str) -> Self {
        Self { snapshot, own_path, by_name: OnceCell::new(), lengths: HashMap::new() }
    }

    /// Marks each citation that the commit does not bear out.
    pub fn mark(&mut self, body: &str) -> String {
        if self.snapshot.is_unborn() {
            return body.to_owned();
        }
        let mut marked = String::new();
        let mut copied = 0;
        for cited in citations(body) {
            let mark = self.mark_for(&cited);
            if !body[cited.end..].starts_with(mark) {
                marked.extend([&body[copied..cited.end], mark]);
                copied = cited.end;
            }
        }
        marked + &body[copied..]
    }

    fn mark_for(&mut self, cited: &Citation<'_>) -> &'static str {
        let has_line = |length: usize| (1..=length).contains(&cited.line);
        // Most citations are whole paths, which need no list of all files.
        if self.snapshot.blob(cited.path).is_some() && self.length(cited.path).is_some_and(has_line) {
            return "";
        }
        match cited.readings().find_map(|path| self.length(&path)) {
            Some(length) if has_line(length) => "",
            Some(_) => NO_LINE,
            None => NO_FILE,
        }
    }

    fn length(&mut self, cited: &str) -> Option<usize> {
        if names(cited, self.own_path) {
            return Some(usize::MAX);
        }
        if let Some(length) = self.lengths.get(cited) {
            return *length;
        }
        let snapshot = self.snapshot;
        let lines_of =
            |path: &str| snapshot.text(path).ok().flatten().map_or(usize::MAX, |text| lines(&text).count());
        let length = if snapshot.blob(cited).is_some() {
            Some(lines_of(cited))
        } else {
            let namesakes = self.by_name.get_or_init(|| by_name(snapshot)).get(file_name(cited))?;
            namesakes.iter().filter(|path| names(cited, path)).map(|path| lines_of(path)).max()
        };
        self.lengths.insert(cited.to_owned(), length);
        length
    }
}

fn by_name<'a>(snapshot: &'a Snapshot<'_>) -> HashMap<&'a str, Vec<&'a str>> {
    let mut by_name: HashMap<&str, Vec<&str>> = HashMap::new();
    for path in snapshot.all_files() {
        by_name.entry(file_name(path)).or_default().push(path);
    }
    by_name
}
