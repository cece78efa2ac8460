//! A code review: its text, and the diff that its votes are bound to.

use std::collections::BTreeSet;
use std::path::Path;

use crate::document::{Document, revision_of};
use crate::error::Result;
use crate::repo::Repo;
use crate::repo::range::{Range, ends_of};
use crate::text::safe::is_control;
use crate::text::{Line, lines};

const FILES_HEADING: &str = "## Files";
/// More files than this are listed by their folders.
const FILES_LISTED: usize = 100;

/// The section that lets `why` find a review once its branch is gone.
pub fn files_section(range: &Range) -> String {
    let items: String = listed(range).map(|path| format!("\n- `{path}`")).collect();
    format!("{FILES_HEADING}\n{items}\n")
}

fn listed<'a>(range: &'a Range) -> impl Iterator<Item = &'a str> {
    let is_plain = |path: &&str| !path.contains(|c| is_control(c) || "`\n".contains(c));
    let mut listed: BTreeSet<&str> =
        range.changes.iter().map(|change| &*change.path).filter(is_plain).collect();
    let mut depth = listed.iter().map(|path| path.matches('/').count()).max().unwrap_or(0);
    while listed.len() > FILES_LISTED && depth > 0 {
        let folder =
            |path: &'a str| path.match_indices('/').nth(depth - 1).map_or(path, |(end, _)| &path[..=end]);
        listed = listed.into_iter().map(folder).collect();
        depth -= 1;
    }
    listed.into_iter().take(FILES_LISTED)
}

/// The lines of the list, after its heading's.
fn section(proposal: &str) -> impl Iterator<Item = Line<'_>> {
    let from_heading = lines(proposal).skip_while(|line| line.text.trim_end() != FILES_HEADING);
    let filled = from_heading.filter(|line| !line.is_blank()).enumerate();
    filled.take_while(|(place, line)| *place == 0 || item(line).is_some()).map(|(_, line)| line)
}

fn item<'a>(line: &Line<'a>) -> Option<&'a str> {
    line.text.trim_end().strip_prefix(['-', '*'])?.strip_prefix(" `")?.strip_suffix('`')
}

/// Whether a review lists this file, a folder above it or, for a folder, anything below it.
pub fn lists(document: &Document, path: &str) -> bool {
    let related = |listed: &str| Path::new(path).starts_with(listed) || Path::new(listed).starts_with(path);
    !document.settings.range.is_empty()
        && section(document.proposal()).filter_map(|line| item(&line)).any(related)
}

/// Brings a review's list in step with its diff, and tells whether that has changed its text.
pub fn update_files(document: &mut Document, range: &Range) -> Result<bool> {
    let old: Vec<Line<'_>> = section(document.proposal()).collect();
    let (Some(heading), Some(last)) = (old.first(), old.last()) else { return Ok(false) };
    if old.iter().filter_map(item).eq(listed(range)) {
        return Ok(false);
    }
    let mut proposal = document.proposal().to_owned();
    proposal
        .replace_range(heading.start..last.next, &files_section(range).replace('\n', document.line_end()));
    document.set_proposal(&proposal).map(|()| true)
}

/// The revision of this text with the diff that has this fingerprint.
pub fn revision_with(document: &Document, fingerprint: &str) -> String {
    format!("{}+{fingerprint}", revision_of(document.proposal()))
}

/// What has become of the code under review.
pub enum Code {
    Unmerged(Range),
    /// Merged or withdrawn, so that the last diff read is all that there is. Also for a proposal.
    Gone,
    /// This clone lacks the history to tell.
    Unknown,
}

/// A review's revision covers its diff.
pub(super) fn bind_to_diff(repo: &Repo, path: &str, document: &mut Document) -> Result<Code> {
    if document.settings.range.is_empty() {
        return Ok(Code::Gone);
    }
    let code = code_of(repo, path, document)?;
    let last_read = || document.entries.iter().rev().find_map(|entry| entry.revision.split_once('+'));
    let fingerprint = match &code {
        Code::Unmerged(range) => Some(range.fingerprint()),
        _ => last_read().map(|(_, fingerprint)| fingerprint.to_owned()),
    };
    if let Some(fingerprint) = fingerprint {
        document.revision = revision_with(document, &fingerprint);
    }
    Ok(code)
}

fn code_of(repo: &Repo, path: &str, document: &Document) -> Result<Code> {
    let settings = &document.settings;
    let (base, head) = ends_of(&settings.range)?;
    let holds_it = |name: &str| {
        repo.tip_of(name).and_then(|tip| repo.snapshot(Some(tip))).is_ok_and(|tip| tip.blob(path).is_some())
    };
    let range = if repo.tip_of(head).is_ok() {
        repo.range(&settings.range)?
    } else if !settings.kept_on.is_empty()
        || holds_it(base)
        || repo.is_on_main()
        || repo.default_branch().is_ok_and(|main| holds_it(&main))
    {
        return Ok(Code::Gone);
    } else {
        // The file travels with its code: the branch was renamed, or is checked out under no name.
        let Ok(range) = repo.range(&format!("{base}...HEAD")) else { return Ok(Code::Unknown) };
        range
    };
    let is_gone = range.changes.is_empty() || is_later_work(repo, path, document, &range);
    Ok(if is_gone { Code::Gone } else { Code::Unmerged(range) })
}

/// A review that was committed on its branch reaches the base only with that branch. If the base
/// has it settled, the branch of that name holds other work by now. For one that was committed
/// elsewhere, only the files can tell.
fn is_later_work(repo: &Repo, path: &str, document: &Document, range: &Range) -> bool {
    let at_start = || Document::parse(&repo.snapshot(Some(range.start)).ok()?.text(path).ok()??).ok();
    let shares_a_file = || {
        section(document.proposal()).nth(1).is_none()
            || range.changes.iter().any(|change| lists(document, &change.path))
    };
    at_start().is_some_and(|then| then.outcome.is_some() && then.settings.thread == document.settings.thread)
        && (document.settings.kept_on.is_empty() || !shares_a_file())
}
