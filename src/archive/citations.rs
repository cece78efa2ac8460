//! `path:line` in a reply: finding citations, and marking those that point at nothing.

use std::collections::HashMap;

use crate::repo::Snapshot;
use crate::text::{Fences, lines};

pub const NO_FILE: &str = " [no such file]";
pub const NO_LINE: &str = " [no such line]";
/// Endings that make a bare name a file's, and not a host's such as `example.com:443`.
const SOURCE_ENDINGS: &str = "c cc cpp cs css ex go h hpp html java js json jsx kt lua md php \
    proto py rb rs scala sh sql swift tf toml ts tsx txt xml yaml yml";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Citation<'a> {
    pub path: &'a str,
    /// The last line that it names.
    pub line: usize,
    /// Where a mark would go.
    pub end: usize,
}

pub fn citations(body: &str) -> Vec<Citation<'_>> {
    let mut found = Vec::new();
    let mut fences = Fences::default();
    for line in lines(body).filter(|line| !fences.is_code(line.text)) {
        let mut at = line.start;
        for word in line.text.split_inclusive(|c: char| {
            !(c.is_ascii_alphanumeric() || "/._-+@:~".contains(c) || (c.is_alphabetic() && c < '\u{2e80}'))
        }) {
            found.extend(citation(word).map(|cited| Citation {
                end: at + cited.end + usize::from(word[cited.end..].starts_with('`')),
                ..cited
            }));
            at += word.len();
        }
    }
    found
}

fn citation(word: &str) -> Option<Citation<'_>> {
    let (path, rest) = word.split_once(':')?;
    let numbers = rest
        [..rest.find(|c: char| !c.is_ascii_digit() && c != '-' && c != ':').unwrap_or(rest.len())]
        .trim_end_matches(['-', ':']);
    let line = numbers.split(':').next()?.rsplit('-').next()?.parse().ok()?;
    let ending = path.rsplit_once('.').map_or("", |(_, ending)| ending);
    let is_path = (path.contains('/') && ending.starts_with(char::is_alphabetic) && !ending.contains('/'))
        || SOURCE_ENDINGS.split(' ').any(|known| known == ending);
    let is_version = rest[numbers.len()..]
        .strip_prefix('.')
        .is_some_and(|more| more.starts_with(|c: char| c.is_ascii_digit()));
    (is_path && !is_version && !path.starts_with('/')).then(|| Citation {
        path: path.trim_start_matches("../").trim_start_matches("./"),
        line,
        end: path.len() + 1 + numbers.len(),
    })
}

/// Whether `cited` is this path, or its end, as in `cache.rs` for `src/cache.rs`.
pub fn names(cited: &str, path: &str) -> bool {
    path.strip_suffix(cited).is_some_and(|folder| folder.is_empty() || folder.ends_with('/'))
}

/// Marks each citation that the commit does not bear out. `own_path` may be uncommitted, and is not checked.
pub fn mark(body: &str, snapshot: &Snapshot<'_>, own_path: &str) -> String {
    if snapshot.is_unborn() {
        return body.to_owned();
    }
    let mut lengths: HashMap<&str, Option<usize>> = HashMap::new();
    let (mut marked, mut copied) = (String::new(), 0);
    for cited in citations(body).into_iter().filter(|cited| !names(cited.path, own_path)) {
        let length = lengths.entry(cited.path).or_insert_with(|| {
            let length = |path: &str| {
                snapshot.text(path).ok().flatten().map_or(usize::MAX, |text| lines(&text).count())
            };
            match snapshot.blob(cited.path) {
                Some(_) => Some(length(cited.path)),
                None => snapshot
                    .all_files()
                    .iter()
                    .filter(|path| names(cited.path, path))
                    .take(20)
                    .map(|path| length(path))
                    .max(),
            }
        });
        let mark =
            length.map_or(NO_FILE, |length| if (1..=length).contains(&cited.line) { "" } else { NO_LINE });
        if !body[cited.end..].starts_with(mark) {
            marked.extend([&body[copied..cited.end], mark]);
            copied = cited.end;
        }
    }
    marked + &body[copied..]
}
