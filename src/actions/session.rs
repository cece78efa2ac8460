//! One command as it runs: what joins its writes to its calls.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;

use super::progress::Progress;
use super::report::Report;
use crate::archive::Archive;
use crate::document::{Author, Document};
use crate::error::Result;
use crate::panel::{Assignment, Done, Panel};
use crate::store::{CallLock, CallLocks, Discussion, Draft, Journal, Store, Writer};
use crate::text::{digest, hex};

pub struct Session<'a> {
    pub store: &'a Store,
    pub writer: Writer<'a>,
    pub panel: &'a Panel<'a>,
    pub progress: &'a dyn Fn(Progress),
    cancel: &'a CancellationToken,
    locks: CallLocks,
}

pub struct Saved<T> {
    /// The result of this task, for the discussion as it is.
    pub usable: Option<Done<T>>,
    /// Those for an earlier text or thread. They were paid for, so they are recorded, but not acted on.
    pub overtaken: Vec<Done<T>>,
}

/// An assignment's result in the journal.
#[derive(Serialize, Deserialize)]
struct Answered<T> {
    #[serde(default)]
    asked: String,
    #[serde(flatten)]
    done: T,
}

impl<'a> Session<'a> {
    pub fn new(
        store: &'a Store,
        panel: &'a Panel<'a>,
        caller: Option<Author>,
        progress: &'a dyn Fn(Progress),
        cancel: &'a CancellationToken,
    ) -> Self {
        Self {
            store,
            writer: Writer::new(store, caller),
            panel,
            progress,
            cancel,
            locks: CallLocks::default(),
        }
    }

    pub fn archive(&self) -> Archive<'a> {
        Archive::of(self.store)
    }

    /// Applies `change` to the file as it is now, then counts, promotes and commits.
    pub fn write(&self, path: &str, change: impl Fn(&mut Draft<'_>) -> Result<()>) -> Result<Report> {
        self.writer.write(path, change).map(Report::of)
    }

    /// Counts, promotes and commits what the file holds already.
    pub fn conclude(&self, path: &str) -> Result<Report> {
        self.write(path, |_| Ok(()))
    }

    pub fn lock_calls(&self, path: &str) -> Result<CallLock> {
        self.locks.take(&self.store.repo, path, self.cancel, || (self.progress)(Progress::Waiting))
    }

    pub fn journal(&self, discussion: &Discussion) -> Journal {
        Journal::of(&self.store.repo, &discussion.path, &discussion.document)
    }

    /// What unfinished commands have saved of this participant's assignments.
    pub fn saved_results<T: DeserializeOwned>(
        &self,
        discussion: &Discussion,
        name: &str,
        task: &str,
    ) -> Saved<T> {
        let document = &discussion.document;
        let asked = fingerprint(document, task);
        let mut saved = Saved { usable: None, overtaken: Vec::new() };
        let all: Vec<Answered<Done<T>>> = self.journal(discussion).saved();
        for answered in all.into_iter().filter(|answered| answered.done.entry.author.name == name) {
            let entry = &answered.done.entry;
            let lacks_only_commit =
                document.entries.last().is_some_and(|last| last.id.nonce() == entry.id.nonce());
            if answered.asked == asked || lacks_only_commit {
                saved.usable = Some(answered.done);
            } else if !document.holds(entry) {
                saved.overtaken.push(answered.done);
            }
        }
        saved
    }

    /// Has an assignment done, and saves its result.
    pub fn assign<T: Serialize>(
        &self,
        discussion: &Discussion,
        assignment: Assignment<'_>,
        read: impl Fn(&str) -> Result<T>,
    ) -> Result<Done<T>> {
        let asked = fingerprint(&discussion.document, assignment.task);
        // Another branch may be checked out by the time that the answer comes.
        let journal = self.journal(discussion);
        let done = self.panel.assign(discussion, assignment, read)?;
        journal.save(&done.entry, &Answered { asked, done: &done });
        Ok(done)
    }
}

/// Changes with the task, the text and the thread.
fn fingerprint(document: &Document, task: &str) -> String {
    let said = document.entries.iter().flat_map(|entry| [entry.author.name.as_str(), &entry.body]);
    hex(&digest(&[task, &document.revision].into_iter().chain(said).collect::<Vec<_>>()))
}
