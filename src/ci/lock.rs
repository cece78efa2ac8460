//! Lets one job at a time spend and post for a pull request. Gitea ignores a workflow's `concurrency`.
//!
//! The lock is a chain of empty commits that is never pushed by force. So a job that takes it also
//! learns that no other has held it since it began to read.

use std::cell::{Cell, RefCell};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use tokio_util::sync::CancellationToken;

use super::log::log;
use super::record::PUSH_HINT;
use crate::document::Id;
use crate::error::{Error, Result};
use crate::repo::{Oid, Repo};

const HELD: &str = "Held";
const FREE: &str = "Free";
const RENEWAL: Duration = Duration::from_secs(30);
/// A lock that is not renewed for so long is that of a job that was killed.
const LEASE: Duration = Duration::from_secs(100);
const LONGEST_WAIT: Duration = Duration::from_secs(25 * 60);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);

pub struct JobLock<'a> {
    repo: &'a Repo,
    name: String,
    seen: Cell<Option<Oid>>,
    /// The thread that renews it, and frees it once the sender is dropped.
    holder: RefCell<Option<(mpsc::Sender<()>, JoinHandle<()>)>>,
    is_lost: Cell<bool>,
}

impl<'a> JobLock<'a> {
    pub fn new(repo: &'a Repo, number: u64) -> Self {
        let name = format!("refs/discuss/lock/{number}/job");
        Self { repo, name, seen: Cell::new(None), holder: RefCell::new(None), is_lost: Cell::new(false) }
    }

    /// Waits until no other job holds it. This writes nothing.
    pub fn wait(&self, cancel: &CancellationToken) -> Result<()> {
        self.is_lost.set(false);
        let began = Instant::now();
        let mut renewed = began;
        let mut pause = Duration::ZERO;
        while self.holder.borrow().is_none() {
            let tip = self.repo.fetch_lone("origin", &self.name)?;
            if self.seen.replace(tip) != tip {
                renewed = Instant::now();
            }
            let Some((message, time)) = tip.map(|tip| self.repo.message_and_time(tip)).transpose()? else {
                break;
            };
            let age = u64::try_from(jiff::Timestamp::now().as_second().saturating_sub(time)).unwrap_or(0);
            if !message.starts_with(HELD) || Duration::from_secs(age).max(renewed.elapsed()) > LEASE {
                break;
            }
            if cancel.is_cancelled() {
                return Err(Error::interrupted());
            }
            if began.elapsed() > LONGEST_WAIT {
                return Err(Error::busy("another job is still at work").hint("Run this one again after it."));
            }
            if pause.is_zero() {
                log("Waiting for another job on this pull request.");
            }
            pause = (pause + Duration::from_millis(250)).min(LONGEST_PAUSE);
            std::thread::sleep(pause);
        }
        Ok(())
    }

    /// Comes before each call and each write. After an error that [`Self::is_lost`], read all anew.
    pub fn take(&self) -> Result<()> {
        let lost = || Error::busy("another job has taken up this pull request");
        if self.is_lost() {
            return Err(lost());
        }
        if self.holder.borrow().is_some() {
            return Ok(());
        }
        let mut tip = push(self.repo, &self.name, self.seen.get(), HELD).or_else(|refusal| {
            self.is_lost.set(self.repo.fetch_lone("origin", &self.name)? != self.seen.get());
            Err(if self.is_lost() { lost() } else { refusal.hint(PUSH_HINT) })
        })?;
        let (reopen, name) = (self.repo.reopener(), self.name.clone());
        let (sender, dropped) = mpsc::channel();
        let renew = move || {
            let Ok(repo) = reopen() else { return };
            while dropped.recv_timeout(RENEWAL) == Err(RecvTimeoutError::Timeout) {
                tip = push(&repo, &name, Some(tip), HELD).unwrap_or(tip);
            }
            // If this fails, the lease runs out.
            let _ = push(&repo, &name, Some(tip), FREE);
        };
        self.holder.replace(Some((sender, std::thread::spawn(renew))));
        Ok(())
    }

    pub fn is_lost(&self) -> bool {
        self.is_lost.get()
    }
}

impl Drop for JobLock<'_> {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.holder.take() {
            drop(sender);
            let _ = thread.join();
        }
    }
}

fn push(repo: &Repo, name: &str, parent: Option<Oid>, state: &str) -> Result<Oid> {
    // Without the id, two jobs could make the very same commit, and both push it.
    let commit = repo.commit_apart(parent, &format!("{state} {}", Id::random()), &[])?;
    repo.push_commit(commit, name, None).map(|()| commit)
}
