//! Bringing the proposals' images from git's objects into the site.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};

use crate::error::Result;
use crate::repo::Repo;

pub const SVG: &str = "svg";
const RASTER: [&str; 6] = ["png", "jpg", "jpeg", "gif", "webp", "avif"];
const LFS_POINTER: &[u8] = b"version https://git-lfs.github.com/spec/";
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'/').remove(b'=').remove(b',');

/// The ending and the bytes of an image in the last commit.
pub fn committed(repo: &Repo, path: &str) -> Result<Option<(String, Vec<u8>)>> {
    let ending = path.rsplit_once('.').map(|(_, ending)| ending.to_lowercase()).unwrap_or_default();
    let is_image = ending == SVG || RASTER.contains(&ending.as_str());
    let Some(blob) = repo.head()?.blob(path).filter(|_| is_image) else { return Ok(None) };
    let bytes = repo.blob_bytes(blob).map_err(|error| error.about(path))?;
    Ok(bytes.filter(|bytes| !bytes.starts_with(LFS_POINTER)).map(|bytes| (ending, bytes)))
}

/// Opened as a file of the site, an SVG could run scripts there. Inside an `img` it cannot.
pub(super) fn embedded(svg: &[u8]) -> String {
    format!("data:image/svg+xml,{}", percent_encode(svg, ESCAPED))
}
