//! Finding, opening and creating a repository.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use git2::{ErrorCode, Repository};

use super::config::Config;
use crate::error::{Context, Error, Result};

/// The folder of new discussions.
pub const DISCUSSIONS: &str = "discussions/";

/// Has libgit2 read an object without hashing it again, as git does. That halves the time.
///
/// # Safety
/// No other thread may be using libgit2.
pub unsafe fn trust_object_ids() {
    // SAFETY: the caller's promise is the one that libgit2 asks for.
    unsafe { git2::opts::strict_hash_verification(false) }
}

pub struct Repo {
    pub(super) git: Repository,
    pub(super) root: PathBuf,
    /// What paths typed by the user are relative to.
    pub(super) cwd: PathBuf,
    /// Set, or with None removed, for each run of the `git` program.
    pub env: Vec<(OsString, Option<OsString>)>,
    pub(super) config: OnceCell<Config>,
    pub(super) mailmap: OnceCell<Option<git2::Mailmap>>,
    pub(super) records_folder: OnceCell<Option<String>>,
    /// A command reads its discussion's blob several times.
    pub(super) last_text: RefCell<Option<(git2::Oid, Option<String>)>>,
    /// A command loads its code review several times: the changes, and their fingerprint.
    pub(super) last_fingerprint: RefCell<(String, String)>,
    /// The first parents of each tip, as far back as they were needed. Many reviews share them.
    pub(super) mainlines: RefCell<HashMap<git2::Oid, Vec<git2::Oid>>>,
}

impl Repo {
    /// The repository that git would use from the current folder.
    pub fn discover() -> Result<Self> {
        let git = Repository::open_from_env().map_err(|error| match error.code() {
            ErrorCode::NotFound => Error::not_found("this is not inside a git repository")
                .hint("Go to one, or create one with `git init`."),
            _ => Error::from(error).hint("Check that `git status` works here."),
        })?;
        let mut repo = Self::new(git, &std::env::current_dir().context("the current folder")?)?;
        if std::env::var_os("GIT_DIR").is_some() {
            // They may be relative to a folder that git is not run from.
            repo.env = vec![
                ("GIT_DIR".into(), Some(repo.git.path().into())),
                ("GIT_WORK_TREE".into(), Some(repo.root.clone().into())),
            ];
        }
        Ok(repo)
    }

    /// The repository whose work tree is `folder`, whatever the environment points to.
    pub fn open(folder: &Path) -> Result<Self> {
        let mut repo = Self::new(Repository::open(folder)?, folder)?;
        repo.env = LOCATION_VARIABLES.map(|name| (name.into(), None)).to_vec();
        Ok(repo)
    }

    /// Creates a repository in `folder`.
    pub fn create(folder: &Path) -> Result<Self> {
        Repository::init_opts(
            folder,
            git2::RepositoryInitOptions::new().initial_head("main")?.external_template(false),
        )?;
        Self::open(folder)
    }

    fn new(git: Repository, cwd: &Path) -> Result<Self> {
        let root = git
            .workdir()
            .ok_or_else(|| Error::new("this repository has no work tree").hint("Run it in a clone."))?
            .to_owned();
        Ok(Self {
            git,
            root,
            cwd: cwd.to_owned(),
            env: Vec::new(),
            config: OnceCell::new(),
            mailmap: OnceCell::new(),
            records_folder: OnceCell::new(),
            last_text: RefCell::default(),
            last_fingerprint: RefCell::default(),
            mainlines: RefCell::default(),
        })
    }

    /// Opens the same repository again, for each thread that calls the result.
    pub fn reopener(&self) -> impl Fn() -> Result<Self> + Sync + use<> {
        let (git_dir, root, cwd, env) =
            (self.git.path().to_owned(), self.root.clone(), self.cwd.clone(), self.env.clone());
        move || {
            let mut git = Repository::open(&git_dir)?;
            git.set_workdir(&root, false)?;
            Ok(Self { env: env.clone(), ..Self::new(git, &cwd)? })
        }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Our folder under this work tree's git directory.
    pub fn state_dir(&self) -> PathBuf {
        self.git.path().join("discuss")
    }

    /// The branch that is checked out, also an unborn one; None when HEAD is detached.
    pub fn branch(&self) -> Option<String> {
        let head = self.git.find_reference("HEAD").ok()?;
        Some(head.symbolic_target().ok()??.strip_prefix("refs/heads/")?.to_owned())
    }

    /// The commit that a name such as `main` or `HEAD~2` stands for.
    pub fn commit_id(&self, name: &str) -> Result<git2::Oid> {
        let commit = self.git.revparse_single(name).and_then(|object| object.peel_to_commit());
        commit.map(|commit| commit.id()).map_err(|_| {
            Error::not_found(format!("`{name}` is no commit of this repository"))
                .hint("Check the name, or fetch it first.")
        })
    }
}

const LOCATION_VARIABLES: [&str; 4] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"];
