//! The output folder, in which only the export's own files are ever replaced or removed.
//!
//! Each file proves by itself that it is ours and unchanged: text ends in a hash of its name and
//! content, and an image is named by its hash. So there is no list to lose, or to point elsewhere.

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;
use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::error::{Context, Error, Result};
use crate::text::{digest, hex};

pub const PAGES: &str = "discussions";
const IMAGES: &str = "images";
const SEAL: &str = "git-discuss export";

#[derive(Debug, Serialize)]
pub struct Changes {
    pub written: Vec<String>,
    pub unchanged: usize,
    pub removed: Vec<String>,
}

pub struct Folder {
    root: PathBuf,
    /// What an earlier export wrote, and nobody has changed since.
    earlier: HashSet<String>,
    /// The files of this export, each with whether it had to be written.
    current: Mutex<BTreeMap<String, bool>>,
    /// Two pages may show the same image.
    writing_image: Mutex<()>,
}

impl Folder {
    /// Fails, with nothing written, where one of these names is taken by someone else's file.
    pub fn open(output: &Path, work_tree: &Path, names: &[String]) -> Result<Self> {
        // Without a trailing slash, which would make the system follow a link.
        let root: PathBuf = output.components().collect();
        refuse_links(&root, work_tree)?;
        let mut found: Vec<String> = names.iter().filter(|name| !name.contains('/')).cloned().collect();
        for part in [PAGES, IMAGES] {
            let files = match fs::read_dir(root.join(part)) {
                Err(error) if error.kind() == ErrorKind::NotFound => continue,
                files => files.map_err(|error| unwritable(&root.join(part), &error))?,
            };
            found.extend(files.flatten().map(|file| format!("{part}/{}", file.file_name().display())));
        }
        let earlier = found.into_par_iter().filter(|name| is_ours(&root, name)).collect();
        let folder = Self { root, earlier, current: Mutex::default(), writing_image: Mutex::default() };
        names.iter().try_for_each(|name| folder.refuse_taken(name))?;
        Ok(folder)
    }

    /// Writes a page, script or style sheet.
    pub fn write(&self, name: &str, text: &str) -> Result<()> {
        self.put(name, sealed(name, text).as_bytes())
    }

    /// Writes an image, and returns its name.
    pub fn write_image(&self, bytes: &[u8], ending: &str) -> Result<String> {
        let name = image_name(bytes, ending);
        let _only_writer = self.writing_image.lock();
        let is_there = self.current.lock().unwrap_or_else(PoisonError::into_inner).contains_key(&name);
        if !is_there {
            self.put(&name, bytes)?;
        }
        Ok(name)
    }

    /// Removes what only an earlier export needed.
    pub fn finish(self) -> Result<Changes> {
        let current = self.current.into_inner().unwrap_or_else(PoisonError::into_inner);
        let mut removed: Vec<String> =
            self.earlier.into_iter().filter(|name| !current.contains_key(name)).collect();
        removed.sort();
        for path in removed.iter().map(|name| self.root.join(name)) {
            fs::remove_file(&path).map_err(|error| unwritable(&path, &error))?;
        }
        let total = current.len();
        let written: Vec<String> =
            current.into_iter().filter_map(|(name, new)| new.then_some(name)).collect();
        Ok(Changes { unchanged: total - written.len(), written, removed })
    }

    fn put(&self, name: &str, bytes: &[u8]) -> Result<()> {
        self.refuse_taken(name)?;
        let path = self.root.join(name);
        let is_new = !fs::read(&path).is_ok_and(|there| there == bytes);
        if is_new {
            replace(&path, bytes).map_err(|error| unwritable(&path, &error))?;
        }
        self.current.lock().unwrap_or_else(PoisonError::into_inner).insert(name.to_owned(), is_new);
        Ok(())
    }

    fn refuse_taken(&self, name: &str) -> Result<()> {
        let path = self.root.join(name);
        if self.earlier.contains(name) || path.symlink_metadata().is_err() {
            return Ok(());
        }
        Err(Error::new(format!("{} is in the way: no export wrote it as it is now", path.display()))
            .hint("Move or delete it, or give another folder to --output."))
    }
}

/// A link above the folder is the user's own, like macOS's /tmp, unless the repository holds it.
fn refuse_links(root: &Path, work_tree: &Path) -> Result<()> {
    let work_tree = fs::canonicalize(work_tree).context("the work tree")?;
    let is_in_work_tree = |path: &&Path| {
        let above = Path::new(".").join(path.parent().unwrap_or(path));
        fs::canonicalize(above).is_ok_and(|above| above.starts_with(&work_tree))
    };
    let own = [root.to_owned(), root.join(PAGES), root.join(IMAGES)];
    let mut places = root.ancestors().filter(is_in_work_tree).chain(own.iter().map(PathBuf::as_path));
    places.find(|place| place.is_symlink()).map_or(Ok(()), |link| {
        Err(Error::new(format!("{} is a symbolic link, and nothing is written through one", link.display()))
            .hint("Give a real folder to --output."))
    })
}

fn is_ours(root: &Path, name: &str) -> bool {
    let path = root.join(name);
    if !path.symlink_metadata().is_ok_and(|file| file.is_file()) {
        return false;
    }
    let ending = name.rsplit('.').next().unwrap_or_default();
    if name.starts_with(IMAGES) {
        return name.len() == image_name(&[], ending).len()
            && fs::read(path).is_ok_and(|bytes| image_name(&bytes, ending) == name);
    }
    let is_sealed = |text: String| {
        let text = text.replace('\r', "");
        text.trim_end().rsplit_once('\n').is_some_and(|(content, _)| sealed(name, content) == text)
    };
    ["html", "css", "js"].contains(&ending) && fs::read_to_string(path).is_ok_and(is_sealed)
}

/// The hash is blind to line ends, which git may change where the site is committed.
fn sealed(name: &str, text: &str) -> String {
    let text = text.replace('\r', "");
    let (open, close) = if name.ends_with(".html") { ("<!--", "-->") } else { ("/*", "*/") };
    format!("{text}\n{open} {SEAL} {} {close}\n", hex(&digest(&[name, &text])[..16]))
}

fn image_name(bytes: &[u8], ending: &str) -> String {
    let hash = Sha256::new().chain_update(SEAL).chain_update(ending).chain_update(bytes).finalize();
    format!("{IMAGES}/{}.{ending}", hex(&hash[..16]))
}

/// Whole or not at all, since half a file would no longer count as ours.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    // An ordinary temporary file is private, so a web server could not read it.
    let mut scratch = tempfile::Builder::new().make_in(folder, |scratch| File::create_new(scratch))?;
    scratch.write_all(bytes)?;
    scratch.persist(path)?;
    Ok(())
}

fn unwritable(path: &Path, error: &io::Error) -> Error {
    Error::new(format!("cannot write {}: {error}", path.display()))
        .hint("Mend the cause, or give another folder to --output.")
}
