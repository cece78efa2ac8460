//! Where each page lies, and where a link in a discussion may lead.

use std::collections::{HashMap, HashSet};

use percent_encoding::percent_decode_str;

use super::folder::PAGES;
use super::privacy::public;
use crate::text::path::joined;
use crate::text::{digest, hex, slug, strip_prefix_any_case};

/// What the site holds, by path from the repository's root.
pub struct Targets {
    pub discussions: HashSet<String>,
    /// Each image's `src` on a page.
    pub images: HashMap<String, String>,
}

/// A discussion's page. It depends on the path alone, so a bookmark outlives other discussions,
/// and the hash keeps apart the names that a slug or a file system would not.
pub fn page_of(path: &str) -> String {
    let name = path.rsplit('/').next().unwrap_or(path);
    let stem = slug(&public(name.rsplit_once('.').map_or(name, |(stem, _)| stem)), 48);
    format!("{PAGES}/{}-{}.html", if stem.is_empty() { "page" } else { &stem }, hex(&digest(&[path])[..6]))
}

pub enum Destination<'a> {
    Web(String),
    /// A heading of the same text.
    Heading(&'a str),
    /// A file of the repository, and maybe a heading in it.
    File(String, Option<&'a str>),
    /// Any other scheme, a path out of the repository, or a URL with someone's address in it.
    Nowhere,
}

impl<'a> Destination<'a> {
    /// Of a link in the file at `path`.
    pub fn of(url: &'a str, path: &str) -> Self {
        let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
        if ["https://", "http://", "//"].iter().any(|start| strip_prefix_any_case(url, start).is_some()) {
            let (plain, scheme) = (decoded(url), if url.starts_with('/') { "https:" } else { "" });
            return if public(&plain) == plain { Self::Web(format!("{scheme}{url}")) } else { Self::Nowhere };
        }
        let (file, heading) =
            url.split_once('#').map_or((url, None), |(file, heading)| (file, Some(heading)));
        let file = file.split('?').next().unwrap_or(file);
        if file.is_empty() {
            return heading.map_or(Self::Nowhere, Self::Heading);
        }
        // Another scheme needs no test here: only a file that the site holds is ever linked.
        let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
        joined(folder, &decoded(file)).map_or(Self::Nowhere, |file| Self::File(file, heading))
    }
}
