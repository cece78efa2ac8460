//! The front page, and the texts that its search reads.

use std::collections::BTreeSet;

use rayon::prelude::*;
use serde_json::json;

use super::host::Site;
use super::page::{Page, Pages};
use crate::archive::{Archive, Listing};
use crate::document::OPEN;
use crate::error::{Error, Result};
use crate::repo::Repo;

pub const INDEX: &str = "index.html";
pub const WORDS: &str = "words.js";
/// Discussions for one thread at a time.
const BATCH: usize = 50;

/// Reads these discussions in parallel. The latest comes first.
pub fn of_each<T: Send>(
    site: &Site<'_>,
    archive: Archive<'_>,
    paths: &[String],
    read: impl Fn(&Pages<'_>) -> Result<T> + Sync,
) -> Result<Vec<(Page, T)>> {
    let catalog = archive.catalog;
    let batch = |repo: &mut Result<Repo>, paths: &[String]| {
        let repo = repo.as_ref().map_err(Error::clone)?;
        let one = |path: &String| {
            let discussion = Archive { repo, catalog }.load_or_record(path)?;
            let pages = Pages::of(site, repo, &discussion);
            let item = read(&pages)?;
            Ok((pages.page, item))
        };
        paths.iter().map(one).collect::<Result<Vec<_>>>()
    };
    let batches: Vec<_> =
        paths.par_chunks(BATCH).map_init(archive.repo.reopener(), batch).collect::<Result<_>>()?;
    let mut all: Vec<(Page, T)> = batches.into_iter().flatten().collect();
    all.sort_by(|(one, _), (other, _)| recency(&other.listing).cmp(&recency(&one.listing)));
    Ok(all)
}

/// A discussion in which nobody has spoken has just begun. Records of one day are most often numbered.
fn recency(listing: &Listing) -> (bool, Option<&str>, &str) {
    let is_new = listing.adopted && listing.updated.is_none();
    (is_new, listing.updated.as_deref(), &listing.path)
}

/// `broken` is how many could not be read.
pub fn render(site: &Site<'_>, pages: &[Page], broken: usize) -> Result<String> {
    let undecided = pages.iter().any(|page| !page.listing.settled).then_some(OPEN);
    let others: BTreeSet<&str> =
        pages.iter().map(|page| &*page.listing.status).filter(|name| *name != OPEN).collect();
    let statuses: Vec<&str> = undecided.into_iter().chain(others).collect();
    site.theme.render(INDEX, &json!({"pages": pages, "statuses": statuses, "broken": broken}))
}

/// Each page's name and text. It is a script because a page from `file://` cannot fetch.
pub fn words_script(pages: &[Page], texts: &[String]) -> String {
    let line = |(page, text): (&Page, &String)| format!("{},\n", json!([page.page, text.replace('"', "”")]));
    let lines: String = pages.iter().zip(texts).map(line).collect();
    // A browser that opens it by itself must find no tag.
    let lines = lines.replace('<', "\\u003c");
    format!("document.dispatchEvent(new CustomEvent(\"words\", {{detail: [\n{lines}]}}));")
}
