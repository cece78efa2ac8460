//! Bytes to a discussion and back, and merging two. No I/O. `docs/format.md` describes the format.

mod author;
mod body;
mod codec;
pub mod conflict;
mod entry;
mod file;
pub mod front;
mod id;
pub mod merge;
pub mod record;
mod revision;
pub mod settings;
mod spend;
pub mod status_line;
mod thread;
mod threshold;
pub mod typed;
mod vote;

pub use author::{Author, Kind, Voter};
pub use entry::{Decision, Entry, Event, OPEN, timestamp};
pub use file::{Document, MAX_BODY, MAX_FILE, check_size};
pub use id::Id;
pub use revision::{revision_of, short_revision};
pub use settings::Settings;
pub use spend::Spend;
pub use thread::OutcomeBlock;
pub use threshold::Threshold;
pub use typed::Typed;
pub use vote::Vote;
