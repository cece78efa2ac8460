//! Git: reading through libgit2, writing through the `git` program.

pub mod blame;
mod commit;
pub mod config;
mod files;
pub mod history;
pub mod journal;
mod lock;
pub mod range;
pub mod remote;
pub mod snapshot;

use std::cell::OnceCell;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use git2::{ErrorCode, Repository};

pub use config::Config;
pub use files::{is_markdown, read_text};
pub use lock::Lock;
pub use snapshot::Snapshot;

use crate::document::Author;
use crate::error::{Context, Error, Result};
use crate::text;

/// The folder of new discussions.
pub const DISCUSSIONS: &str = "discussions/";

pub struct Repo {
    git: Repository,
    root: PathBuf,
    /// What paths typed by the user are relative to.
    cwd: PathBuf,
    /// Set, or with None removed, for each run of the `git` program.
    pub env: Vec<(OsString, Option<OsString>)>,
    config: OnceCell<Config>,
    mailmap: OnceCell<Option<git2::Mailmap>>,
}

impl Repo {
    /// The repository that git would use from the current folder.
    pub fn discover() -> Result<Self> {
        let git = Repository::open_from_env().map_err(|error| match error.code() {
            ErrorCode::NotFound => Error::new("this is not inside a git repository")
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

    pub fn config(&self) -> Result<&Config> {
        if let Some(config) = self.config.get() {
            return Ok(config);
        }
        let config = Config::of(self)?;
        Ok(self.config.get_or_init(|| config))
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
            Error::new(format!("`{name}` is no commit of this repository"))
                .hint("Check the name, or fetch it first.")
        })
    }

    /// Who git would record as a commit's author.
    pub fn identity(&self) -> Result<Author> {
        let config = self.config()?;
        let find = |role: &str, field: &str| {
            let variable = std::env::var(format!("GIT_{role}_{field}").to_uppercase()).ok();
            let configured = || {
                config
                    .get(&format!("{role}.{field}"))
                    .or(config.get(&format!("user.{field}")))
                    .map(str::to_owned)
            };
            variable.or_else(configured).filter(|value| !value.trim().is_empty())
        };
        let identity = |role: &str| match (find(role, "name"), find(role, "email")) {
            (Some(name), Some(email)) => Ok(Author::person(&name, &email)),
            // Git may still work one out from the system, and knows whether it may.
            _ => {
                let ident =
                    self.git(["var", &format!("GIT_{}_IDENT", role.to_uppercase())]).unwrap_or_default();
                let person = ident
                    .split_once(" <")
                    .and_then(|(name, rest)| Some(Author::person(name, rest.split_once('>')?.0)));
                person.ok_or_else(|| {
                    Error::new("git does not know who you are, so it could not commit")
                        .hint("Run `git config --global user.name NAME` and `git config --global user.email ADDRESS`.")
                })
            }
        };
        identity("committer")?;
        Ok(self.through_mailmap(identity("author")?))
    }

    pub fn has_mailmap(&self) -> bool {
        self.mailmap().is_some()
    }

    fn mailmap(&self) -> Option<&git2::Mailmap> {
        let load = || {
            let configured = self
                .config()
                .is_ok_and(|config| config.get("mailmap.file").or(config.get("mailmap.blob")).is_some());
            let ordinary = self.root.join(".mailmap").symlink_metadata().is_ok_and(|file| file.is_file());
            if configured {
                return self.git.mailmap().ok();
            }
            // Addresses are stored in lower case, and git compares them blind to case.
            let text = ordinary.then(|| read_text(&self.root.join(".mailmap")).ok()).flatten()?;
            let lowered = text
                .split_inclusive(['<', '>'])
                .map(|part| if part.ends_with('>') { part.to_lowercase() } else { part.to_owned() });
            git2::Mailmap::from_buffer(&lowered.collect::<String>()).ok()
        };
        self.mailmap.get_or_init(load).as_ref()
    }

    pub fn through_mailmap(&self, author: Author) -> Author {
        let mapped = || {
            let signature =
                git2::Signature::new(&author.name, author.email.as_ref()?, &git2::Time::new(0, 0)).ok()?;
            let resolved = self.mailmap()?.resolve_signature(&signature).ok()?;
            Some(Author::person(resolved.name().ok()?, resolved.email().ok()?))
        };
        mapped().unwrap_or(author)
    }

    /// The `git` program at the root of the work tree, with no input.
    pub fn command(&self) -> Command {
        let mut command = Command::new("git");
        command.current_dir(&self.root).stdin(Stdio::null());
        for (name, value) in &self.env {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        command
    }

    /// Runs git, and returns what it printed.
    pub fn git_bytes<S: AsRef<OsStr>>(&self, args: impl IntoIterator<Item = S>) -> Result<Vec<u8>> {
        run(self.command().args(args))
    }

    pub fn git<S: AsRef<OsStr>>(&self, args: impl IntoIterator<Item = S>) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.git_bytes(args)?).into_owned())
    }
}

const LOCATION_VARIABLES: [&str; 4] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"];

/// A pathspec for exactly this path. The variable that does the same would also reach hooks.
pub fn literal(path: &str) -> String {
    format!(":(top,literal){path}")
}

/// Runs a git command. Its failure is an error in git's own words.
pub fn run(command: &mut Command) -> Result<Vec<u8>> {
    let output = spawn(command)?;
    judge(command, output)
}

fn spawn(command: &mut Command) -> Result<Output> {
    command.output().map_err(|error| {
        Error::new(format!("cannot run git: {error}")).hint("Install git, and put it on PATH.")
    })
}

fn judge(command: &Command, output: Output) -> Result<Vec<u8>> {
    if output.status.success() {
        return Ok(output.stdout);
    }
    if was_interrupted(&output) {
        return Err(Error::interrupted());
    }
    let step = command
        .get_args()
        .filter_map(OsStr::to_str)
        .find(|arg| !arg.starts_with('-') && !arg.contains('='))
        .unwrap_or_default();
    let said = text::clean(&String::from_utf8_lossy(&[output.stderr, output.stdout].concat()));
    Err(Error::new(format!(
        "git {step} failed: {}",
        if said.is_empty() { output.status.to_string() } else { said }
    )))
}

#[cfg(unix)]
fn was_interrupted(output: &Output) -> bool {
    const SIGINT: i32 = 2;
    std::os::unix::process::ExitStatusExt::signal(&output.status) == Some(SIGINT)
}

#[cfg(windows)]
fn was_interrupted(output: &Output) -> bool {
    const STATUS_CONTROL_C_EXIT: i32 = 0xC000_013A_u32.cast_signed();
    output.status.code() == Some(STATUS_CONTROL_C_EXIT)
}
