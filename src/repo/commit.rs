//! The write lock, and committing one file with the repository's hooks and signing.

use std::fs::{self, File};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use git2::RepositoryState;

use super::{Repo, literal, run};
use crate::error::{Context, Error, Result};

/// Set for hooks, so that one that runs a writing command gets an error and not a deadlock.
const LOCK_HOLDER: &str = "GIT_DISCUSS_LOCKED";
/// How long another program may hold git's index before we give up.
const PATIENCE: Duration = Duration::from_secs(5);
/// Git takes the index's lock within this time of its start.
const GIT_START: Duration = Duration::from_secs(2);

/// One writer per work tree. The system frees it when its holders end, however they end.
pub struct Lock {
    file: File,
}

impl Repo {
    pub fn lock(&self) -> Result<Lock> {
        let path = self.state_dir().join("lock");
        if std::env::var_os(LOCK_HOLDER).is_some_and(|held| held == path) {
            return Err(Error::new("a hook cannot write to a discussion during git-discuss's own commit")
                .hint(format!("Make the hook skip that when {LOCK_HOLDER} is set.")));
        }
        let take = || {
            fs::create_dir_all(self.state_dir())?;
            let file = File::options().create(true).truncate(false).read(true).write(true).open(&path)?;
            file.lock()?;
            let left = file.metadata()?;
            if left.len() > 0 {
                self.remove_dead_locks(left.modified()?);
                file.set_len(0)?;
            }
            Ok::<_, std::io::Error>(Lock { file })
        };
        take().context(path.display())
    }

    /// The lock's last holder was killed while its git ran. That git has ended too, as it shared
    /// our lock, but a killed git leaves its own lock files, which would stop every later commit.
    fn remove_dead_locks(&self, git_started: SystemTime) {
        let (own, common) = (self.git.path(), self.git.commondir());
        let mut locks = vec![
            own.join("HEAD.lock"),
            own.join("AUTO_MERGE.lock"),
            common.join("packed-refs.lock"),
            common.join("objects/maintenance.lock"),
        ];
        locks.extend([own, common].map(|folder| folder.join("reftable/tables.list.lock")));
        locks.extend(self.branch().map(|branch| common.join(format!("refs/heads/{branch}.lock"))));
        let files = fs::read_dir(own).into_iter().flatten().flatten();
        locks.extend(
            files
                .filter(|file| file.file_name().to_string_lossy().starts_with("next-index-"))
                .map(|file| file.path()),
        );
        let since_start = |lock: &PathBuf| {
            let file = lock.metadata().ok()?;
            file.created().or_else(|_| file.modified()).ok()?.duration_since(git_started).ok()
        };
        // An index lock from later than that is another git's, and so may the others be.
        let index = own.join("index.lock");
        if index.exists() && since_start(&index).is_none_or(|age| age > GIT_START) {
            return;
        }
        locks.push(index);
        locks.retain(|lock| since_start(lock).is_some());
        if !locks.is_empty() {
            // A live git would be done with them by now.
            std::thread::sleep(Duration::from_millis(300));
            locks.iter().for_each(|lock| drop(fs::remove_file(lock)));
        }
    }

    /// The git command that has stopped halfway, if one has.
    pub fn operation(&self) -> Option<&'static str> {
        Some(match self.git.state() {
            RepositoryState::Clean | RepositoryState::Bisect => return None,
            RepositoryState::Merge => "merge",
            RepositoryState::Revert | RepositoryState::RevertSequence => "revert",
            RepositoryState::CherryPick | RepositoryState::CherryPickSequence => "cherry-pick",
            RepositoryState::ApplyMailbox => "am",
            _ => "rebase",
        })
    }

    /// Refuses where a commit of one file would fail, or land in the middle of something else.
    pub fn check_idle(&self) -> Result<()> {
        let Some(operation) = self.operation() else { return Ok(()) };
        Err(Error::new(format!("a git {operation} is under way"))
            .hint(format!("Mend any conflicted discussion with `git discuss merge`, then run `git {operation} --continue` or `--abort`.")))
    }

    /// Refuses while some other git holds the index, or has left its lock behind.
    pub fn check_index_free(&self) -> Result<()> {
        let lock = self.git.path().join("index.lock");
        if !lock.exists() {
            return Ok(());
        }
        let _held = self.lock()?;
        let began = std::time::Instant::now();
        while lock.exists() {
            if began.elapsed() > PATIENCE {
                return Err(Error::new(format!("another git holds {}", lock.display()))
                    .hint("Let it finish or, if none is running, delete that file."));
            }
            std::thread::sleep(Duration::from_millis(20));
        }
        Ok(())
    }

    /// Runs a git command that takes git's locks, and waits out another program that holds the index.
    pub fn git_locked(&self, lock: &Lock, args: &[&str]) -> Result<Vec<u8>> {
        let began = std::time::Instant::now();
        loop {
            let mut command = self.command();
            // As its input, git shares our lock, and keeps it should we be killed before it.
            command
                .args(args)
                .env(LOCK_HOLDER, self.state_dir().join("lock"))
                .stdin(lock.file.try_clone().context("the lock")?);
            lock.file.set_len(1).context("the lock")?;
            let result = run(&mut command);
            if !result.as_ref().is_err_and(|error| error.message.contains("signal: 9")) {
                lock.file.set_len(0).context("the lock")?;
            }
            match result {
                Err(error) if error.message.contains("index.lock") && began.elapsed() < PATIENCE => {
                    std::thread::sleep(Duration::from_millis(30))
                }
                result => return result,
            }
        }
    }

    /// Commits this file alone, and returns the commit's id. `is_new`: HEAD does not have it.
    pub fn commit_file(&self, lock: &Lock, path: &str, is_new: bool, message: &str) -> Result<String> {
        let pathspec = literal(path);
        if is_new {
            self.git_locked(lock, &["add", "--sparse", "--", &pathspec])?;
        }
        self.git_locked(
            lock,
            &["commit", "--quiet", "--only", "--cleanup=whitespace", "--message", message, "--", &pathspec],
        )?;
        Ok(self.commit_id("HEAD")?.to_string())
    }

    /// After a hook has changed the file during a partial commit, git's index still has the old one.
    pub fn refresh_index(&self, lock: &Lock, path: &str) -> Result<()> {
        self.git_locked(lock, &["reset", "--quiet", "--", &literal(path)]).map(drop)
    }
}
