//! What the rules are given.

use super::template::Template;
use crate::document::Entry;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Member {
    pub name: String,
    pub voting: bool,
}

/// All that the rules see of a discussion.
#[derive(Debug, Clone, Copy)]
pub struct Log<'a> {
    pub entries: &'a [Entry],
    pub revision: &'a str,
    pub template: &'a Template,
    /// The roster's participants.
    pub roster: &'a [Member],
    /// The addresses of the roster's people, each of whose READY is needed.
    pub reviewers: &'a [String],
    /// The address of someone whose READY does not supply the required person's.
    pub proposer: Option<&'a str>,
    pub own: Own<'a>,
}

/// What a decision record says of itself, where that outranks the log.
#[derive(Debug, Clone, Copy, Default)]
pub struct Own<'a> {
    /// The end that its author wrote, or any status of a record that has no log.
    pub status: Option<&'a str>,
    /// The day of a record that was decided elsewhere.
    pub date: Option<&'a str>,
}

impl Log<'_> {
    /// The number of the latest turn; 0 before the first.
    pub fn turn(&self) -> u32 {
        self.entries.iter().filter_map(|entry| entry.turn).max().unwrap_or(0)
    }
}
