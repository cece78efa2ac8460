//! The lines of code that a page cites, masked.

use std::collections::HashMap;
use std::ops::Range;

use serde::Serialize;

use super::privacy::code_as_written;
use crate::archive::concern_detail::Excerpt;
use crate::archive::concerns::Places;
use crate::document::Evidence;
use crate::panel::mask::mask;
use crate::repo::Repo;
use crate::text::{digest, hex, lines};

/// The lines shown on each side of those that are cited, to a reader who has the repository anyway.
const AROUND: usize = 2;
/// The most that one link cites.
const MOST_LINES: usize = 200;
/// In bytes. A minified file is all one line.
const LONGEST_LINE: usize = 500;

/// A place in the code that a text points at.
#[derive(Serialize)]
pub struct Citation {
    /// "merge.go:130".
    pub place: String,
    /// The whole file's page.
    pub url: Option<String>,
    pub excerpt: Option<Excerpt>,
    /// Why there is none.
    pub absence: Option<&'static str>,
}

/// Reads each file once for a page.
pub struct Code<'a> {
    repo: &'a Repo,
    places: &'a Places<'a>,
    people: &'a [&'a str],
    around: usize,
    files: HashMap<String, Option<Vec<String>>>,
}

/// The lines that the end of a link names, as in `#L10-L12`.
pub fn lines_named(anchor: &str) -> Option<Range<usize>> {
    let (first, last) = anchor.split_once('-').unwrap_or((anchor, anchor));
    let first: usize = first.strip_prefix('L')?.parse::<u32>().ok().filter(|line| *line > 0)? as usize;
    let last: usize = last.trim_start_matches('L').parse().ok()?;
    Some(first..last.clamp(first, first + MOST_LINES - 1) + 1)
}

/// Of the element that shows these lines.
pub fn id_of(path: &str, cited: &Range<usize>) -> String {
    format!("code-{}-{}-{}", hex(&digest(&[path])[..4]), cited.start, cited.end - 1)
}

/// A file's lines as they may be shown.
pub fn masked_lines(text: &str) -> Vec<String> {
    let shortened = |line: &str| match line.floor_char_boundary(LONGEST_LINE) {
        end if end < line.len() => format!("{}…", &line[..end]),
        _ => line.to_owned(),
    };
    lines(&mask(text)).map(|line| shortened(line.text)).collect()
}

/// A diff's lines as reviewers are sent them, each as its sign, number and text. A remark has no sign.
pub fn of_diff(diff: &str) -> Vec<(&str, &str, &str)> {
    fn parts(line: &str) -> Option<(&str, &str, &str)> {
        let (sign, rest) = line.split_at_checked(1).filter(|(sign, _)| "+- ".contains(sign))?;
        rest.split_once(' ').map(|(number, text)| (sign, number, text))
    }
    diff.lines().map(|line| parts(line).unwrap_or(("", "", line))).collect()
}

impl<'a> Code<'a> {
    pub fn new(repo: &'a Repo, places: &'a Places<'a>, people: &'a [&'a str], is_live: bool) -> Self {
        Self { repo, places, people, around: if is_live { AROUND } else { 0 }, files: HashMap::new() }
    }

    /// None if the file does not have these lines.
    pub fn lines(&mut self, path: &str, cited: &Range<usize>) -> Option<Citation> {
        let read =
            || self.places.code(path).filter(|_| !self.repo.is_ignored(path)).map(|text| masked_lines(&text));
        let file = self.files.entry(path.to_owned()).or_insert_with(read).as_ref()?;
        file.get(cited.start.checked_sub(1)?)?;
        let mut excerpt = Excerpt::among(path, file.iter().map(String::as_str), cited.clone(), self.around);
        excerpt.lines.iter_mut().for_each(|line| *line = code_as_written(line, self.people));
        let last = if cited.len() > 1 { format!("–{}", cited.end - 1) } else { String::new() };
        let place = format!("{path}:{}{last}", cited.start);
        Some(Citation { place, url: None, excerpt: Some(excerpt), absence: None })
    }

    /// The line that has the evidence's words now, or else what has become of it.
    pub fn evidence(&mut self, evidence: &Evidence) -> Citation {
        let line = self.places.line_of(evidence);
        line.and_then(|line| self.lines(&evidence.path, &(line..line + 1))).unwrap_or_else(|| Citation {
            place: evidence.place(),
            url: None,
            excerpt: None,
            absence: match (evidence.verified, evidence.line) {
                (false, _) => Some("not found in the code"),
                (true, Some(_)) => Some("has changed since"),
                (true, None) => None,
            },
        })
    }
}
