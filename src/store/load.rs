//! Everything that a command works with. Each way in builds one, and calls the same functions on it.

use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use tokio_util::sync::CancellationToken;

use super::Progress;
use super::session::Session;
use crate::archive::{Archive, Discussion};
use crate::document::{Author, Document, Entry};
use crate::error::{Context, Result};
use crate::participants::Catalog;
use crate::participants::prompt::Precedent;
use crate::providers::ModelId;
use crate::repo::Repo;

/// Decides, in CI, which of a file's entries and settings can be trusted.
pub trait Overseer {
    /// Runs at each load. Entries that it moves to `set_aside` stay in the file, but count for nothing.
    fn vet(&self, path: &str, document: &mut Document) -> Result<()>;
    /// Is told of the entries that this process has written, with their final ids and text.
    fn record(&self, path: &str, entries: &[Entry]);
}

/// Puts a yes-or-no question to the user.
pub type Consent = Box<dyn Fn(&str) -> bool>;

pub struct Workspace {
    pub repo: Repo,
    pub catalog: Catalog,
    /// Who speaks; git's author if None.
    pub caller: Option<Author>,
    /// The address of someone whose READY does not supply the required person's.
    pub proposer: Option<String>,
    pub overseer: Option<Box<dyn Overseer>>,
    /// From `--model`.
    pub models: Vec<ModelId>,
    /// Dollars for all calls through this workspace; from git config if None.
    pub budget: Option<f64>,
    pub commits: bool,
    pub progress: Arc<dyn Fn(Progress) + Send + Sync>,
    /// Asked before a download. Without it, only a model that the user named is downloaded.
    pub consent: Option<Consent>,
    /// The downloads that the user has agreed to.
    pub agreed: RefCell<Vec<ModelId>>,
    /// Ends the calls under way. Replies that have arrived stay saved.
    pub cancel: CancellationToken,
    /// Without commits: for each file, the nonces of the entries that are not this command's news.
    pub(super) reported: RefCell<HashMap<String, HashSet<u128>>>,
    /// The branch that was checked out when the command first meant to write.
    pub(super) branch: OnceCell<Option<String>>,
    /// The discussions that this command has started, and so cannot have been moved.
    pub(super) started: RefCell<HashSet<String>>,
    /// Finding them takes a scan of all discussions, and a command may brief participants many times.
    pub(super) precedents: RefCell<HashMap<Vec<String>, Vec<Precedent>>>,
    pub(super) floor: RefCell<std::rc::Weak<std::fs::File>>,
    pub(super) session: OnceCell<Session>,
    /// Holds the empty repository of a command that was run outside any.
    scratch: Option<tempfile::TempDir>,
}

impl Workspace {
    pub fn new(repo: Repo) -> Self {
        Self {
            catalog: Catalog::of_work_tree(&repo),
            repo,
            caller: None,
            proposer: None,
            overseer: None,
            models: Vec::new(),
            budget: None,
            commits: true,
            progress: Arc::new(drop),
            consent: None,
            agreed: RefCell::default(),
            cancel: CancellationToken::new(),
            reported: RefCell::default(),
            branch: OnceCell::new(),
            started: RefCell::default(),
            precedents: RefCell::default(),
            floor: RefCell::default(),
            session: OnceCell::new(),
            scratch: None,
        }
    }

    pub fn discover() -> Result<Self> {
        Repo::discover().map(Self::new)
    }

    /// For commands that also work outside a repository.
    pub fn anywhere() -> Result<Self> {
        Self::discover().or_else(|_| {
            let scratch = tempfile::tempdir().context("a scratch folder")?;
            Ok(Self::new(Repo::create(scratch.path())?).holding(scratch))
        })
    }

    fn holding(mut self, scratch: tempfile::TempDir) -> Self {
        self.scratch = Some(scratch);
        self
    }

    pub fn is_in_repository(&self) -> bool {
        self.scratch.is_none()
    }

    pub fn archive(&self) -> Archive<'_> {
        Archive { repo: &self.repo, catalog: &self.catalog }
    }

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
        Ok(Discussion { proposer: self.proposer.clone(), ..self.archive().resolve(path, document)? })
    }

    pub fn caller(&self) -> Result<Author> {
        self.caller.clone().map_or_else(|| self.repo.identity(), Ok)
    }
}
