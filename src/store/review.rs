//! A code review: its text, and the diff that its votes are bound to.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::Path;

use percent_encoding::{AsciiSet, percent_decode_str, utf8_percent_encode};

use crate::document::{Document, Entry, revision_of};
use crate::error::Result;
use crate::repo::Repo;
use crate::repo::range::{Range, ends_of};
use crate::text::safe::{fenced, is_control};
use crate::text::{Line, lines, one_line};

const FILES_HEADING: &str = "## Files";
/// More files than this are listed by their folders.
const FILES_LISTED: usize = 100;
const COMMITS_LISTED: usize = 100;
/// markdownlint allows no space past this column.
const WIDTH: usize = 80;
const AWKWARD: &AsciiSet = &AsciiSet::EMPTY.add(b'{').add(b'%').add(b' ').add(b'\t');

/// A new review's text. In a code block, no subject can be taken for markdown or be changed by a formatter.
pub fn first_text(name: &str, range: &Range, subjects: &[String]) -> String {
    let mut block = name.to_owned();
    for subject in subjects.iter().take(COMMITS_LISTED) {
        block.push_str("\n-");
        let mut column = 1;
        for word in without_template_tags(&one_line(subject, 200)).split_whitespace() {
            let length = word.encode_utf16().count();
            if column > 1 && column + 1 + length > WIDTH {
                block.push_str("\n ");
                column = 1;
            }
            block.extend([" ", word]);
            column += 1 + length;
        }
    }
    let block = fenced(&without_template_tags(&block), "text");
    format!("When the review began, its range and commits were:\n\n{block}\n\n{}", files_section(range))
}

/// Hugo and Jekyll act on `{{` and `{%` even in code.
fn without_template_tags(text: &str) -> String {
    text.replace("{{", "{ {").replace("{{", "{ {").replace("{%", "{ %")
}

/// The section that lets `why` find a review once its branch is gone.
pub fn files_section(range: &Range) -> String {
    let items: String = listed(range).map(|path| format!("\n- `{}`", written(path))).collect();
    format!("{FILES_HEADING}\n{items}\n")
}

/// A path that would trip a linter or a site's build is written as in a URL.
fn written(path: &str) -> String {
    let is_long = path.len() + "- ``".len() > WIDTH;
    let is_awkward = without_template_tags(path) != path
        || path.trim() != path
        || path.contains('\t')
        || path.contains("  ")
        || (is_long && path.contains(char::is_whitespace));
    if is_awkward { utf8_percent_encode(path, AWKWARD).to_string() } else { path.to_owned() }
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
    !document.settings.range.is_empty() && paths_in(document.proposal()).any(|listed| related(&listed))
}

/// The paths that a review's list may mean: each item as it stands, and decoded.
pub fn paths_in(proposal: &str) -> impl Iterator<Item = Cow<'_, str>> {
    let items = section(proposal).filter_map(|line| item(&line));
    items.flat_map(|item| [item.into(), percent_decode_str(item).decode_utf8_lossy()])
}

/// Whether a review's list is that of these changes. So it is where the author has removed the list.
pub fn is_listed(document: &Document, range: &Range) -> bool {
    let lines: Vec<Line<'_>> = section(document.proposal()).collect();
    let mut items = lines.iter().filter_map(item);
    let is_next = |path: &str| items.next().is_some_and(|item| item == path || item == written(path));
    lines.is_empty() || (listed(range).all(is_next) && items.next().is_none())
}

/// Brings a review's list in step with its diff, and tells whether that has changed its text.
pub fn update_files(document: &mut Document, range: &Range) -> Result<bool> {
    let old: Vec<Line<'_>> = section(document.proposal()).collect();
    let (Some(heading), Some(last)) = (old.first(), old.last()) else { return Ok(false) };
    if is_listed(document, range) {
        return Ok(false);
    }
    let mut proposal = document.proposal().to_owned();
    proposal
        .replace_range(heading.start..last.next, &files_section(range).replace('\n', document.line_end()));
    let fingerprint = fingerprint_in(&document.revision).map(str::to_owned);
    document.set_proposal(&proposal)?;
    if let Some(fingerprint) = fingerprint {
        document.revision = revision_with(document, &fingerprint);
    }
    Ok(true)
}

/// The revision of this text with the diff that has this fingerprint.
pub fn revision_with(document: &Document, fingerprint: &str) -> String {
    format!("{}+{fingerprint}", revision_of(document.proposal()))
}

pub fn fingerprint_in(revision: &str) -> Option<&str> {
    revision.split_once('+').map(|(_, fingerprint)| fingerprint)
}

/// The fingerprint by which these entries know the diff. One that release 0.1.0 read keeps that
/// release's, and so its votes.
pub fn fingerprint(repo: &Repo, range: &Range, entries: &[Entry]) -> Result<String> {
    let of_patch = repo.fingerprint(range)?;
    let of_files = range.fingerprint_of_files();
    let mut known = entries.iter().rev().filter_map(|entry| fingerprint_in(&entry.revision));
    Ok(known.find(|known| *known == of_patch || *known == of_files).unwrap_or(&of_patch).to_owned())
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
    let last_read = || document.entries.iter().rev().find_map(|entry| fingerprint_in(&entry.revision));
    let fingerprint = match &code {
        Code::Unmerged(range) => Some(fingerprint(repo, range, &document.entries)?),
        _ => last_read().map(str::to_owned),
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
        repo.base_tip(name).and_then(|tip| repo.snapshot(Some(tip))).is_ok_and(|tip| tip.blob(path).is_some())
    };
    let is_in_main = || repo.default_branch().is_ok_and(|main| holds_it(&main));
    let range = if repo.tip_of(head).is_ok() {
        if repo.base_tip(base).is_err() {
            return Ok(if settings.kept_on.is_empty() && is_in_main() { Code::Gone } else { Code::Unknown });
        }
        repo.range(&settings.range)?
    } else if !settings.kept_on.is_empty() || holds_it(base) || repo.is_on_main() || is_in_main() {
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
