//! Bringing the proposals' images from git's objects into the site.

use std::collections::{BTreeSet, HashMap};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};

use super::folder::Folder;
use crate::error::Result;
use crate::repo::Repo;

const RASTER: [&str; 6] = ["png", "jpg", "jpeg", "gif", "webp", "avif"];
const LFS_POINTER: &[u8] = b"version https://git-lfs.github.com/spec/";
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'/').remove(b'=').remove(b',');

/// The `src` of each of these paths that is an image in the last commit.
pub fn publish(repo: &Repo, paths: BTreeSet<String>, folder: &Folder) -> Result<HashMap<String, String>> {
    let head = repo.head()?;
    let mut sources = HashMap::new();
    for path in paths {
        let ending = path.rsplit_once('.').map(|(_, ending)| ending.to_lowercase()).unwrap_or_default();
        let is_image = ending == "svg" || RASTER.contains(&ending.as_str());
        let Some(blob) = head.blob(&path).filter(|_| is_image) else { continue };
        let Some(bytes) = repo.blob_bytes(blob).map_err(|error| error.about(&path))? else { continue };
        if bytes.starts_with(LFS_POINTER) {
            continue;
        }
        // Opened as a file of the site, an SVG could run scripts there. Inside an `img` it cannot.
        let source = if ending == "svg" {
            format!("data:image/svg+xml,{}", percent_encode(&bytes, ESCAPED))
        } else {
            format!("../{}", folder.write_image(&bytes, &ending)?)
        };
        sources.insert(path, source);
    }
    Ok(sources)
}
