//! Steps 4 to 7 of a turn, which every change to a discussion goes through: append, count, promote, commit.

use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, HashSet};

use super::discussion::Discussion;
use super::draft::{Draft, Rewrite, departure};
use super::journal::Journal;
use super::load::Store;
use super::message::commit_message;
use super::{succession, typed};
use crate::document::{Author, Document, Event};
use crate::error::{Error, Result};
use crate::repo::Lock;
use crate::text::{lines, markdown};

/// How often the author's editor may win the race for the file.
const ATTEMPTS: usize = 5;

/// The writes of one command.
pub struct Writer<'s> {
    store: &'s Store,
    /// Who speaks; the store's caller if None.
    caller: Option<Author>,
    /// The branch that was checked out when the command first meant to write.
    branch: OnceCell<Option<String>>,
    /// The discussions that this command has started.
    started: RefCell<HashSet<String>>,
    /// Without commits: for each file, the nonces of the entries that are not this command's news.
    reported: RefCell<HashMap<String, HashSet<u128>>>,
}

/// A discussion as a write has left it.
pub struct Written<'s> {
    pub draft: Draft<'s>,
    /// None if nothing was committed.
    pub commit: Option<String>,
}

impl<'s> Writer<'s> {
    pub fn new(store: &'s Store, caller: Option<Author>) -> Self {
        Self {
            store,
            caller,
            branch: OnceCell::new(),
            started: RefCell::default(),
            reported: RefCell::default(),
        }
    }

    pub fn caller(&self) -> Result<Author> {
        self.caller.clone().map_or_else(|| self.store.caller(), Ok)
    }

