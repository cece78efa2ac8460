//! One call for something other than a reply, such as a summary or a revision.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Workspace;
use super::brief::Briefing;
use super::seat::Reading;
use crate::archive::Discussion;
use crate::document::Entry;
use crate::error::Result;
use crate::repo::journal::Journal;

/// A job's result, as the journal keeps it.
#[derive(Serialize, Deserialize)]
pub(super) struct Done<T> {
    /// An empty entry by whoever did it.
    pub entry: Entry,
    pub result: T,
    pub notes: Vec<String>,
}

impl Workspace {
    /// The result that an unfinished command has saved for this job.
    pub(super) fn saved_job<T: DeserializeOwned>(
        &self,
        discussion: &Discussion,
        name: &str,
    ) -> Option<Done<T>> {
        let document = &discussion.document;
        let is_usable = |entry: &Entry| {
            entry.revision == document.revision
                || document.entries.iter().any(|known| known.id.nonce() == entry.id.nonce())
        };
        let saved: Vec<Done<T>> = Journal::of(&self.repo, &discussion.path, document).saved();
        saved.into_iter().find(|done| done.entry.author.name == name && is_usable(&done.entry))
    }

    pub(super) fn do_job<T: Serialize>(
        &self,
        discussion: &Discussion,
        name: &str,
        job: &str,
        schema: Value,
        read: impl Fn(&str) -> Result<T>,
    ) -> Result<Done<T>> {
        let (briefing, seat) =
            (Briefing::new(self, discussion)?, self.seat(name, &discussion.document.settings.participants)?);
        let input = briefing.for_job(&seat, job, schema)?;
        self.clear([&seat])?;
        self.announce([&seat]);
        let answer = self.wait_for(self.ask(&seat, &input, |printed, _| read(printed).map(Reading::Done)))?;
        self.answered(&seat, if answer.is_ok() { "done" } else { "failed" });
        let answer = answer.map_err(|error| error.about(format!("@{name}")))?;
        let entry = answer.entry(name, briefing.state.phase_name(), briefing.state.log.revision);
        let done = Done { entry, result: answer.value, notes: briefing.notes() };
        // If it cannot be saved it can still be written, and that write reports a full disk.
        let _ = Journal::of(&self.repo, &discussion.path, &discussion.document).save(&done.entry, &done);
        Ok(done)
    }
}
