//! Replies that are paid for but not yet committed, kept for one work tree, branch and path.

use std::fs;
use std::path::PathBuf;

use super::Repo;
use crate::document::{Document, Entry};
use crate::error::{Context, Result};
use crate::text::{digest, hex};

pub struct Journal {
    folder: PathBuf,
    /// Starts the name of each of this discussion's files.
    prefix: String,
}

impl Journal {
    pub fn of(repo: &Repo, path: &str, document: &Document) -> Self {
        let key = digest(&[&repo.branch().unwrap_or_default(), path, &document.settings.thread]);
        Self { folder: repo.state_dir().join("journal"), prefix: hex(&key[..12]) }
    }

    /// Saves one reply: its entry first, then any events that come with it.
    pub fn save<T: serde::Serialize>(&self, key: &Entry, reply: &T) -> Result<()> {
        let file = self.folder.join(format!("{}-{}", self.prefix, key.id.nonce()));
        let json = serde_json::to_vec(reply).context("a reply")?;
        // A file that a kill cut short is not valid JSON, and is passed over.
        fs::create_dir_all(&self.folder)
            .and_then(|()| fs::write(&file, json))
            .context(format_args!("cannot save a reply in {}", self.folder.display()))
    }

    fn files(&self) -> impl Iterator<Item = (u128, PathBuf)> {
        fs::read_dir(&self.folder).into_iter().flatten().flatten().filter_map(|file| {
            let nonce =
                file.file_name().to_str()?.strip_prefix(&self.prefix)?.strip_prefix('-')?.parse().ok()?;
            Some((nonce, file.path()))
        })
    }

    /// Everything of this shape that is saved.
    pub fn saved<T: serde::de::DeserializeOwned>(&self) -> Vec<T> {
        self.files().filter_map(|(_, file)| serde_json::from_slice(&fs::read(file).ok()?).ok()).collect()
    }

    /// Forgets what this document, which is now committed, holds.
    pub fn forget(&self, document: &Document) {
        for (nonce, file) in self.files() {
            if document.entries.iter().rev().any(|entry| entry.id.nonce() == nonce)
                || fs::metadata(&file).is_ok_and(is_abandoned)
            {
                let _ = fs::remove_file(file);
            }
        }
    }
}

fn is_abandoned(file: fs::Metadata) -> bool {
    const MONTH: std::time::Duration = std::time::Duration::from_secs(30 * 24 * 3600);
    file.modified().ok().and_then(|saved| saved.elapsed().ok()).is_some_and(|age| age > MONTH)
}
