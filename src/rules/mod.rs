//! Route, count, promote, rounds and concerns: pure functions of a discussion's log.

pub mod concerns;
pub mod count;
pub mod debate;
pub mod mentions;
pub mod next;
pub mod outcome;
pub mod promote;
pub mod route;
pub mod run;
mod state;
pub mod template;

pub use state::{Standing, State};
pub use template::{Phase, Template};

use crate::document::Entry;

// `list` reads thousands of logs, and the default hasher would be a good part of that time.
type HashMap<K, V> = std::collections::HashMap<K, V, foldhash::fast::RandomState>;
type HashSet<T> = std::collections::HashSet<T, foldhash::fast::RandomState>;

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
    pub roster: &'a [Member],
    /// The address of someone whose READY does not supply the required person's.
    pub proposer: Option<&'a str>,
}

impl Log<'_> {
    /// The number of the latest turn; 0 before the first.
    pub fn turn(&self) -> u32 {
        self.entries.iter().filter_map(|entry| entry.turn).max().unwrap_or(0)
    }
}
