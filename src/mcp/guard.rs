//! Keeps the agent from speaking for others. It can edit any file, so the server commits no change
//! to a thread that it did not make itself.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use crate::document::settings::{is_address, names};
use crate::document::{Author, Document, Entry, Event, Id};
use crate::error::{Error, Result};
use crate::repo::Repo;
use crate::rules::mentions::ALL;
use crate::store::{Discussion, Overseer, Store};

const FOR_A_PERSON: &str = "If the edit is yours, undo it, and speak with the `comment` tool. \
    If not, leave it: a person's `git discuss turn` commits it.";

/// The entries that this server has written, of which a failed commit may leave some in the file.
pub type Written = Arc<Mutex<HashMap<Id, Entry>>>;

pub struct Guard {
    repo: Repo,
    written: Written,
}

impl Guard {
    pub fn new(repo: Repo, written: Written) -> Self {
        Self { repo, written }
    }

    fn committed(&self, path: &str) -> Result<Option<Document>> {
        Ok(self.repo.head()?.text(path)?.and_then(|text| Document::parse(&text).ok()))
    }

    fn may_commit(&self, entry: &Entry) -> bool {
        // A turn that was cut short leaves these, and the agent could bring about either anyway.
        let is_harmless = entry.vote.is_none()
            && match entry.event {
                None => entry.author == Author::agent(),
                Some(Event::Lapsed) => entry.author == Author::tool(),
                Some(_) => false,
            };
        let written = self.written.lock().unwrap_or_else(PoisonError::into_inner);
        is_harmless || written.get(&entry.id).is_some_and(|own| own.is_unchanged_in(entry))
    }

    /// What `document` holds, or lacks, that must not be committed in the agent's name.
    fn objection(&self, document: &Document, committed: Option<&Document>) -> Option<String> {
        if let Some(typed) = document.typed.first() {
            return Some(format!(
                "text is typed into the thread at line {}, and it may be a person's",
                typed.line
            ));
        }
        let mut unmatched: HashMap<Id, &Entry> =
            committed.iter().flat_map(|old| &old.entries).map(|entry| (entry.id, entry)).collect();
        for entry in &document.entries {
            match unmatched.remove(&entry.id) {
                Some(old) if !old.is_unchanged_in(entry) => {
                    return Some(format!("the entry `{}` was edited", old.headline()));
                }
                None if !self.may_commit(entry) => {
                    return Some(format!(
                        "the entry `{}` is not committed, and this server did not write it",
                        entry.headline()
                    ));
                }
                _ => {}
            }
        }
        if let Some(gone) = unmatched.values().min_by_key(|entry| entry.id) {
            return Some(format!("the entry `{}` was removed", gone.headline()));
        }
        let (old, new) = (&committed?.settings, &document.settings);
        (old.template != new.template
            || old.participants != new.participants
            || old.supersedes != new.supersedes
            || (&old.range, &old.kept_on) != (&new.range, &new.kept_on))
            .then(|| {
                "its template, roster, range or `supersedes` was changed, which is for a person to commit"
                    .to_owned()
            })
    }
}

impl Overseer for Guard {
    fn vet(&self, path: &str, document: &mut Document) -> Result<()> {
        let committed = self.committed(path)?;
        let Some(objection) = self.objection(document, committed.as_ref()) else { return Ok(()) };
        // Another writer may have committed since the file was read. Such a stale copy is never
        // saved, as a write first checks that the file is still the one that it read.
        let now = Document::parse(&self.repo.read(path)?).map_err(|error| error.about(path))?;
        if now.entries != document.entries && self.objection(&now, committed.as_ref()).is_none() {
            return Ok(());
        }
        Err(Error::new(objection).about(path).hint(FOR_A_PERSON))
    }

    fn record(&self, _: &str, entries: &[Entry]) {
        let mut written = self.written.lock().unwrap_or_else(PoisonError::into_inner);
        written.extend(entries.iter().map(|entry| (entry.id, entry.clone())));
    }
}

/// Refuses a panel by which the agent would choose a vendor or add a voter. `called` are the names
/// in its arguments; a new roster may also come from front matter that it wrote.
pub fn check_panel(store: &Store, discussion: &Discussion, called: &[String]) -> Result<()> {
    let roster = &discussion.document.settings.participants;
    let committed = store.repo.head()?.text(&discussion.path)?.and_then(|text| Document::preset(&text).ok());
    let agreed = committed.map(|settings| settings.participants).unwrap_or_default();
    let is_chosen =
        |name: &&String| !agreed.contains(name) && !discussion.template.participants.contains(name);
    // A named person only adds a READY that is needed.
    for name in roster.iter().filter(|name| !is_address(name)).filter(is_chosen) {
        if store.catalog.participant(name)?.persona().is_some_and(|persona| persona.vendor().is_some()) {
            return Err(Error::new(format!("@{name} is a vendor's model, and only a person chooses models"))
                .hint("Name personas, such as architect, security or skeptic."));
        }
    }
    for name in names(called).iter().filter(|name| *name != ALL && !roster.contains(name)) {
        if store.catalog.participant(name)?.is_voting() {
            return Err(Error::new(format!("@{name} is not on the roster, and only a person adds a voter"))
                .hint(format!("The roster is {}.", roster.join(", "))));
        }
    }
    Ok(())
}
