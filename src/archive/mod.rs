//! Reading a repository's discussions: loading one, finding many, and answering questions about them.

pub mod check;
mod discussion;
pub mod find;
pub mod history;
mod list;
mod scan;
mod search;
pub mod status;
pub mod why;

pub use discussion::Discussion;
pub use list::{Filter, Listing};
pub use scan::{Broken, Found};

use crate::document::Author;
use crate::document::revision_of;
use crate::document::{Document, Event};
use crate::error::Result;
use crate::participants::Catalog;
use crate::repo::Repo;
use crate::repo::range::Range;

#[derive(Clone, Copy)]
pub struct Archive<'a> {
    pub repo: &'a Repo,
    pub catalog: &'a Catalog,
}

impl Archive<'_> {
    /// The discussion in the work tree at this path from the root.
    pub fn load(&self, path: &str) -> Result<Discussion> {
        self.parse(path, &self.repo.read(path)?)
    }

    pub fn parse(&self, path: &str, source: &str) -> Result<Discussion> {
        self.resolve(path, Document::parse(source).map_err(|error| error.about(path))?)
    }

    /// Joins a document with what lies outside it: its template, roster, people and code.
    pub fn resolve(&self, path: &str, mut document: Document) -> Result<Discussion> {
        if self.repo.has_mailmap() {
            self.apply_mailmap(&mut document);
        }
        let range = self.bind_to_diff(&mut document).map_err(|error| error.about(path))?;
        Discussion::new(path, document, range, self.catalog)
    }

    fn apply_mailmap(&self, document: &mut Document) {
        for entry in &mut document.entries {
            if entry.author.is_person() {
                entry.author = self.repo.through_mailmap(entry.author.clone());
            }
            if let Some(Event::Overruled { target, person: true }) = &mut entry.event {
                *target = self.repo.through_mailmap(Author::person("", target)).email.unwrap_or_default();
            }
        }
    }

    /// A code review's revision covers its diff. Once the branch is merged or gone, the diff is the last one read.
    fn bind_to_diff(&self, document: &mut Document) -> Result<Option<Range>> {
        if document.settings.range.is_empty() {
            return Ok(None);
        }
        let range = self.repo.range(&document.settings.range)?.filter(|range| !range.changes.is_empty());
        let last_read = || {
            document.entries.iter().rev().find_map(|entry| Some(entry.revision.split_once('+')?.1.to_owned()))
        };
        if let Some(fingerprint) = range.as_ref().map(|range| range.fingerprint()).or_else(last_read) {
            document.revision = format!("{}+{fingerprint}", revision_of(document.proposal()));
        }
        Ok(range)
    }
}
