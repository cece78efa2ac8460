//! Bringing an exported site in step with the discussions.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use serde::{Serialize, Serializer};
use serde_json::Value;

use super::diagram::{self, Drawing};
use super::folder::{Changes, Folder};
use super::host::{Host, Site};
use super::index::{self, INDEX, WORDS};
use super::links::{Part, page_of};
use super::page::{Page, Pages, further_parts};
use super::theme::{self, Theme};
use crate::archive::{Archive, Broken, Files};
use crate::error::Result;
use crate::repo::{Oid, Repo};
use crate::store::Discussion;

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

/// The folder as the host of the pages.
struct Published<'a> {
    folder: &'a Folder,
    /// The pages beside the main one, for the path of each discussion.
    parts: HashMap<String, Vec<Part>>,
    has_revisions: bool,
    versions: HashMap<String, Vec<Oid>>,
    /// The decided text most often has the diagrams of today's.
    drawings: Mutex<HashMap<String, Arc<OnceLock<Drawing>>>>,
}

impl Host for Published<'_> {
    fn is_live(&self) -> bool {
        false
    }

    fn has_revisions(&self) -> bool {
        self.has_revisions
    }

    fn has_page(&self, _: &Repo, path: &str) -> bool {
        self.parts.contains_key(path)
    }

    fn image(&self, _: &str, ending: &str, bytes: &[u8]) -> Result<String> {
        Ok(format!("../{}", self.folder.write_image(bytes, ending)?))
    }

    fn diagram(&self, source: &str) -> Drawing {
        let drawings = || self.drawings.lock().unwrap_or_else(PoisonError::into_inner);
        let drawing = drawings().entry(source.to_owned()).or_default().clone();
        drawing.get_or_init(|| diagram::draw(source)).clone()
    }

    fn known_versions(&self, path: &str) -> &[Oid] {
        self.versions.get(path).map_or(&[], Vec::as_slice)
    }
}

/// Brings the site in `output` in step with the work tree's discussions and records.
/// Words that an author has taken out are published only with `has_revisions`.
pub fn export(archive: Archive<'_>, output: &Path, title: &str, has_revisions: bool) -> Result<Export> {
    // A link needs to know whether its target has a page. Reading twice keeps no discussion in memory.
    let outline = |discussion: Discussion, _: &str| {
        let parts = if has_revisions { further_parts(&discussion.state()) } else { Vec::new() };
        Some((discussion.path.clone(), parts))
    };
    let found = archive.scan_with_records(|_| true, outline)?;
    let paths: Vec<String> = found.items.iter().map(|(path, _)| path.clone()).collect();
    let revised: Vec<&str> =
        found.items.iter().filter(|(_, parts)| !parts.is_empty()).map(|(path, _)| path.as_str()).collect();
    let versions = archive.repo.versions_of_each(&revised)?;

    let mut names: Vec<String> =
        [INDEX, WORDS].into_iter().chain(theme::ASSETS.map(|(name, _)| name)).map(str::to_owned).collect();
    for (path, parts) in &found.items {
        let main = page_of(path);
        names.extend(parts.iter().chain(&[Part::Main]).map(|part| part.beside(&main)));
    }
    let folder = Folder::open(output, archive.repo.root(), &names)?;
    let host = Published {
        folder: &folder,
        parts: found.items.into_iter().collect(),
        has_revisions,
        versions,
        drawings: Mutex::default(),
    };
    let (theme, files) = (Theme::new(title, false)?, Files::of(archive.repo)?);
    let exceptions = archive.exceptions(&files)?;
    let site = Site::new(archive.repo, &host, &theme, &files, &exceptions);

    let publish = |pages: &Pages<'_>| {
        let (html, text) = pages.with_text()?;
        folder.write(&pages.page.page, &html)?;
        for part in host.parts.get(&pages.page.listing.path).into_iter().flatten() {
            folder.write(&part.beside(&pages.page.page), &pages.render(*part, &Value::Null)?)?;
        }
        Ok(text)
    };
    let (pages, texts): (Vec<_>, Vec<_>) =
        index::of_each(&site, archive, &paths, publish)?.into_iter().unzip();

    theme::ASSETS.iter().try_for_each(|(name, text)| folder.write(name, text))?;
    folder.write(WORDS, &index::words_script(&pages, &texts))?;
    folder.write(INDEX, &index::render(&site, &pages, found.broken.len())?)?;
    let index = output.join(INDEX).display().to_string();
    Ok(Export { index, pages, files: folder.finish()?, broken: found.broken })
}
