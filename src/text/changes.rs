//! How one text differs from another, blind to line ends and trailing spaces.

use std::collections::HashMap;
use std::time::Duration;

use similar::{DiffTag, TextDiff};

use super::lines::{headings, lines};
use super::safe::clean;

/// Past this, a coarser diff is good enough.
const PATIENCE: Duration = Duration::from_millis(500);

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SectionChange {
    /// Empty above the first heading.
    pub heading: String,
    pub added: usize,
    pub removed: usize,
}

fn with_diff<T>(old: &str, new: &str, read: impl FnOnce(&TextDiff<'_, '_, str>, &str, &str) -> T) -> T {
    let [old, new] =
        [old, new].map(|text| if text.trim().is_empty() { String::new() } else { clean(text) + "\n" });
    read(&TextDiff::configure().timeout(PATIENCE).diff_lines(old.as_str(), new.as_str()), &old, &new)
}

pub fn unified(old: &str, new: &str) -> String {
    with_diff(old, new, |diff, _, _| diff.unified_diff().context_radius(2).to_string())
}

/// Lines added and removed under each heading that has any.
pub fn by_section(old: &str, new: &str) -> Vec<SectionChange> {
    with_diff(old, new, |diff, old, new| {
        let (old_headings, new_headings) = (heading_of_each_line(old), heading_of_each_line(new));
        let mut sections: Vec<SectionChange> = Vec::new();
        let mut places = HashMap::new();
        for op in diff.ops().iter().filter(|op| op.tag() != DiffTag::Equal) {
            let removed = old_headings[op.old_range()].iter().map(|heading| (*heading, 0, 1));
            for (heading, added, removed) in
                removed.chain(new_headings[op.new_range()].iter().map(|heading| (*heading, 1, 0)))
            {
                let place = *places.entry(heading).or_insert_with(|| {
                    sections.push(SectionChange { heading: heading.to_owned(), added: 0, removed: 0 });
                    sections.len() - 1
                });
                sections[place].added += added;
                sections[place].removed += removed;
            }
        }
        sections
    })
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
