//! Merging discussions for git: as its merge driver, and after a conflict where none was set.

use std::collections::HashSet;

use serde::Serialize;

use super::load::Store;
use crate::document::merge::{Merged, merge};
use crate::document::{Document, Settings, conflict};
use crate::error::{Context, Error, Result};
use crate::repo::{Lock, is_markdown, read_text};
use crate::text::lines::line_end;

const DRIVER: &str = "git discuss merge-driver %O %A %B %L %P";
const ATTRIBUTE: &str = "*.md merge=discuss";
const ATTRIBUTES: &str = ".gitattributes";

#[derive(Debug, Clone, Default, Serialize)]
pub struct Mended {
    /// Merged and staged.
    pub merged: Vec<String>,
    /// Their threads are merged, but both sides changed the same lines of the proposal.
    pub conflicted: Vec<String>,
}

/// Registers the merge driver in this clone, and tells whether `.gitattributes` has changed.
pub fn register_driver(store: &Store) -> Result<bool> {
    store.repo.set_config("merge.discuss.name", "git-discuss: merges two threads")?;
    store.repo.set_config("merge.discuss.driver", DRIVER)?;
    let old = store.repo.read_if_there(ATTRIBUTES)?;
    let text = old.as_deref().unwrap_or_default();
    if text.contains("merge=discuss") {
        return Ok(false);
    }
    // On top, so that the repository's own lines win over it.
    let new = format!("{ATTRIBUTE}{}{}", line_end(text), text.trim_start_matches('\u{feff}'));
    store.repo.write(&store.repo.lock()?, ATTRIBUTES, old.as_deref(), &new)
}

/// The merged text, and whether its proposal has conflicts. None if neither side is a discussion.
pub fn merge_texts(
    store: &Store,
    path: &str,
    [base, ours, theirs]: [&str; 3],
) -> Result<Option<(String, bool)>> {
    let status_key =
        |settings: &Settings| store.catalog.template(&settings.template).ok()?.status_key.clone();
    let merge_sides = || merge(base, ours, theirs, status_key).map_err(|error| error.about(path));
    let Some(Merged { document, conflicted }) = merge_sides()? else { return Ok(None) };
    let merged = match store.resolve_unvetted(path, document) {
        Ok(mut discussion) => {
            discussion.derive_header().map(|_| Some(Merged { document: discussion.document, conflicted }))?
        }
        // The template may itself be part of this merge. Without it the header waits for the next write.
        Err(_) => merge_sides()?,
    };
    merged.map(|merged| Ok((merged.render()?, conflicted))).transpose()
}

/// Mends these discussions, or all that git has left in conflict.
pub fn mend(store: &Store, paths: &[String]) -> Result<Mended> {
    mend_locked(store, &store.repo.lock()?, paths)
}

pub(super) fn mend_locked(store: &Store, lock: &Lock, paths: &[String]) -> Result<Mended> {
    let conflicts = store.repo.conflicts()?;
    let mut mended = Mended::default();
    let all: Vec<String> =
        conflicts.keys().filter(|path| is_markdown(path) && store.repo.exists(path)).cloned().collect();
    for path in if paths.is_empty() { &all } else { paths } {
        let source = store.repo.read(path)?;
        let stage = |place: usize| {
            conflicts
                .get(path)
                .and_then(|stages| stages[place])
                .map_or(Ok(None), |blob| store.repo.blob_text(blob))
        };
        let stages = [stage(0)?, stage(1)?, stage(2)?];
        let is_discussion = stages.iter().flatten().any(|text| Document::is_discussion(text))
            || conflict::sides(&source).iter().any(|text| Document::is_discussion(text));
        if !is_discussion || (!conflicts.contains_key(path) && conflict::find(&source).is_none()) {
            continue;
        }
        let (text, is_conflicted) = mended_text(store, path, &source, &stages)?;
        store.repo.replace(lock, path, Some(&source), &text)?;
        if is_conflicted {
            mended.conflicted.push(path.clone());
        } else {
            store.repo.stage(lock, path)?;
            mended.merged.push(path.clone());
        }
    }
    Ok(mended)
}

/// The proposal comes from the file, where the user may have resolved some of it. The entries come
/// from both sides' commits too, so that resolving by hand loses none.
fn mended_text(
    store: &Store,
    path: &str,
    source: &str,
    [base, ours, theirs]: &[Option<String>; 3],
) -> Result<(String, bool)> {
    let in_base = base
        .as_deref()
        .and_then(|text| Document::parse(text).ok())
        .map(|base| base.entries)
        .unwrap_or_default();
    let in_base: Vec<_> = in_base.iter().map(|entry| entry.id).collect();
    let with_entries_of = |side: String, committed: &Option<String>| {
        let committed = committed.as_deref().and_then(|text| Document::parse(text).ok());
        let (Ok(mut document), Some(committed)) = (Document::parse(&side), committed) else {
            return Ok(side);
        };
        let known: HashSet<_> =
            committed.entries.iter().map(|entry| entry.id).chain(in_base.iter().copied()).collect();
        document.entries.retain(|entry| !known.contains(&entry.id));
        document.entries.extend(committed.entries);
        document.render()
    };
    let [our_side, their_side] = conflict::sides(source);
    let (ours, theirs) =
        rayon::join(|| with_entries_of(our_side, ours), || with_entries_of(their_side, theirs));
    let merged = merge_texts(store, path, [base.as_deref().unwrap_or_default(), &ours?, &theirs?])?;
    merged.ok_or_else(|| {
        Error::new(format!("{path} is no longer a discussion"))
            .hint("Restore the conflict with `git checkout --merge`.")
    })
}

/// Git's merge driver: merges three files into the second, and tells whether that went cleanly.
pub fn drive_merge(
    store: &Store,
    files: [&std::path::Path; 3],
    marker_size: u16,
    path: &str,
) -> Result<bool> {
    let texts = files.map(read_text);
    if let [Ok(base), Ok(ours), Ok(theirs)] = &texts
        && let Ok(Some((text, is_conflicted))) = merge_texts(store, path, [base, ours, theirs])
    {
        std::fs::write(files[1], text).context(path)?;
        return Ok(!is_conflicted);
    }
    // Any other markdown file, and a damaged discussion, gets the merge that git would have given it.
    store.repo.merge_files(files, marker_size)
}
