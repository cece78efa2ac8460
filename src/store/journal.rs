//! Replies that are paid for but not yet committed, kept for one work tree, branch and path.

use std::fs;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::document::{Document, Entry};
use crate::repo::Repo;
use crate::rules::State;
use crate::rules::route::Call;
use crate::text::{digest, hex};

/// One participant's reply, with the entries that come with it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct PendingReply {
    /// The header of the debate round that it opens.
    #[serde(default)]
    pub opens: Option<Entry>,
    pub reply: Entry,
    /// The event that closes those of its concerns that it resolves.
    #[serde(default)]
    pub resolves: Option<Entry>,
}

impl PendingReply {
    /// Whether it was asked all that this call would ask, about the same text and in the same phase.
    pub fn answers(&self, call: &Call, state: &State<'_>) -> bool {
        let reply = &self.reply;
        reply.author.name == call.name
            && state.is_current(&reply.revision)
            && reply.phase == state.phase_name()
            && call.answers.iter().all(|id| reply.answers.contains(id))
    }

    pub fn entries(&self) -> impl Iterator<Item = Entry> {
        self.opens.iter().chain([&self.reply]).chain(&self.resolves).cloned()
    }
}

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

    /// Keeps something that was paid for, until a commit holds the entry `key`. A failure is passed
    /// over: the entry can still be appended, and that write reports a full disk.
    pub fn save<T: Serialize>(&self, key: &Entry, paid_for: &T) {
        // A file that a kill cut short is not valid JSON, and is not read back.
        if let Ok(json) = serde_json::to_vec(paid_for) {
            let _ = fs::create_dir_all(&self.folder).and_then(|()| fs::write(self.file_of(key), json));
        }
    }

    /// Forgets what was saved for an entry that no commit will hold.
    pub fn discard(&self, key: &Entry) {
        let _ = fs::remove_file(self.file_of(key));
    }

    fn file_of(&self, key: &Entry) -> PathBuf {
        self.folder.join(format!("{}-{}", self.prefix, key.id.nonce()))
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

    /// The replies that an unfinished command has left, oldest first.
    pub fn replies(&self) -> Vec<PendingReply> {
        let mut saved: Vec<PendingReply> = self.saved();
        saved.sort_by_key(|pending| pending.reply.id);
        saved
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
