//! Reading the list and the shown discussion off the drawing thread, again whenever they change.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant, SystemTime};

use super::list::Item;
use super::message::Message;
use super::shown::{Overview, Shown, Words};
use super::{concerns, markdown, standing};
use crate::archive::concerns::{Places, ProblemStatus};
use crate::archive::{Archive, Decision, Files, Listing};
use crate::error::Result;
use crate::rules::State;
use crate::rules::concerns::Raised;
use crate::rules::people::People;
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
    let (state, places) = (discussion.state(), Places::new(&store.repo, &discussion));
    let open = status.problems.iter().map(|problem| places.detail(&state, &problem.lead.id));
    Ok(Box::new(Shown {
        raised: raised(&places, &state),
        open: open.collect::<Result<_>>()?,
        before_ready: concerns::before_ready(&places.before_ready(&state)),
        people: People::of(&state).handles(),
        item: Item::of(&decision.listing),
        proposal: markdown::proposal(discussion.document.proposal()),
        entries: discussion.document.entries.clone(),
        typed: discussion.document.typed.iter().map(|typed| typed.text.clone()).collect(),
        standing: standing::in_full(&status, &decision),
        status,
    }))
}

/// Each problem once, by the place of the last entry of the turn that raised it.
fn raised(places: &Places<'_>, state: &State<'_>) -> HashMap<usize, Vec<ProblemStatus>> {
    let (entries, concerns) = (state.log.entries, &state.concerns);
    let ends: HashMap<u32, usize> =
        entries.iter().enumerate().filter_map(|(place, entry)| Some((entry.turn?, place))).collect();
    let mut settled = concerns.problems(|concern| !concern.is_open());
    settled.retain(|problem| !concerns.group_of(problem.lead).any(Raised::is_open));
    let mut raised: HashMap<usize, Vec<ProblemStatus>> = HashMap::new();
    for problem in concerns.open_problems().iter().chain(&settled) {
        let entry = problem.lead.entry;
        let end = entry.turn.and_then(|turn| ends.get(&turn).copied());
        let place = end.unwrap_or_else(|| entries.partition_point(|earlier| earlier.id < entry.id));
        raised.entry(place).or_default().push(places.problem(state, problem));
    }
    raised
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
