//! Which lines differ between two versions of a file, by git's own algorithm.

use std::ops::Range;

use git2::{DiffOptions, Patch};

use crate::error::Result;

/// These lines of the old version make way for those of the new. Lines end at LF, and count from 0.
#[derive(Debug, Clone)]
pub struct Hunk {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

/// With `context` unchanged lines on each side of a change.
pub(super) fn patch<'a>(old: &'a [u8], new: &'a [u8], context: u32) -> Result<Patch<'a>> {
    let mut options = DiffOptions::new();
    options.force_text(true).context_lines(context);
    Ok(Patch::from_buffers(old, None, new, None, Some(&mut options))?)
}

pub fn hunks(old: &[u8], new: &[u8]) -> Result<Vec<Hunk>> {
    let patch = patch(old, new, 0)?;
    // Git counts from 1, and places an empty side at the line before it.
    let span = |start: u32, length: u32| {
        let first = start as usize - usize::from(length > 0);
        first..first + length as usize
    };
    let hunk = |index| {
        let (hunk, _) = patch.hunk(index)?;
        Ok(Hunk {
            old: span(hunk.old_start(), hunk.old_lines()),
            new: span(hunk.new_start(), hunk.new_lines()),
        })
    };
    (0..patch.num_hunks()).map(hunk).collect()
}
