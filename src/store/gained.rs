//! Telling a thread that commands have added to from one that was edited by hand.

use super::load::resolve;
use crate::catalog::Catalog;
use crate::document::Document;
use crate::repo::{Oid, Repo};

/// Whether `new`, a file of `commit`, has each entry of `old` and is byte for byte what the tool would
/// write. Its thread then holds nothing that a command could not have put there.
pub fn has_only_gained_entries(repo: &Repo, commit: Oid, path: &str, old: &str, new: &str) -> bool {
    let earlier = Document::parse(old).map(|document| document.entries).unwrap_or_default();
    let as_the_tool_writes = || {
        let mut document = Document::parse(new).ok()?;
        if !document.typed.is_empty() || !document.departures_from(&earlier).is_empty() {
            return None;
        }
        document.write_anew_since(&earlier);
        let mut discussion = resolve(repo, &Catalog::at_commit(repo, commit).ok()?, path, document).ok()?;
        discussion.derive_header().ok()?;
        discussion.document.render().ok()
    };
    as_the_tool_writes().is_some_and(|written| written == new)
}
