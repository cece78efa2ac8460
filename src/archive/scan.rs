//! Going through all of a repository's discussions.

use rayon::prelude::*;

use crate::catalog::Catalog;
use crate::document::Document;
use crate::document::front::MAX_FRONT_MATTER;
use crate::error::{Error, Result};
use crate::repo::{Repo, read_text};
use crate::store::{Discussion, Store, load};

/// Files for one thread at a time. Fewer than this are read without any threads.
const BATCH: usize = 200;

#[derive(Debug, Clone)]
pub struct Found<T> {
    pub items: Vec<T>,
    /// One broken file stops nothing, but is named.
    pub broken: Vec<Broken>,
}

#[derive(Debug, Clone)]
pub struct Broken {
    pub path: String,
    /// It names the path too.
    pub error: Error,
}

#[derive(Clone, Copy)]
pub struct Archive<'a> {
    pub repo: &'a Repo,
    pub catalog: &'a Catalog,
}

impl<'a> Archive<'a> {
    pub fn of(store: &'a Store) -> Self {
        Self { repo: &store.repo, catalog: &store.catalog }
    }

    /// The file as it is written, with no overseer's say.
    pub fn parse(&self, path: &str, source: &str) -> Result<Discussion> {
        self.resolve(path, Document::parse(source).map_err(|error| error.about(path))?)
    }

    pub fn resolve(&self, path: &str, document: Document) -> Result<Discussion> {
        load::resolve(self.repo, self.catalog, path, document)
    }

    /// Reads each tracked discussion whose text `may_matter`, in parallel, in git's order.
    pub fn scan<T: Send>(
        &self,
        may_matter: impl Fn(&str) -> bool + Sync,
        read: impl Fn(Discussion, &str) -> Option<T> + Sync,
    ) -> Result<Found<T>> {
        self.scan_among(&self.repo.markdown_files()?, may_matter, read)
    }

    pub(super) fn scan_among<T: Send>(
        &self,
        paths: &[String],
        may_matter: impl Fn(&str) -> bool + Sync,
        read: impl Fn(Discussion, &str) -> Option<T> + Sync,
    ) -> Result<Found<T>> {
        let catalog = self.catalog;
        let batch = |repo: &Repo, paths: &[String]| -> Vec<Result<T, Broken>> {
            let one = |path: &String| match read_text(&repo.root().join(path)) {
                Ok(source) if may_matter(&source) => match (Archive { repo, catalog }).parse(path, &source) {
                    Ok(discussion) => read(discussion, &source).map(Ok),
                    Err(error) => Document::is_discussion(&source).then_some(Err(error)),
                },
                Err(error) if starts_like_a_discussion(repo, path) => Some(Err(error.about(path))),
                _ => None,
            };
            let named =
                |path: &String| Some(one(path)?.map_err(|error| Broken { path: path.clone(), error }));
            paths.iter().filter_map(named).collect()
        };
        let batches = if paths.len() <= BATCH {
            vec![batch(self.repo, paths)]
        } else {
            let in_thread = |repo: &mut Result<Repo>, paths: &[String]| {
                Ok(batch(repo.as_ref().map_err(Error::clone)?, paths))
            };
            paths.par_chunks(BATCH).map_init(self.repo.reopener(), in_thread).collect::<Result<_>>()?
        };
        let mut found =
            Found { items: Vec::with_capacity(batches.iter().map(Vec::len).sum()), broken: Vec::new() };
        for result in batches.into_iter().flatten() {
            match result {
                Ok(item) => found.items.push(item),
                Err(broken) => found.broken.push(broken),
            }
        }
        Ok(found)
    }
}

/// Tells an unreadable discussion from the other unreadable files, which are none of our business.
fn starts_like_a_discussion(repo: &Repo, path: &str) -> bool {
    use std::io::Read;
    let mut start = Vec::new();
    let read = std::fs::File::open(repo.root().join(path))
        .and_then(|file| file.take(MAX_FRONT_MATTER as u64).read_to_end(&mut start));
    start.retain(|byte| *byte != 0);
    read.is_ok() && memchr::memmem::find(&start, b"\ndiscuss:").is_some()
}
