//! Bringing an exported site in step with the discussions.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use serde::{Serialize, Serializer};

use super::folder::{Changes, Folder};
use super::links::{Targets, page_of};
use super::page::{self, Page};
use super::theme::{self, Theme};
use super::{images, index, markdown};
use crate::archive::{Archive, Broken, Files};
use crate::error::Result;
use crate::store::Discussion;

const INDEX: &str = "index.html";
const WORDS: &str = "words.js";

#[derive(Debug, Serialize)]
pub struct Export {
    /// The file to open. The other files are named from the site's folder.
    pub index: String,
    /// The latest first.
    pub pages: Vec<Page>,
    #[serde(flatten)]
    pub files: Changes,
    /// The discussions that could not be read, and have no page.
    #[serde(serialize_with = "messages")]
    pub broken: Vec<Broken>,
}

fn messages<S: Serializer>(broken: &[Broken], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(broken.iter().map(|broken| &broken.error.message))
}

/// Brings the site in `output` in step with the work tree's discussions and records.
pub fn export(archive: Archive<'_>, output: &Path, title: &str) -> Result<Export> {
    // A link needs to know whether its target has a page. Reading twice keeps no discussion in memory.
    let outline = |discussion: Discussion, _: &str| {
        Some((markdown::local_images(&discussion.path, discussion.document.proposal()), discussion.path))
    };
    let (shown, discussions): (Vec<_>, HashSet<_>) =
        archive.scan_with_records(|_| true, outline)?.items.into_iter().unzip();

    let fixed = [INDEX, WORDS].into_iter().chain(theme::ASSETS.map(|(name, _)| name)).map(str::to_owned);
    let names: Vec<String> = fixed.chain(discussions.iter().map(|path| page_of(path))).collect();
    let folder = Folder::open(output, archive.repo.root(), &names)?;
    let shown: BTreeSet<String> = shown.into_iter().flatten().collect();
    let targets = Targets { discussions, images: images::publish(archive.repo, shown, &folder)? };
    let files = Files::of(archive.repo)?;
    let exceptions = archive.exceptions(&files)?;
    let theme = Theme::new(title)?;

    let publish = |discussion: Discussion| {
        let rendered = page::render(&discussion, &files, &exceptions, &targets, &theme)?;
        folder.write(&rendered.page.page, &rendered.html)?;
        Ok((rendered.page, index::distinct_words(&rendered.text)))
    };
    let found = archive.scan_with_records(|_| true, |discussion, _| Some(publish(discussion)))?;
    let mut published: Vec<(Page, String)> = found.items.into_iter().collect::<Result<_>>()?;
    published.sort_by(|(one, _), (other, _)| other.listing.updated.cmp(&one.listing.updated));
    let (pages, words): (Vec<_>, Vec<_>) = published.into_iter().unzip();

    theme::ASSETS.iter().try_for_each(|(name, text)| folder.write(name, text))?;
    folder.write(WORDS, &index::words_script(&words))?;
    folder.write(INDEX, &index::render(&pages, found.broken.len(), &theme)?)?;
    let index = output.join(INDEX).display().to_string();
    Ok(Export { index, pages, files: folder.finish()?, broken: found.broken })
}
