//! Two commands that would call the same participants on one file go one after the other, so that
//! the second finds their replies and does not pay for them again. Comments and votes never wait.

use std::cell::RefCell;
use std::fs::File;
use std::rc::{Rc, Weak};
use std::time::Duration;

use tokio_util::sync::CancellationToken;

use crate::error::{Error, Result};
use crate::repo::Repo;

const POLL: Duration = Duration::from_millis(25);

/// Held until it is dropped.
pub struct CallLock {
    _file: Rc<File>,
    /// Another command had it first, and may have changed the discussion.
    pub has_waited: bool,
}

/// Lets one command take its lock again, as `run` does for each of its turns.
#[derive(Default)]
pub struct CallLocks {
    held: RefCell<Weak<File>>,
}

impl CallLocks {
    /// `on_wait` is called once, if another command has the lock.
    pub fn take(
        &self,
        repo: &Repo,
        path: &str,
        cancel: &CancellationToken,
        on_wait: impl Fn(),
    ) -> Result<CallLock> {
        if let Some(file) = self.held.borrow().upgrade() {
            return Ok(CallLock { _file: file, has_waited: false });
        }
        let mut has_waited = false;
        loop {
            if let Some(file) = repo.try_call_lock(path)?.map(Rc::new) {
                self.held.replace(Rc::downgrade(&file));
                return Ok(CallLock { _file: file, has_waited });
            }
            if cancel.is_cancelled() {
                return Err(Error::interrupted());
            }
            if !std::mem::replace(&mut has_waited, true) {
                on_wait();
            }
            std::thread::sleep(POLL);
        }
    }
}
