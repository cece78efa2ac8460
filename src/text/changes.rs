//! How one text differs from another, blind to line ends and trailing spaces.

use std::collections::HashMap;

use super::hunks::{hunks, patch};
use super::lines::{headings, lines};
use super::safe::clean;
use crate::error::Result;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SectionChange {
    /// Empty above the first heading.
    pub heading: String,
    pub added: usize,
    pub removed: usize,
}

fn comparable(text: &str) -> String {
    if text.trim().is_empty() { String::new() } else { clean(text) + "\n" }
}

pub fn unified(old: &str, new: &str) -> Result<String> {
    let [old, new] = [old, new].map(comparable);
    let printed = patch(old.as_bytes(), new.as_bytes(), 2)?.to_buf()?;
    let printed = String::from_utf8_lossy(&printed);
    // Git names the files, and after each hunk's range repeats a line from above it.
    let lines = printed.lines().skip_while(|line| !line.starts_with("@@"));
    let lines = lines.map(|line| match line.find(" @@") {
        Some(end) if line.starts_with("@@") => &line[..end + 3],
        _ => line,
    });
    Ok(lines.flat_map(|line| [line, "\n"]).collect())
}

/// Lines added and removed under each heading that has any.
pub fn by_section(old: &str, new: &str) -> Result<Vec<SectionChange>> {
    let [old, new] = [old, new].map(comparable);
    let (old_headings, new_headings) = (heading_of_each_line(&old), heading_of_each_line(&new));
    let mut sections: Vec<SectionChange> = Vec::new();
    let mut places = HashMap::new();
    for hunk in hunks(old.as_bytes(), new.as_bytes())? {
        let removed = old_headings[hunk.old].iter().map(|heading| (*heading, 0, 1));
        let added = new_headings[hunk.new].iter().map(|heading| (*heading, 1, 0));
        for (heading, added, removed) in removed.chain(added) {
            let place = *places.entry(heading).or_insert_with(|| {
                sections.push(SectionChange { heading: heading.to_owned(), added: 0, removed: 0 });
                sections.len() - 1
            });
            sections[place].added += added;
            sections[place].removed += removed;
        }
    }
    Ok(sections)
}

fn heading_of_each_line(text: &str) -> Vec<&str> {
    let mut headings = headings(text).peekable();
    let mut current = "";
    let each = lines(text).map(|line| {
        current = headings.next_if(|(start, _)| *start <= line.start).map_or(current, |(_, heading)| heading);
        current
    });
    each.collect()
}
