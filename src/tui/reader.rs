//! Reading the list and the shown discussion off the drawing thread, again whenever they change.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant, SystemTime};

use super::list::Item;
use super::message::Message;
use super::shown::{Overview, Shown, Words};
use super::{markdown, standing};
use crate::archive::{Archive, Decision, Files, Listing};
use crate::error::Result;
use crate::store::{Discussion, Store};

const POLL: Duration = Duration::from_millis(250);

/// Opens the repository afresh, on whichever thread needs it.
pub type Opener = Arc<dyn Fn() -> Result<Store> + Send + Sync>;

/// Its threads end when it is dropped.
pub struct Reader {
    wanted: Sender<String>,
    _keeps_listing: Sender<()>,
}

impl Reader {
    pub fn start(open: &Opener, post: &Sender<Message>) -> Self {
        let ((wanted, paths), (keeps_listing, alive)) = (mpsc::channel(), mpsc::channel());
        let [for_file, for_list] = [(); 2].map(|()| (open.clone(), post.clone()));
        std::thread::spawn(move || watch_file(&for_file.0, &paths, &for_file.1));
        std::thread::spawn(move || watch_list(&for_list.0, &alive, &for_list.1));
        Self { wanted, _keeps_listing: keeps_listing }
    }

    /// Reads this file now, and follows it from here on.
    pub fn follow(&self, path: &str) {
        let _ = self.wanted.send(path.to_owned());
    }
}

fn stamp(file: &Path) -> Option<(SystemTime, u64)> {
    let facts = file.metadata().ok()?;
    Some((facts.modified().ok()?, facts.len()))
}

fn watch_file(open: &Opener, paths: &Receiver<String>, post: &Sender<Message>) {
    let Ok(mut path) = paths.recv() else { return };
    loop {
        path = paths.try_iter().last().unwrap_or(path);
        let store = open();
        let file = store.as_ref().map(|store| store.repo.root().join(&path)).unwrap_or_default();
        let seen = stamp(&file);
        let _ = post.send(Message::Loaded(path.clone(), store.and_then(|store| load(&store, &path))));
        path = loop {
            match paths.recv_timeout(POLL) {
                Ok(next) => break next,
                Err(RecvTimeoutError::Disconnected) => return,
                Err(RecvTimeoutError::Timeout) if stamp(&file) != seen => break path,
                Err(RecvTimeoutError::Timeout) => {}
            }
        };
    }
}

/// Git's index changes with every commit, checkout and merge.
fn watch_list(open: &Opener, alive: &Receiver<()>, post: &Sender<Message>) {
    loop {
        let (began, store) = (Instant::now(), open());
        let index: PathBuf =
            store.as_ref().map(|store| store.repo.state_dir().with_file_name("index")).unwrap_or_default();
        let seen = stamp(&index);
        let _ = post.send(Message::Listed(store.and_then(|store| list(&store))));
        // A long scan takes a small share of the time, however many commits come.
        let mut pause = POLL.max(began.elapsed() * 5);
        loop {
            if alive.recv_timeout(std::mem::replace(&mut pause, POLL)) == Err(RecvTimeoutError::Disconnected)
            {
                return;
            }
            if stamp(&index) != seen {
                break;
            }
        }
    }
}

fn load(store: &Store, path: &str) -> Result<Box<Shown>> {
    let discussion = Archive::of(store).load_or_record(path)?;
    let files = Files::of(&store.repo)?;
    // Only what is settled has exceptions, and finding them reads every discussion.
    let exceptions =
        discussion.state().is_settled().then(|| Archive::of(store).exceptions(&files)).transpose()?;
    let decision = Decision::of(&discussion, &files, &exceptions.unwrap_or_default());
    let status = Archive::of(store).status(&discussion);
    Ok(Box::new(Shown {
        item: Item::of(&decision.listing),
        proposal: markdown::proposal(discussion.document.proposal()),
        entries: discussion.document.entries,
        typed: discussion.document.typed.into_iter().map(|typed| typed.text).collect(),
        standing: standing::in_full(&status, &decision),
        status,
    }))
}

fn list(store: &Store) -> Result<Overview> {
    let listing = |discussion: Discussion, _: &str| Some(Listing::of(&discussion, &discussion.state()));
    let mut found = Archive::of(store).scan_with_records(|_| true, listing)?;
    found.items.sort_by(|a, b| a.settled.cmp(&b.settled).then_with(|| b.updated.cmp(&a.updated)));
    let items: Vec<Item> = found
        .items
        .iter()
        .map(Item::of)
        .chain(found.broken.iter().map(|broken| Item::broken(&broken.path)))
        .collect();
    let discussed: HashSet<&str> = found
        .items
        .iter()
        .filter(|item| item.adopted)
        .map(|item| &*item.path)
        .chain(found.broken.iter().map(|broken| &*broken.path))
        .collect();
    let mut documents = store.repo.markdown_files()?;
    documents.retain(|path| !discussed.contains(path.as_str()));
    let documents = documents.iter().map(|path| store.repo.as_typed(path)).collect();
    Ok(Overview { items, words: Words { participants: store.catalog.participant_names(), documents } })
}
