//! Reading a repository's discussions: loading one, finding many, and answering questions about them.

pub mod check;
mod discussion;
pub mod find;
pub mod history;
mod list;
pub mod review;
mod scan;
mod search;
pub mod status;
pub mod why;

pub use discussion::Discussion;
pub use list::{Filter, Listing};
pub use scan::{Broken, Found};

use crate::document::{Author, Document, Event};
use crate::error::Result;
use crate::participants::Catalog;
use crate::repo::Repo;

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
        let code = self.bind_to_diff(path, &mut document).map_err(|error| error.about(path))?;
        Discussion::new(path, document, code, self.catalog)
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
}
