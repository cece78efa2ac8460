//! What has been read for the screen.

use std::collections::HashMap;

use super::list::Item;
use super::wrap::Block;
use crate::archive::concern_detail::ConcernDetail;
use crate::archive::concerns::ProblemStatus;
use crate::archive::status::Status;
use crate::document::Entry;

/// The repository's discussions, and what can be completed in it.
#[derive(Default)]
pub struct Overview {
    pub items: Vec<Item>,
    pub words: Words,
}

#[derive(Default)]
pub struct Words {
    pub participants: Vec<String>,
    /// The markdown files that are no discussions yet, as the user would type them.
    pub documents: Vec<String>,
}

/// One discussion, with all worked out that does not depend on the screen's size.
pub struct Shown {
    pub item: Item,
    pub status: Status,
    pub proposal: Vec<Block>,
    pub entries: Vec<Entry>,
    /// Text in the file that is no comment yet.
    pub typed: Vec<String>,
    pub standing: Vec<Block>,
    /// The problems that each turn has raised, the worst first, by the place of its last entry.
    pub raised: HashMap<usize, Vec<ProblemStatus>>,
    /// The open problems, the worst first.
    pub open: Vec<ConcernDetail>,
    /// What to see before voting READY; empty if there is nothing to ask.
    pub before_ready: Vec<Block>,
    /// What follows `@` for each person.
    pub people: Vec<String>,
}
