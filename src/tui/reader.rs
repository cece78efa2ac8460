//! Reading the list and the shown discussion off the drawing thread, again whenever they change.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant, SystemTime};

use super::list::Item;
use super::wrap::Block;
use super::{Message, Opener, markdown, standing};
use crate::archive::status::Status;
use crate::archive::{Filter, Listing};
use crate::document::Entry;
use crate::error::Result;
use crate::turn::Workspace;

const POLL: Duration = Duration::from_millis(250);

/// The repository's discussions, and what can be completed in it.
#[derive(Default)]
pub struct Overview {
    pub items: Vec<Item>,
    pub words: Words,
}

#[derive(Default)]
pub struct Words {
    pub participants: Vec<String>,
    /// The markdown files that are no discussions yet, as the user would type them.
    pub documents: Vec<String>,
}

/// One discussion, with all worked out that does not depend on the screen's size.
pub struct Shown {
    pub item: Item,
    pub status: Status,
    pub proposal: Vec<Block>,
    pub entries: Vec<Entry>,
    /// Text in the file that is no comment yet.
    pub typed: Vec<String>,
    pub standing: Vec<Block>,
}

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
        let workspace = open();
        let file = workspace.as_ref().map(|workspace| workspace.repo.root().join(&path)).unwrap_or_default();
        let seen = stamp(&file);
        let _ =
            post.send(Message::Loaded(path.clone(), workspace.and_then(|workspace| load(&workspace, &path))));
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
        let (began, workspace) = (Instant::now(), open());
        let index: PathBuf = workspace
            .as_ref()
            .map(|workspace| workspace.repo.state_dir().with_file_name("index"))
            .unwrap_or_default();
        let seen = stamp(&index);
        let _ = post.send(Message::Listed(workspace.and_then(|workspace| list(&workspace))));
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

fn load(workspace: &Workspace, path: &str) -> Result<Box<Shown>> {
    let discussion = workspace.load(path)?;
    let status = workspace.archive().status(&discussion);
    Ok(Box::new(Shown {
        item: Item::of(&Listing::of(&discussion, &discussion.state())),
        proposal: markdown::proposal(discussion.document.proposal()),
        entries: discussion.document.entries,
        typed: discussion.document.typed.into_iter().map(|typed| typed.text).collect(),
        standing: standing::in_full(&status),

        status,
    }))
}

fn list(workspace: &Workspace) -> Result<Overview> {
    let mut found = workspace.archive().list(&Filter::default())?;
    found.items.sort_by(|a, b| a.settled.cmp(&b.settled).then_with(|| b.updated.cmp(&a.updated)));
    let items: Vec<Item> = found
        .items
        .iter()
        .map(Item::of)
        .chain(found.broken.iter().map(|broken| Item::broken(&broken.path)))
        .collect();
    let discussed: HashSet<&str> = items.iter().map(|item| item.path.as_str()).collect();
    let mut documents = workspace.repo.markdown_files()?;
    documents.retain(|path| !discussed.contains(path.as_str()));
    let documents = documents.iter().map(|path| workspace.repo.as_typed(path)).collect();
    Ok(Overview { items, words: Words { participants: workspace.catalog.participant_names(), documents } })
}
