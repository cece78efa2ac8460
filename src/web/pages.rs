//! The site's pages, made from the work tree as it is at each request.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Mutex, PoisonError};

use serde_json::{Value, json};

use super::host::Served;
use crate::archive::{Archive, Exceptions, Files};
use crate::error::{Error, Result};
use crate::repo::{Repo, is_markdown};
use crate::site::index::{self, INDEX};
use crate::site::page::Pages;
use crate::site::theme::Theme;
use crate::site::{Part, Site, page_of};
use crate::store::{Discussion, Draft, Store};
use crate::text::{digest, hex};

pub struct Library {
    pub theme: Theme,
    host: Served,
    /// The path for each main page's name, which depends on that path alone.
    paths: Mutex<HashMap<String, String>>,
}

impl Library {
    pub fn new(title: &str) -> Result<Self> {
        Ok(Self { theme: Theme::new(title, true)?, host: Served::start(), paths: Mutex::default() })
    }

    /// The tracked file whose main page has this name.
    pub fn path_of(&self, repo: &Repo, main: &str) -> Result<String> {
        let mut paths = self.paths.lock().unwrap_or_else(PoisonError::into_inner);
        if !paths.contains_key(main) {
            paths.extend(repo.tracked_files(is_markdown)?.into_iter().map(|path| (page_of(&path), path)));
        }
        paths.get(main).cloned().ok_or_else(|| Error::not_found("no discussion has this page"))
    }

    /// Changes whenever the file's page may have.
    pub fn version(&self, repo: &Repo, path: &str) -> String {
        let head = repo.commit_id("HEAD").map(|id| id.to_string()).unwrap_or_default();
        hex(&digest(&[&repo.read(path).unwrap_or_default(), &head, &self.host.drawn().to_string()])[..8])
    }

    pub fn discussion(&self, store: &Store, main: &str, part: Part) -> Result<String> {
        let (archive, repo) = (Archive::of(store), &store.repo);
        let path = self.path_of(repo, main)?;
        // Taken first, so that a change during the rendering makes the page ask again.
        let version = self.version(repo, &path);
        // As a write would find it, with a code review's list of files brought in step.
        let discussion = Draft::unwritten(store, archive.load_or_record(&path)?)?.discussion;
        let files = Files::of(repo)?;
        // Finding them reads every discussion, and only a decision can have any.
        let is_decision = discussion.as_record.is_some() || discussion.state().is_settled();
        let exceptions = if is_decision { archive.exceptions(&files)? } else { Exceptions::default() };
        let site = Site::new(repo, &self.host, &self.theme, &files, &exceptions);
        Pages::of(&site, repo, &discussion).render(part, &controls(store, &discussion, &version))
    }

    /// The index, or the script with the texts that its search reads.
    pub fn overview(&self, store: &Store, name: &str) -> Result<String> {
        let archive = Archive::of(store);
        let found = archive.scan_with_records(|_| true, |discussion, _| Some(discussion.path))?;
        let (files, exceptions) = (Files::of(&store.repo)?, Exceptions::default());
        let site = Site::new(&store.repo, &self.host, &self.theme, &files, &exceptions);
        let text = |pages: &Pages<'_>| if name == INDEX { Ok(String::new()) } else { pages.text() };
        let (pages, texts): (Vec<_>, Vec<_>) =
            index::of_each(&site, archive, &found.items, text)?.into_iter().unzip();
        match name {
            INDEX => index::render(&site, &pages, found.broken.len()),
            _ => Ok(index::words_script(&pages, &texts)),
        }
    }
}

/// What decides which buttons a page has.
fn controls(store: &Store, discussion: &Discussion, version: &str) -> Value {
    let state = discussion.state();
    let status = Archive::of(store).status(discussion);
    let voted = status.votes.iter().filter(|vote| !vote.overruled).map(|vote| &vote.author.name);
    let awaited = status.awaited.iter().filter(|person| person.vote).map(|person| &person.name);
    // A page shows no address, and `overrule` knows a person by its first part too.
    let voters = voted.chain(&status.silent).chain(awaited).filter_map(|name| name.split('@').next());
    let user = store.caller().ok().map(|user| user.name);
    let others = voters.filter(|name| Some(*name) != user.as_deref());
    json!({
        "version": version,
        "revision": discussion.document.revision,
        "thread": discussion.document.settings.thread,
        "user": user,
        "next": status.next.as_ref().map(|next| next.step.command),
        "waiting": status.waiting,
        "voters": others.collect::<BTreeSet<_>>(),
        "is_over": state.is_over(),
        "is_voting": state.is_voting(),
        "is_debating": state.debate.as_ref().is_some_and(|debate| debate.is_running()),
        "has_stale_votes": status.votes.iter().any(|vote| vote.stale),
        "next_phase": state.next_phase().map(|phase| &phase.name),
    })
}
