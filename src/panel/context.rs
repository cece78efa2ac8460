//! The repository's files, as a model may see them.

use std::borrow::Cow;
use std::collections::HashSet;
use std::fmt::Write;

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};

use super::mask::mask;
use crate::archive::scope::Scope;
use crate::document::Document;
use crate::error::Result;
use crate::repo::{Oid, Repo, Snapshot, is_markdown};
use crate::text::lines;

const LFS_POINTER: &str = "version https://git-lfs.github.com/spec/v1\n";
/// No pointer is longer, by its specification.
const LFS_POINTER_BYTES: usize = 1024;

/// A file's content, or why it cannot be sent, in words that follow "it is".
pub type Sendable<T> = std::result::Result<T, &'static str>;

/// A file's text, not yet masked.
#[derive(Default)]
pub struct Content {
    pub text: String,
    /// What a discussion has below its proposal. It would show the votes, and is never sent.
    pub thread: String,
    pub encoding: String,
    /// Some bytes are no text in that encoding.
    pub is_lossy: bool,
}

/// A blob as a model may see it, but for the masking.
pub fn content(repo: &Repo, path: &str, blob: Oid) -> Result<Sendable<Content>> {
    if repo.is_ignored(path) {
        return Ok(Err("ignored"));
    }
    let Some(bytes) = repo.blob_bytes(blob)? else { return Ok(Err("too large")) };
    Ok(content_of(path, &bytes))
}

/// The text, its encoding, and whether some bytes are no text in that.
pub fn decoded(bytes: &[u8]) -> Sendable<(Cow<'_, str>, &'static Encoding, bool)> {
    let (text, encoding, is_lossy) = match str::from_utf8(bytes) {
        Ok(text) => (text.strip_prefix('\u{feff}').unwrap_or(text).into(), UTF_8, false),
        Err(_) if Encoding::for_bom(bytes).is_none() && memchr::memchr(0, bytes).is_some() => {
            return Err("binary");
        }
        // Latin-1 gives each byte a character of its own, so no change between two of them is lost.
        Err(_) => WINDOWS_1252.decode(bytes),
    };
    if memchr::memchr(0, text.as_bytes()).is_some() {
        return Err("binary");
    }
    if text.starts_with(LFS_POINTER) && text.len() <= LFS_POINTER_BYTES {
        return Err("a Git LFS pointer");
    }
    Ok((text, encoding, is_lossy))
}

fn content_of(path: &str, bytes: &[u8]) -> Sendable<Content> {
    let (text, encoding, is_lossy) = decoded(bytes)?;
    let mark = if Encoding::for_bom(bytes).is_some() { " with a byte order mark" } else { "" };
    let encoding = format!("{}{mark}", encoding.name());
    let discussion = is_markdown(path).then(|| Document::parse(&text).ok()).flatten();
    let Some(document) = discussion else {
        return Ok(Content { text: text.into_owned(), thread: String::new(), encoding, is_lossy });
    };
    let is_blank = document.entries.is_empty()
        && document.typed.is_empty()
        && document.outcome.is_none()
        && document.open_concerns.is_none();
    let thread = if is_blank { "" } else { text.strip_prefix(document.head()).unwrap_or(&text) };
    Ok(Content { text: document.head().to_owned(), thread: thread.to_owned(), encoding, is_lossy })
}

/// For searches on other threads, whose caller leaves out the ignored files.
pub fn masked_text(path: &str, bytes: &[u8]) -> Sendable<String> {
    content_of(path, bytes).map(|content| mask(&content.text))
}

pub fn content_at(snapshot: &Snapshot<'_>, path: &str) -> Result<Sendable<Content>> {
    match snapshot.blob(path) {
        Some(blob) => content(snapshot.repo(), path, blob),
        None => Ok(Err("not a committed, regular file")),
    }
}

/// A tracked file's masked text.
pub fn readable(snapshot: &Snapshot<'_>, path: &str) -> Result<Sendable<String>> {
    Ok(content_at(snapshot, path)?.map(|content| mask(&content.text)))
}

/// What stands in a prompt in place of a file.
pub fn not_sent(reason: &str) -> String {
    format!("(not sent: it is {reason})\n")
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
    let mut paths = Vec::new();
    let mut notes = Vec::new();
    let mut seen = HashSet::from([own_path.to_owned()]);
    for scope in scopes {
        let mut files = scope.files(snapshot);
        if files.is_empty() && !scope.is_link {
            notes.push(format!("The context `{}` matches no committed file.", scope.written));
        }
        // The author sees something there, and should learn that the reviewers did not.
        if files.is_empty() && !scope.written.is_empty() && snapshot.repo().exists(&scope.written) {
            files.push(scope.written.clone());
        }
        paths.extend(files.into_iter().filter(|path| seen.insert(path.clone())));
    }
    (paths, notes)
}
