//! The repository's files that a discussion names or links to.

use globset::{GlobBuilder, GlobMatcher};

use crate::document::Document;
use crate::error::{Error, Result};
use crate::repo::Snapshot;
use crate::text::markdown;
use crate::text::path::{GLOB_SIGNS, folder_of, joined};

/// A file, a folder or a pattern, from the repository's root.
#[derive(Debug, Clone)]
pub struct Scope {
    pub written: String,
    /// From the proposal's links, and not from its `context`.
    pub is_link: bool,
    glob: Option<GlobMatcher>,
}

impl Scope {
    pub fn covers(&self, path: &str) -> bool {
        let below =
            path.strip_prefix(&self.written).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
        below || self.glob.as_ref().is_some_and(|glob| glob.is_match(path))
    }

    /// The part before any wildcard, up to a whole folder.
    pub fn folder(&self) -> &str {
        match self.written.find(GLOB_SIGNS).filter(|_| self.glob.is_some()) {
            Some(wild) => self.written[..wild].rsplit_once('/').map_or("", |(folder, _)| folder),
            None => &self.written,
        }
    }

    pub fn files(&self, snapshot: &Snapshot<'_>) -> Vec<String> {
        if snapshot.blob(&self.written).is_some() {
            return vec![self.written.clone()];
        }
        snapshot.files_under(self.folder()).into_iter().filter(|path| self.covers(path)).collect()
    }
}

pub fn named_scope(pattern: &str) -> Result<Option<Scope>> {
    let Some(written) = joined("", pattern) else { return Ok(None) };
    let invalid = |error| {
        Error::new(format!("`context` has a broken pattern: {error}"))
            .hint("Write a path, a folder, or a pattern such as src/**/*.rs.")
    };
    let glob = written
        .contains(GLOB_SIGNS)
        .then(|| GlobBuilder::new(&written).literal_separator(true).build())
        .transpose()
        .map_err(invalid)?;
    Ok(Some(Scope { written, is_link: false, glob: glob.map(|glob| glob.compile_matcher()) }))
}

/// What the discussion at `path` links to inside the repository.
fn linked_scopes(path: &str, document: &Document) -> Vec<Scope> {
    let folder = folder_of(path);
    let scope = |link: String| {
        let target = link
            .split(['#', '?'])
            .next()
            .filter(|target| !target.is_empty() && !target.contains(':') && !target.starts_with("//"))?;
        let written = joined(folder, &percent_encoding::percent_decode_str(target).decode_utf8().ok()?)?;
        Some(Scope { written, is_link: true, glob: None })
    };
    markdown::links(document.proposal()).into_iter().filter_map(scope).collect()
}

pub fn scopes(path: &str, document: &Document) -> Result<Vec<Scope>> {
    let named = document.settings.context.iter().filter_map(|pattern| named_scope(pattern).transpose());
    named.chain(linked_scopes(path, document).into_iter().map(Ok)).collect()
}
