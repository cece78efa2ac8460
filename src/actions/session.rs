//! One command as it runs: what joins its writes to its calls.

use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio_util::sync::CancellationToken;

use super::progress::Progress;
use super::report::Report;
use crate::archive::Archive;
use crate::document::{Author, Entry};
use crate::error::Result;
use crate::panel::{Assignment, Done, Panel};
use crate::store::{CallLock, CallLocks, Discussion, Draft, Journal, Store, Writer};

pub struct Session<'a> {
    pub store: &'a Store,
    pub writer: Writer<'a>,
    pub panel: &'a Panel<'a>,
    pub progress: &'a dyn Fn(Progress),
    cancel: &'a CancellationToken,
    locks: CallLocks,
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

    /// The result of this participant's assignment, if an unfinished command has saved it.
    pub fn saved_result<T: DeserializeOwned>(&self, discussion: &Discussion, name: &str) -> Option<Done<T>> {
        let document = &discussion.document;
        let is_usable = |entry: &Entry| entry.revision == document.revision || document.holds(entry);
        let saved: Vec<Done<T>> = self.journal(discussion).saved();
        saved.into_iter().find(|done| done.entry.author.name == name && is_usable(&done.entry))
    }

    /// Has an assignment done, and saves its result.
    pub fn assign<T: Serialize>(
        &self,
        discussion: &Discussion,
        assignment: Assignment<'_>,
        read: impl Fn(&str) -> Result<T>,
    ) -> Result<Done<T>> {
        let done = self.panel.assign(discussion, assignment, read)?;
        self.journal(discussion).save(&done.entry, &done);
        Ok(done)
    }
}
