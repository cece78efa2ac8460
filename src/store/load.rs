//! Loading a discussion, under the rules that one way in has set.

use std::collections::HashMap;

use super::discussion::Discussion;
use super::review;
use crate::catalog::Catalog;
use crate::document::settings::{is_address, names};
use crate::document::{Author, Document, Entry, Event};
use crate::error::{Context, Result};
use crate::repo::Repo;

/// Decides, in CI and for a coding agent, which of a file's entries and settings can be trusted.
pub trait Overseer {
    /// Runs at each load. Entries that it moves to `set_aside` stay in the file, but count for nothing.
    fn vet(&self, path: &str, document: &mut Document) -> Result<()>;
    /// Is told of the entries that this process has written, with their final ids and text.
    fn record(&self, path: &str, entries: &[Entry]);
}

/// How the ways in differ. The default suits a person in their own clone.
#[derive(Default)]
pub struct Policy {
    /// Who speaks, unless a command names someone; git's author if None.
    pub caller: Option<Author>,
    /// The templates and personas; the work tree's if None.
    pub catalog: Option<Catalog>,
    /// The address of someone whose READY does not supply the required person's.
    pub proposer: Option<String>,
    pub overseer: Option<Box<dyn Overseer>>,
    /// Files are written, and the commit is left to the user.
    pub no_commit: bool,
}

/// A repository's discussions. It only reads them: a change takes a `Writer`.
pub struct Store {
    pub repo: Repo,
    pub catalog: Catalog,
    caller: Option<Author>,
    proposer: Option<String>,
    pub(super) overseer: Option<Box<dyn Overseer>>,
    commits: bool,
    /// Holds the empty repository of a command that was run outside any.
    scratch: Option<tempfile::TempDir>,
}

impl Store {
    pub fn new(repo: Repo) -> Self {
        Self::with_policy(repo, Policy::default())
    }

    pub fn with_policy(
        repo: Repo,
        Policy { caller, catalog, proposer, overseer, no_commit }: Policy,
    ) -> Self {
        let catalog = catalog.unwrap_or_else(|| Catalog::of_work_tree(&repo));
        Self { repo, catalog, caller, proposer, overseer, commits: !no_commit, scratch: None }
    }

    pub fn discover() -> Result<Self> {
        Repo::discover().map(Self::new)
    }

    /// For commands that also work outside a repository.
    pub fn anywhere() -> Result<Self> {
        Self::discover().or_else(|_| {
            let scratch = tempfile::tempdir().context("a scratch folder")?;
            let store = Self::new(Repo::create(scratch.path())?);
            Ok(Self { scratch: Some(scratch), ..store })
        })
    }

    pub fn is_in_repository(&self) -> bool {
        self.scratch.is_none()
    }

    pub fn caller(&self) -> Result<Author> {
        self.caller.clone().map_or_else(|| self.repo.identity(), Ok)
    }

    pub fn commits(&self) -> bool {
        self.commits
    }

    /// The discussion in the work tree at this path from the root.
    pub fn load(&self, path: &str) -> Result<Discussion> {
        self.parse(path, &self.repo.read(path)?)
    }

    pub fn parse(&self, path: &str, source: &str) -> Result<Discussion> {
        self.resolve(path, Document::parse(source).map_err(|error| error.about(path))?)
    }

    pub(super) fn resolve(&self, path: &str, mut document: Document) -> Result<Discussion> {
        if let Some(overseer) = &self.overseer {
            overseer.vet(path, &mut document)?;
        }
        self.resolve_unvetted(path, document)
    }

    /// For a document that this process has made, or that is not going to be counted.
    pub fn resolve_unvetted(&self, path: &str, document: Document) -> Result<Discussion> {
        let discussion = resolve(&self.repo, &self.catalog, path, document)?;
        Ok(Discussion { proposer: self.proposer.clone(), ..discussion })
    }
}

/// Joins a document with what lies outside it: its template, roster, people and code.
pub fn resolve(repo: &Repo, catalog: &Catalog, path: &str, mut document: Document) -> Result<Discussion> {
    let reviewers = apply_mailmap(repo, &mut document);
    let code = review::bind_to_diff(repo, path, &mut document).map_err(|error| error.about(path))?;
    let mut discussion = Discussion { reviewers, ..Discussion::new(path, document, code, catalog)? };
    let Discussion { document, template, .. } = &discussion;
    let beside = repo.beside_record(path);
    let is_record = template.status_key.is_some()
        || beside.is_some()
        || repo.is_record(path)
        || discussion.began_as_history();
    if is_record && document.settings.range.is_empty() {
        discussion.read_as_record(beside);
    }
    Ok(discussion)
}

/// Gives each person of the log their one address, and returns those of the roster's people.
pub fn apply_mailmap(repo: &Repo, document: &mut Document) -> Vec<String> {
    let reviewers = document.settings.participants.iter().filter(|member| is_address(member));
    if !repo.has_mailmap() {
        return reviewers.cloned().collect();
    }
    // A line of the mailmap may ask for a name too, which only a person's own entries have.
    let mut moved: HashMap<String, String> = HashMap::new();
    for entry in document.entries.iter_mut().filter(|entry| entry.author.is_person()) {
        let mapped = repo.through_mailmap(entry.author.clone());
        let written = std::mem::replace(&mut entry.author, mapped);
        moved.extend(written.email.zip(entry.author.email.clone()));
    }
    let mapped = |address: &String| {
        moved.get(address).cloned().unwrap_or_else(|| repo.address_through_mailmap(address))
    };
    let on_roster = |member: &String| {
        let address = is_address(member).then(|| mapped(member));
        address.filter(|address| is_address(address)).unwrap_or_else(|| member.clone())
    };
    for event in document.entries.iter_mut().filter_map(|entry| entry.event.as_mut()) {
        match event {
            Event::Overruled { target, person: true } => *target = mapped(target),
            Event::Decided(decision) => decision.roster = decision.roster.iter().map(on_roster).collect(),
            _ => {}
        }
    }
    names(&reviewers.map(on_roster).collect::<Vec<_>>())
}