    /// Reads the file, and turns text that was typed into it into comments. Nothing is written.
    pub fn draft(&self, path: &str) -> Result<Draft<'s>> {
        loop {
            let draft = self.draft_of(path, self.store.repo.read(path)?)?;
            // An overseer has its own way with such a file.
            match draft.departure.as_ref().filter(|_| self.store.overseer.is_none()) {
                None => return Ok(draft),
                Some(departure) if self.store.repo.read(path)? == draft.source => {
                    return Err(tampered(path, departure));
                }
                // Another command has written and committed since the file was read.
                Some(_) => {}
            }
        }
    }

    pub fn draft_of(&self, path: &str, source: String) -> Result<Draft<'s>> {
        let is_started = self.started.borrow().contains(path);
        let mut draft = Draft::new(self.store, self.caller.clone(), path, source, is_started)?;
        if !self.store.commits() {
            let mut reported = self.reported.borrow_mut();
            draft.old = reported.entry(path.to_owned()).or_insert(draft.old).clone();
        }
        typed::absorb(&mut draft)?;
        Ok(draft)
    }

    /// Writes a new discussion over `source`, the file that is there, and leaves the commit to [`Self::write`].
    pub fn create(&self, discussion: &Discussion, source: Option<&str>) -> Result<()> {
        let path = &discussion.path;
        let text = discussion.document.render().map_err(|error| error.about(path))?;
        let committed = self.store.repo.head()?.text(path)?.and_then(|text| Document::parse(&text).ok());
        if let Some(departure) = committed.and_then(|committed| departure(&discussion.document, &committed)) {
            return Err(tampered(path, &departure));
        }
        let lock = self.store.repo.lock()?;
        self.store.repo.replace(&lock, path, source, &text)?;
        self.started.borrow_mut().insert(path.clone());
        // Only files that git knows of are listed and found.
        if self.store.commits() { Ok(()) } else { self.store.repo.intend_to_add(&lock, path) }
    }

    /// Commits discussions that [`Self::create`] has written, all at once. None without commits.
    pub fn commit_together(&self, paths: &[&str], message: &str) -> Result<Option<String>> {
        let lock = self.store.repo.lock()?;
        let commit = self.store.commits().then(|| self.store.repo.commit_files(&lock, paths, message));
        commit
            .transpose()
            .map_err(|error| error.hint("Nothing is lost. Mend the cause and run the same command."))
    }

    /// Writes and commits files that have no thread to append to. None without commits.
    pub fn rewrite(&self, rewrites: &[Rewrite], message: &str) -> Result<Option<String>> {
        let lock = self.store.repo.lock()?;
        let paths: Vec<&str> = rewrites.iter().map(|rewrite| rewrite.path.as_str()).collect();
        let commit = || self.store.repo.commit_files(&lock, &paths, message);
        self.with_rewrites(&lock, rewrites, || self.store.commits().then(commit).transpose())
    }

    /// Where the commit fails, the files get their text back, so that the same command can start over.
    fn with_rewrites<T>(
        &self,
        lock: &Lock,
        rewrites: &[Rewrite],
        commit: impl Fn() -> Result<T>,
    ) -> Result<T> {
        let repo = &self.store.repo;
        let write = |one: &Rewrite| repo.replace(lock, &one.path, one.before.as_deref(), &one.after);
        let result = rewrites.iter().try_for_each(write).and_then(|()| commit());
        for Rewrite { path, before, after, entry } in rewrites {
            match (&result, before, &self.store.overseer) {
                (Ok(_), _, Some(overseer)) => overseer.record(path, entry.as_slice()),
                (Err(_), Some(before), _) => drop(repo.write(lock, path, Some(after), before)),
                _ => {}
            }
        }
        result
    }

    /// Everything that could stop a commit of this file, checked before any call is paid for.
    pub fn check_writable(&self, path: &str) -> Result<()> {
        self.store.repo.unlinked(path)?;
        self.store.repo.check_idle()?;
        let branch = self.store.repo.branch();
        let began_on = self.branch.get_or_init(|| branch.clone());
        if *began_on != branch {
            let began_on = began_on.as_deref().unwrap_or("a detached HEAD");
            return Err(Error::refused(format!(
                "this command began on {began_on}, and another branch is checked out now"
            ))
            .hint("Switch back and run the same command. Replies that had arrived are saved."));
        }
        if !self.store.commits() {
            return Ok(());
        }
        self.store.repo.identity()?;
        if self.store.repo.head()?.blob(path).is_none() && self.store.repo.is_ignored(path) {
            return Err(Error::new(format!("{path} is ignored by git, so it could not be committed"))
                .hint("Move it, or change .gitignore."));
        }
        Ok(())
    }

    /// Applies `change` to the file as it is now, then counts, promotes and commits. With nothing
    /// to record it changes nothing.
    pub fn write(&self, path: &str, change: impl Fn(&mut Draft<'_>) -> Result<()>) -> Result<Written<'s>> {
        let lock = self.store.repo.lock()?;
        self.check_writable(path)?;
        self.write_locked(&lock, path, &change, true)
    }

    /// Writes the file, and leaves counting and the commit to a later [`Self::write`].
    pub fn write_ahead(
        &self,
        path: &str,
        change: impl Fn(&mut Draft<'_>) -> Result<()>,
    ) -> Result<Discussion> {
        let lock = self.store.repo.lock()?;
        self.check_writable(path)?;
        Ok(self.save(&lock, path, &change)?.0.discussion)
    }

    fn write_locked(
        &self,
        lock: &Lock,
        path: &str,
        change: &dyn Fn(&mut Draft<'_>) -> Result<()>,
        is_first: bool,
    ) -> Result<Written<'s>> {
        let (draft, text) = self.save(lock, path, &|draft| {
            change(draft)?;
            draft.count_and_promote()?;
            succession::close_replaced(draft)
        })?;
        let is_committed =
            |old: &str| lines(old).map(|line| line.text).eq(lines(&text).map(|line| line.text));
        let is_due = !draft.new_entries().is_empty()
            || draft.committed.is_none()
            || (draft.is_edited && !draft.committed_source.as_deref().is_some_and(is_committed));
        let mut commit = self.with_rewrites(lock, &draft.others, || {
            (self.store.commits() && is_due).then(|| self.commit(lock, &draft, &text)).transpose()
        })?;
        self.reported.borrow_mut().remove(path);
        Journal::of(&self.store.repo, path, &draft.discussion.document).forget(&draft.discussion.document);
        // A hook may have changed the file.
        if let Some(after) =
            self.store.repo.read(path).ok().filter(|after| commit.is_some() && *after != text)
        {
            self.store.repo.refresh_index(lock, path)?;
            if is_first {
                commit = self.carry_over_formatting(lock, &draft, &after)?.or(commit);
            }
        }
        Ok(Written { draft, commit })
    }

    /// Changes the file on disk, and returns its new text.
    fn save(
        &self,
        lock: &Lock,
        path: &str,
        change: &dyn Fn(&mut Draft<'_>) -> Result<()>,
    ) -> Result<(Draft<'s>, String)> {
        for _ in 0..ATTEMPTS {
            let mut draft = self.draft(path)?;
            change(&mut draft)?;
            draft.is_edited |= !draft.discussion.derive_header()?.is_empty();
            let document = &draft.discussion.document;
            let is_changed = draft.is_edited || draft.appended > 0 || self.store.overseer.is_some();
            let text = if is_changed {
                document.render().map_err(|error| error.about(path))?
            } else {
                draft.source.clone()
            };
            if text == draft.source || self.store.repo.write(lock, path, Some(&draft.source), &text)? {
                if let Some(overseer) = &self.store.overseer {
                    overseer.record(path, &document.entries[document.entries.len() - draft.appended..]);
                }
                draft.is_edited |= text != draft.source;
                return Ok((draft, text));
            }
        }
        Err(Error::busy(format!("{path} keeps changing while it is written"))
            .hint("Stop the program that saves it, and run the same command again."))
    }

    fn commit(&self, lock: &Lock, draft: &Draft<'_>, text: &str) -> Result<String> {
        let path = &draft.discussion.path;
        let message = commit_message(draft)?;
        let others: Vec<&str> = draft.others.iter().map(|other| other.path.as_str()).collect();
        let commit = || self.store.repo.commit_file(lock, path, draft.path_in_head(), &others, &message);
        // Some hooks mend the file and then fail, and expect to be run again.
        let was_mended =
            || self.store.repo.read(path).is_ok_and(|after| after != text && Document::parse(&after).is_ok());
        let retried = commit()
            .or_else(|error| if !error.is_interrupted() && was_mended() { commit() } else { Err(error) });
        let again = "Mend the cause and run the same command, which calls nobody again.";
        retried.map_err(|error| error.hint(format!("Nothing is lost: {path} holds it all. {again}")))
    }

    /// A hook that only lays the proposal out anew must not make the votes on it stale.
    fn carry_over_formatting(&self, lock: &Lock, draft: &Draft<'_>, after: &str) -> Result<Option<String>> {
        let Discussion { path, document: before, .. } = &draft.discussion;
        let is_reformatted = |after: &Document| {
            after.revision != before.revision && markdown::renders_alike(before.proposal(), after.proposal())
        };
        let was_read = before.entries.iter().any(|entry| entry.revision == before.revision);
        if !was_read || !self.store.parse(path, after).is_ok_and(|after| is_reformatted(&after.document)) {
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
        Ok(self.write_locked(lock, path, &reaffirm, false)?.commit)
    }
}

/// Our commit would take the change along, where nobody would look for it.
fn tampered(path: &str, departure: &str) -> Error {
    Error::refused(format!("{path}: {departure}")).hint(
        "Restore it with `git checkout -p`. If you mean to change the record, commit that yourself first.",
    )
}
