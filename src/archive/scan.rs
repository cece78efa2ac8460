//! Going through all of a repository's discussions and records.

use std::cell::LazyCell;

use rayon::prelude::*;

use crate::catalog::Catalog;
use crate::document::Document;
use crate::document::front::MAX_FRONT_MATTER;
use crate::error::{Error, Result};
use crate::repo::{Oid, Repo, Snapshot, is_markdown, read_text};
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

    /// The same, but a record with no thread is read too, as a discussion that cannot be written.
    pub fn parse_or_record(&self, path: &str, source: &str) -> Result<Discussion> {
        if Document::is_discussion(source) || !self.repo.is_record(path) {
            return self.parse(path, source);
        }
        self.resolve(path, Document::plain(source).map_err(|error| error.about(path))?)
    }

    /// The discussion or record in the work tree at this path.
    pub fn load_or_record(&self, path: &str) -> Result<Discussion> {
        self.parse_or_record(path, &self.repo.read(path)?)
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
        let mut found = self.scan_texts(paths, |archive, path, source| {
            match may_matter(source).then(|| archive.parse(path, source))? {
                Ok(discussion) => read(discussion, source).map(Ok),
                Err(error) => Document::is_discussion(source).then_some(Err(error)),
            }
        })?;
        // A record that is no discussion is not asked for here.
        let is_text = |path: &str| read_text(&self.repo.root().join(path)).is_ok();
        found
            .broken
            .retain(|broken| is_text(&broken.path) || starts_like_a_discussion(self.repo, &broken.path));
        Ok(found)
    }

    /// As [`Self::scan`], with the records that have no thread.
    pub fn scan_with_records<T: Send>(
        &self,
        may_matter: impl Fn(&str) -> bool + Sync,
        read: impl Fn(Discussion, &str) -> Option<T> + Sync,
    ) -> Result<Found<T>> {
        let paths = self.repo.tracked_files(|path| is_markdown(path) || is_other_markup(path))?;
        self.scan_with_records_among(&paths, may_matter, read)
    }

    pub(super) fn scan_with_records_among<T: Send>(
        &self,
        paths: &[String],
        may_matter: impl Fn(&str) -> bool + Sync,
        read: impl Fn(Discussion, &str) -> Option<T> + Sync,
    ) -> Result<Found<T>> {
        self.scan_texts(paths, |archive, path, source| {
            if !may_matter(source) || !(Document::is_discussion(source) || archive.repo.is_record(path)) {
                return None;
            }
            archive.parse_or_record(path, source).map(|discussion| read(discussion, source)).transpose()
        })
    }

    /// Hands the text of each markdown file among `paths` to `read`, in parallel, and keeps their order.
    pub(super) fn scan_texts<T: Send>(
        &self,
        paths: &[String],
        read: impl Fn(Archive<'_>, &str, &str) -> Option<Result<T>> + Sync,
    ) -> Result<Found<T>> {
        self.scan_texts_in(paths.iter(), &[], read)
    }

    /// The same, where a file that the work tree lacks is read from the first of `commits` that has it.
    pub(super) fn scan_texts_in<'p, T: Send>(
        &self,
        paths: impl Iterator<Item = &'p String> + Clone,
        commits: &[Oid],
        read: impl Fn(Archive<'_>, &str, &str) -> Option<Result<T>> + Sync,
    ) -> Result<Found<T>> {
        let catalog = self.catalog;
        let in_other_markup = paths.clone().filter(|path| is_other_markup(path) && self.repo.is_record(path));
        let in_other_markup = not_markdown(&in_other_markup.collect::<Vec<_>>());
        let paths: Vec<&String> = paths.filter(|path| is_markdown(path)).collect();
        let batch = |repo: &Repo, paths: &[&String]| -> Vec<Result<T, Broken>> {
            let archive = Archive { repo, catalog };
            let is_ours = |path: &str| archive.repo.is_record(path) || starts_like_a_discussion(repo, path);
            let snapshots = LazyCell::new(|| repo.snapshots(commits).unwrap_or_default());
            // A record is worth fetching in a partial clone, and any other page is not.
            let committed = |path: &str, commit: &Snapshot<'_>| {
                if repo.is_record(path) { commit.text(path).ok()? } else { commit.text_at_hand(path) }
            };
            let one = |path: &String| match read_text(&repo.root().join(path)) {
                Ok(source) => read(archive, path, &source),
                Err(_) if !repo.exists(path) => {
                    read(archive, path, &snapshots.iter().find_map(|commit| committed(path, commit))?)
                }
                Err(error) => is_ours(path).then(|| Err(error.about(path))),
            };
            let named =
                |path: &&String| Some(one(path)?.map_err(|error| Broken { path: (*path).clone(), error }));
            paths.iter().filter_map(named).collect()
        };
        let batches = if paths.len() <= BATCH {
            vec![batch(self.repo, &paths)]
        } else {
            let in_thread = |repo: &mut Result<Repo>, paths: &[&String]| {
                Ok(batch(repo.as_ref().map_err(Error::clone)?, paths))
            };
            paths.par_chunks(BATCH).map_init(self.repo.reopener(), in_thread).collect::<Result<_>>()?
        };
        let items = Vec::with_capacity(batches.iter().map(Vec::len).sum());
        let mut found = Found { items, broken: in_other_markup.into_iter().collect() };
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

fn is_other_markup(path: &str) -> bool {
    [".adoc", ".asciidoc", ".rst", ".org"].iter().any(|ending| path.ends_with(ending))
}

/// One notice for all such records, since a team may have hundreds.
fn not_markdown(records: &[&String]) -> Option<Broken> {
    let (path, others) = records.split_first()?;
    let more = if others.is_empty() { String::new() } else { format!(", like {} more", others.len()) };
    let error = Error::new(format!("this record is not markdown{more}, and is left out")).about(path);
    Some(Broken { path: (*path).clone(), error: error.hint("Convert it, such as with `pandoc -t gfm`.") })
}
