//! A code review's diff, as a participant is sent it.

use std::fmt::Write;
use std::ops::Range as Span;

use super::context::{Content, Sendable, content, not_sent};
use super::mask::mask;
use crate::error::Result;
use crate::repo::range::{Change, Range, Version};
use crate::repo::{FileMode, Repo};
use crate::text::hunks::hunks;
use crate::text::one_line;

/// The unchanged lines on each side of a change.
const CONTEXT: usize = 8;
const THREAD: &str = "(not sent: the changes to this discussion's thread)\n";

pub struct FileDiff {
    pub path: String,
    pub text: String,
    /// The text does not show all that changed, and says so.
    pub is_unread: bool,
}

/// Each file that the range changes, but for the review's own.
pub fn diff(repo: &Repo, range: &Range, own_path: &str) -> Result<Vec<FileDiff>> {
    let changes = range.changes.iter().map(|change| file_diff(repo, range, change));
    let records = range.records.iter().filter(|path| *path != own_path).map(|path| {
        let text = "(not sent: it is another review, or a discussion whose proposal is as it was)\n";
        Ok(FileDiff { path: path.clone(), text: text.to_owned(), is_unread: true })
    });
    changes.chain(records).collect()
}

fn file_diff(repo: &Repo, range: &Range, change: &Change) -> Result<FileDiff> {
    let mut diff = FileDiff { path: change.path.clone(), text: String::new(), is_unread: false };
    if let Some(other) = change.moved.map(|place| &range.changes[place]) {
        let path = one_line(&other.path, 300);
        diff.text = match change.new.exists() {
            true => format!("(moved unchanged from {path})\n{}", kind_note(other.old, change.new)),
            false => format!("(moved unchanged to {path})\n"),
        };
        return Ok(diff);
    }
    diff.text = kind_note(change.old, change.new);
    if change.old.id == change.new.id {
        return Ok(diff);
    }
    let [old, new] = [change.old, change.new].map(|version| side(repo, &change.path, version));
    match (old?, new?) {
        (Ok(old), Ok(new)) => diff.compare(&old, &new)?,
        (Err(reason), Ok(new)) if change.new.exists() => {
            diff.leave_out(&format!("(not sent: the old version, which is {reason})\n"));
            diff.compare(&Content::default(), &new)?;
        }
        (_, Err(reason)) | (Err(reason), _) => diff.leave_out(&not_sent(reason)),
    }
    if change.new.mode == FileMode::Commit {
        diff.leave_out("(not sent: the submodule's own files)\n");
    }
    Ok(diff)
}

/// A link's text is its target, and a submodule's its commit.
fn side(repo: &Repo, path: &str, version: Version) -> Result<Sendable<Content>> {
    match version.mode {
        FileMode::Unreadable => Ok(Ok(Content::default())),
        FileMode::Commit => {
            Ok(Ok(Content { text: format!("commit {}\n", version.id), ..Content::default() }))
        }
        _ => content(repo, path, version.id),
    }
}

fn kind_note(old: Version, new: Version) -> String {
    let kind = |version: Version| match version.mode {
        FileMode::BlobExecutable => "executable file",
        FileMode::Link => "symbolic link",
        FileMode::Commit => "submodule",
        _ => "file",
    };
    match (old.exists(), new.exists()) {
        (false, _) => format!("(new {})\n", kind(new)),
        (_, false) => format!("(deleted {})\n", kind(old)),
        _ if old.mode != new.mode => format!("(its mode changes from {} to {})\n", kind(old), kind(new)),
        _ if new.regular().is_none() => format!("({})\n", kind(new)),
        _ => String::new(),
    }
}

impl FileDiff {
    fn leave_out(&mut self, note: &str) {
        self.text.push_str(note);
        self.is_unread = true;
    }

    fn compare(&mut self, old: &Content, new: &Content) -> Result<()> {
        if old.encoding != new.encoding && !old.encoding.is_empty() && !new.encoding.is_empty() {
            let _ = writeln!(self.text, "(its encoding changes from {} to {})", old.encoding, new.encoding);
        }
        if old.is_lossy || new.is_lossy {
            self.leave_out("(not sent: the bytes that are no text in its encoding, shown as \u{fffd})\n");
        }
        if old.thread != new.thread {
            self.leave_out(THREAD);
        }
        self.text += &changed_lines(&old.text, &new.text)?;
        Ok(())
    }
}

/// Compares the texts as they are and prints them masked, so that a changed secret shows as changed.
/// Lines have the new version's numbers.
fn changed_lines(old: &str, new: &str) -> Result<String> {
    let hunks = hunks(old.as_bytes(), new.as_bytes())?;
    let is_crlf = |text: &str| text.matches('\n').count() == text.matches("\r\n").count();
    let usual_end = if is_crlf(old) && is_crlf(new) { "\r\n" } else { "\n" };
    let masked = [old, new].map(mask);
    let [old, new] = masked.each_ref().map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let show = |out: &mut String, sign: char, span: Span<usize>| {
        let lines = if sign == '-' { &old } else { &new };
        for (index, line) in lines.iter().enumerate().take(span.end).skip(span.start) {
            let number = if sign == '-' { String::new() } else { (index + 1).to_string() };
            let text = line.strip_suffix(usual_end).unwrap_or(line).replace('\r', "␍");
            let _ = writeln!(out, "{sign}{number} {text}");
            out.extend((sign != ' ' && !line.ends_with('\n')).then_some("(no line end)\n"));
        }
    };
    let mut out = String::new();
    let mut shown = 0;
    for (place, hunk) in hunks.iter().enumerate() {
        let first = hunk.new.start.saturating_sub(CONTEXT).max(shown);
        out.extend((place == 0 || first > shown).then_some("@@\n"));
        show(&mut out, ' ', first..hunk.new.start);
        show(&mut out, '-', hunk.old.clone());
        show(&mut out, '+', hunk.new.clone());
        shown = (hunk.new.end + CONTEXT).min(hunks.get(place + 1).map_or(usize::MAX, |next| next.new.start));
        show(&mut out, ' ', hunk.new.end..shown);
    }
    // Below the last line, its trailing spaces are safe from trimming.
    out.extend((!hunks.is_empty()).then_some("@@\n"));
    Ok(out)
}
