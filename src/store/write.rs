//! Steps 4 to 7 of a turn, which every change to a discussion goes through: append, count, promote, commit.

use super::draft::Draft;
use super::message::commit_message;
use super::{Report, Workspace};
use crate::archive::Discussion;
use crate::document::{Author, Document, Event};
use crate::error::{Error, Result};
use crate::repo::Lock;
use crate::repo::journal::Journal;
use crate::text::{lines, markdown};

/// How often the author's editor may win the race for the file.
const ATTEMPTS: usize = 5;

impl Workspace {
    /// Everything that could stop a commit of this file, checked before any call is paid for.
    pub fn check_writable(&self, path: &str) -> Result<()> {
        self.repo.unlinked(path)?;
        self.repo.check_idle()?;
        let branch = self.repo.branch();
        let began_on = self.branch.get_or_init(|| branch.clone());
        if *began_on != branch {
            let began_on = began_on.as_deref().unwrap_or("a detached HEAD");
            return Err(Error::new(format!(
                "this command began on {began_on}, and another branch is checked out now"
            ))
            .hint("Switch back and run the same command. Replies that had arrived are saved."));
        }
        if !self.commits {
            return Ok(());
        }
        self.repo.identity()?;
        if self.repo.head()?.blob(path).is_none() && self.repo.is_ignored(path) {
            return Err(Error::new(format!("{path} is ignored by git, so it could not be committed"))
                .hint("Move it, or change .gitignore."));
        }
        Ok(())
    }

    /// Applies `change` to the file as it is now, then counts, promotes and commits. With nothing
    /// to record it changes nothing.
    pub fn write(&self, path: &str, change: impl Fn(&mut Draft<'_>) -> Result<()>) -> Result<Report> {
        let lock = self.repo.lock()?;
        self.check_writable(path)?;
        self.write_locked(&lock, path, &change, true)
    }

    /// Writes the file, and leaves counting and the commit to a later [`Self::write`].
    pub(super) fn write_ahead(
        &self,
        path: &str,
        change: impl Fn(&mut Draft<'_>) -> Result<()>,
    ) -> Result<Discussion> {
        let lock = self.repo.lock()?;
        self.check_writable(path)?;
        Ok(self.save(&lock, path, &change)?.0.discussion)
    }

    fn write_locked(
        &self,
        lock: &Lock,
        path: &str,
        change: &dyn Fn(&mut Draft<'_>) -> Result<()>,
        is_first: bool,
    ) -> Result<Report> {
        let (draft, text) =
            self.save(lock, path, &|draft| change(draft).and_then(|()| draft.count_and_promote()))?;
        let is_committed =
            |old: &str| lines(old).map(|line| line.text).eq(lines(&text).map(|line| line.text));
        let is_due = !draft.new_entries().is_empty()
            || draft.committed.is_none()
            || (draft.is_edited && !draft.committed_source.as_deref().is_some_and(is_committed));
        let commit = (self.commits && is_due).then(|| self.commit(lock, &draft, &text)).transpose()?;
        let report = draft.report(commit);
        self.reported.borrow_mut().remove(path);
        Journal::of(&self.repo, path, &draft.discussion.document).forget(&draft.discussion.document);
        match self.repo.read(path) {
            Ok(after) if report.commit.is_some() && after != text => {
                self.repo.refresh_index(lock, path)?;
                let carried =
                    is_first.then(|| self.carry_over_formatting(lock, &draft, &after)).transpose()?.flatten();
                Ok(carried.map_or(report.clone(), |later| Report { commit: later.commit, ..report }))
            }
            _ => Ok(report),
        }
    }

    /// Changes the file on disk, and returns its new text.
    fn save(
        &self,
        lock: &Lock,
        path: &str,
        change: &dyn Fn(&mut Draft<'_>) -> Result<()>,
    ) -> Result<(Draft<'_>, String)> {
        for _ in 0..ATTEMPTS {
            let mut draft = Draft::load(self, path)?;
            change(&mut draft)?;
            draft.is_edited |= !draft.discussion.derive_header()?.is_empty();
            let document = &draft.discussion.document;
            let is_changed = draft.is_edited || draft.appended > 0 || self.overseer.is_some();
            let text = if is_changed {
                document.render().map_err(|error| error.about(path))?
            } else {
                draft.source.clone()
            };
            if text == draft.source || self.repo.write(lock, path, Some(&draft.source), &text)? {
                if let Some(overseer) = &self.overseer {
                    overseer.record(path, &document.entries[document.entries.len() - draft.appended..]);
                }
                draft.is_edited |= text != draft.source;
                return Ok((draft, text));
            }
        }
        Err(Error::new(format!("{path} keeps changing while it is written"))
            .hint("Stop the program that saves it, and run the same command again."))
    }

    fn commit(&self, lock: &Lock, draft: &Draft<'_>, text: &str) -> Result<String> {
        let (path, message) = (&draft.discussion.path, commit_message(draft)?);
        let commit = || self.repo.commit_file(lock, path, draft.path_in_head(), &message);
        // Some hooks mend the file and then fail, and expect to be run again.
        let was_mended =
            || self.repo.read(path).is_ok_and(|after| after != text && Document::parse(&after).is_ok());
        let retried =
            commit().or_else(|error| if !error.interrupted && was_mended() { commit() } else { Err(error) });
        let again = "Mend the cause and run the same command, which calls nobody again.";
        retried.map_err(|error| error.hint(format!("Nothing is lost: {path} holds it all. {again}")))
    }

    /// A hook that only lays the proposal out anew must not make the votes on it stale.
    fn carry_over_formatting(&self, lock: &Lock, draft: &Draft<'_>, after: &str) -> Result<Option<Report>> {
        let (path, before) = (&draft.discussion.path, &draft.discussion.document);
        let is_reformatted = |after: &Document| {
            after.revision != before.revision && markdown::renders_alike(before.proposal(), after.proposal())
        };
        let was_read = before.entries.iter().any(|entry| entry.revision == before.revision);
        if !was_read || !self.parse(path, after).is_ok_and(|after| is_reformatted(&after.document)) {
            return Ok(None);
        }
        let reaffirm = |draft: &mut Draft<'_>| {
            let entry = draft
                .discussion
                .state()
                .entry_by(Author::tool())
                .with_body("A hook changed the layout only.");
            draft.append(entry.with_event(Event::Reaffirmed { from: before.revision.clone() }))
        };
        self.write_locked(lock, path, &reaffirm, false).map(Some)
    }
}
