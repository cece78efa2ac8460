//! The repository's files and a code review's diff, as a model may see them.

use std::collections::HashSet;
use std::fmt::Write;

use similar::{ChangeTag, TextDiff};

use super::mask::mask;
use crate::archive::scope::Scope;
use crate::document::Document;
use crate::error::Result;
use crate::repo::range::{Change, Range};
use crate::repo::{Repo, Snapshot};
use crate::text::lines;

/// A tracked text file as a model may see it. Every read of the repository for a model goes through here.
pub fn readable(snapshot: &Snapshot<'_>, path: &str) -> Result<Option<String>> {
    if snapshot.blob(path).is_none() || snapshot.repo().is_ignored(path) {
        return Ok(None);
    }
    // A thread would show its votes, and the current one what others have just said.
    let without_thread = |text: String| match Document::parse(&text) {
        Ok(document) => document.head().to_owned(),
        Err(_) => text,
    };
    Ok(snapshot.text(path)?.map(|text| mask(&without_thread(text))))
}

/// The lines in `wanted`, counted from 1, each after its number.
pub fn numbered(text: &str, wanted: std::ops::RangeInclusive<usize>) -> String {
    let mut out = String::with_capacity(text.len() + text.len() / 8);
    for (number, line) in (1..).zip(lines(text)).filter(|(number, _)| wanted.contains(number)) {
        let _ = writeln!(out, "{number} {}", line.text);
    }
    out
}

/// The paths that the scopes cover, once each, and a note for each `context` entry that covers none.
pub fn covered_files(
    snapshot: &Snapshot<'_>,
    scopes: &[Scope],
    own_path: &str,
) -> (Vec<String>, Vec<String>) {
    let (mut paths, mut notes, mut seen) = (Vec::new(), Vec::new(), HashSet::from([own_path.to_owned()]));
    for scope in scopes {
        let files = scope.files(snapshot);
        if files.is_empty() && !scope.is_link {
            notes.push(format!("The context `{}` matches no committed file.", scope.written));
        }
        paths.extend(files.into_iter().filter(|path| seen.insert(path.clone())));
    }
    (paths, notes)
}

/// One file's part of a diff, with the new version's line numbers.
pub fn patch(repo: &Repo, range: &Range, change: &Change) -> Result<String> {
    if change.old.is_some() && change.old == change.new {
        return Ok("(only its mode changes)\n".to_owned());
    }
    let moved_from = range.changes.iter().find(|other| {
        change.old.is_none() && other.new.is_none() && other.old.is_some() && other.old == change.new
    });
    if let Some(other) = moved_from {
        return Ok(format!("(moved unchanged from {})\n", other.path));
    }
    let side = |commit, blob: Option<git2::Oid>| {
        blob.map_or(Ok(Some(String::new())), |_| readable(&repo.snapshot(Some(commit))?, &change.path))
    };
    let (Some(old), Some(new)) = (side(range.start, change.old)?, side(range.head, change.new)?) else {
        return Ok("(binary, ignored or too large to show)\n".to_owned());
    };
    if change.new.is_none() {
        return Ok("(deleted, or now a link or a submodule)\n".to_owned());
    }
    let diff = TextDiff::configure()
        .timeout(std::time::Duration::from_millis(500))
        .diff_lines(old.as_str(), new.as_str());
    let mut out = String::new();
    for hunk in diff.grouped_ops(8) {
        out.push_str("@@\n");
        for line in hunk.iter().flat_map(|op| diff.iter_changes(op)) {
            let number = line.new_index().map(|index| (index + 1).to_string()).unwrap_or_default();
            let sign = match line.tag() {
                ChangeTag::Equal => ' ',
                ChangeTag::Delete => '-',
                ChangeTag::Insert => '+',
            };
            let _ = writeln!(out, "{sign}{number} {}", line.value().trim_end());
        }
    }
    Ok(out)
}
