//! The write lock, and clearing up after a git that was killed while we held it.

use std::fs::{self, File, TryLockError};
use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use super::open::Repo;
use super::program::{judge, literal, spawn};
use crate::error::{Context, Error, Result};
use crate::text::{digest, hex};

/// Set for hooks, so that one that runs a writing command gets an error and not a deadlock.
const LOCK_HOLDER: &str = "GIT_DISCUSS_LOCKED";
/// How long another program may hold git's index before we give up.
const PATIENCE: Duration = Duration::from_secs(5);
/// Git takes the index's lock within this time of its start.
const GIT_START: Duration = Duration::from_secs(2);

/// One writer per work tree. The system frees it when its holders end, however they end.
///
/// While git runs under it, its file holds a line: the path that is being committed, if any.
pub struct Lock {
    file: File,
}

impl Lock {
    fn note(&self, text: &str) -> Result<()> {
        let mut file = &self.file;
        file.set_len(0)
            .and_then(|()| file.rewind())
            .and_then(|()| file.write_all(text.as_bytes()))
            .context("the write lock")
    }

    /// The note that a killed git's run has left, and when that run began.
    fn left_note(&self) -> Option<(String, SystemTime)> {
        let (mut file, mut note) = (&self.file, String::new());
        let written = file.metadata().ok().filter(|file| file.len() > 0)?.modified().ok()?;
        file.rewind().and_then(|()| file.read_to_string(&mut note)).ok().map(|_| (note, written))
    }
}

impl Repo {
    fn lock_path(&self) -> PathBuf {
        self.state_dir().join("lock")
    }

    fn refuse_own_hook(&self) -> Result<()> {
        if std::env::var_os(LOCK_HOLDER).is_some_and(|held| held == self.lock_path()) {
            return Err(Error::new("a hook cannot write to a discussion during git-discuss's own commit")
                .hint(format!("Make the hook skip that when {LOCK_HOLDER} is set.")));
        }
        Ok(())
    }

    pub fn lock(&self) -> Result<Lock> {
        self.refuse_own_hook()?;
        let path = self.lock_path();
        let take = |file: File| file.lock().map(|()| Lock { file });
        let lock = lock_file(&path).and_then(take).context(path.display())?;
        self.recover(&lock)?;
        Ok(lock)
    }

    /// The lock on one discussion that a command holds while it calls whoever is due. None while
    /// another has it.
    pub fn try_call_lock(&self, path: &str) -> Result<Option<File>> {
        self.refuse_own_hook()?;
        let place = self.state_dir().join(format!("calls-{}", hex(&digest(&[path])[..12])));
        let file = lock_file(&place).context(place.display())?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => Ok(None),
            locked => locked.map(|()| Some(file)).context(place.display()),
        }
    }

    fn recover(&self, lock: &Lock) -> Result<()> {
        let Some((note, git_started)) = lock.left_note() else { return Ok(()) };
        self.remove_dead_locks(git_started);
        // Git moves the branch before it writes the index. An index that still has the old file
        // would make the user's next commit take ours back.
        let path = note.trim_end_matches('\n');
        let blob_at = |name: &str| self.snapshot(self.commit_id(name).ok()).ok()?.blob(path);
        let is_staged = |blob: git2::Oid| {
            self.git(["rev-parse", &format!(":0:{path}")])
                .is_ok_and(|staged| staged.trim() == blob.to_string())
        };
        if !path.is_empty() && blob_at("HEAD~") != blob_at("HEAD") && blob_at("HEAD~").is_some_and(is_staged)
        {
            self.git(["reset", "--quiet", "--", &literal(path)])?;
        }
        lock.note("")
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
        let locks: Vec<_> = locks.iter().filter_map(|lock| Some((lock, since_start(lock)?))).collect();
        if !locks.is_empty() {
            // A live git would be done with them by now.
            std::thread::sleep(Duration::from_millis(300));
            locks
                .iter()
                .filter(|(lock, age)| since_start(lock) == Some(*age))
                .for_each(|(lock, _)| drop(fs::remove_file(lock)));
        }
    }

    /// Refuses while some other git holds the index, or has left its lock behind.
    pub fn check_index_free(&self) -> Result<()> {
        let lock = self.git.path().join("index.lock");
        if !lock.exists() {
            return Ok(());
        }
        let _held = self.lock()?;
        let began = Instant::now();
        while lock.exists() {
            if began.elapsed() > PATIENCE {
                return Err(Error::busy(format!("another git holds {}", lock.display()))
                    .hint("Let it finish or, if none is running, delete that file."));
            }
            std::thread::sleep(Duration::from_millis(20));
        }
        Ok(())
    }

    /// Runs a git command that takes git's locks, and waits out another program that holds the index.
    pub(super) fn git_locked(&self, lock: &Lock, args: &[&str]) -> Result<Vec<u8>> {
        self.git_committing(lock, "", args)
    }

    pub(super) fn git_committing(&self, lock: &Lock, path: &str, args: &[&str]) -> Result<Vec<u8>> {
        let began = Instant::now();
        loop {
            let mut command = self.command();
            // As its input, git shares our lock, and keeps it should we be killed before it.
            command
                .args(args)
                .env(LOCK_HOLDER, self.lock_path())
                .stdin(lock.file.try_clone().context("the write lock")?);
            lock.note(&format!("{path}\n"))?;
            let output = spawn(&mut command)?;
            let was_killed = output.status.code().is_none();
            let result = judge(&command, output);
            if was_killed || result.as_ref().is_err_and(|error| error.is_interrupted()) {
                self.recover(lock)
            } else {
                lock.note("")
            }?;
            match result {
                Err(error) if error.message.contains("index.lock") && began.elapsed() < PATIENCE => {
                    std::thread::sleep(Duration::from_millis(30))
                }
                result => return result,
            }
        }
    }
}

fn lock_file(path: &Path) -> std::io::Result<File> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    File::options().create(true).truncate(false).read(true).write(true).open(path)
}
