//! Two commands that would call the same participants on one file take turns, so that the second
//! finds their replies and does not pay for them again. Comments and votes never wait.

use std::fs::File;
use std::rc::Rc;
use std::time::Duration;

use super::{Progress, Workspace};
use crate::error::{Error, Result};

const POLL: Duration = Duration::from_millis(25);

/// Held until it is dropped.
pub(super) struct Floor {
    _file: Rc<File>,
    /// Another command had it first, and may have changed the discussion.
    pub was_taken: bool,
}

impl Workspace {
    pub(super) fn take_floor(&self, path: &str) -> Result<Floor> {
        // A `run` holds it through all its turns.
        if let Some(file) = self.floor.borrow().upgrade() {
            return Ok(Floor { _file: file, was_taken: false });
        }
        let mut was_taken = false;
        loop {
            if let Some(file) = self.repo.try_floor(path)?.map(Rc::new) {
                self.floor.replace(Rc::downgrade(&file));
                return Ok(Floor { _file: file, was_taken });
            }
            if self.cancel.is_cancelled() {
                return Err(Error::interrupted());
            }
            if !std::mem::replace(&mut was_taken, true) {
                (self.progress)(Progress::Waiting);
            }
            std::thread::sleep(POLL);
        }
    }
}
