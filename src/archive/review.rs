//! A code review: its text, and the diff that its votes are bound to.

use std::collections::BTreeSet;

use super::Archive;
use crate::document::{Document, revision_of};
use crate::error::Result;
use crate::repo::range::Range;
use crate::text::lines;
use crate::text::safe::is_control;

const FILES_HEADING: &str = "## Files";
/// More files than this are listed by their folders.
const FILES_LISTED: usize = 100;

/// The section that lets `why` find a review once its branch is gone.
pub fn files_section<'a>(paths: impl Iterator<Item = &'a str>) -> String {
    let is_plain = |path: &&str| !path.contains(|c| is_control(c) || "`\n".contains(c));
    let mut listed: BTreeSet<&str> = paths.filter(is_plain).collect();
    let mut depth = listed.iter().map(|path| path.matches('/').count()).max().unwrap_or(0);
    while listed.len() > FILES_LISTED && depth > 0 {
        let folder =
            |path: &'a str| path.match_indices('/').nth(depth - 1).map_or(path, |(end, _)| &path[..=end]);
        listed = listed.into_iter().map(folder).collect();
        depth -= 1;
    }
    let items: String = listed.iter().take(FILES_LISTED).map(|path| format!("\n- `{path}`")).collect();
    format!("{FILES_HEADING}\n{items}\n")
}

/// The files and folders that a review's text lists.
pub fn changed_files(document: &Document) -> impl Iterator<Item = &str> {
    let text = if document.settings.range.is_empty() { "" } else { document.proposal() };
    let section = lines(text).map(|line| line.text.trim_end()).skip_while(|line| *line != FILES_HEADING);
    section.filter_map(|line| Some(line.strip_prefix("- `")?.strip_suffix('`')?.trim_end_matches('/')))
}

impl Archive<'_> {
    /// A review's revision covers its diff. Once the branch is merged or gone, that is the last diff read.
    pub(super) fn bind_to_diff(&self, path: &str, document: &mut Document) -> Result<Option<Range>> {
        if document.settings.range.is_empty() {
            return Ok(None);
        }
        let range = self.repo.range(&document.settings.range)?;
        let range =
            range.filter(|range| !range.changes.is_empty() && !self.was_merged(path, document, range));
        let last_read = || {
            document.entries.iter().rev().find_map(|entry| Some(entry.revision.split_once('+')?.1.to_owned()))
        };
        if let Some(fingerprint) = range.as_ref().map(Range::fingerprint).or_else(last_read) {
            document.revision = format!("{}+{fingerprint}", revision_of(document.proposal()));
        }
        Ok(range)
    }

    /// A review that was committed on its branch reaches the base only with that branch. If the base
    /// has it settled, the branch of that name holds other work by now.
    fn was_merged(&self, path: &str, document: &Document, range: &Range) -> bool {
        let at_start =
            || Document::parse(&self.repo.snapshot(Some(range.start)).ok()?.text(path).ok()??).ok();
        document.settings.kept_on.is_empty()
            && at_start().is_some_and(|then| {
                then.outcome.is_some() && then.settings.thread == document.settings.thread
            })
    }
}
