//! Calling participants: their prompts, their lookups, their replies and the budget.
//! Nothing here writes to a discussion.

mod ask;
mod assignment;
mod brief;
mod budget;
mod call;
pub mod choice;
mod context;
mod decisions;
mod download;
mod events;
mod lookups;
pub mod mask;
mod panelist;
mod program;
mod prompt;
pub mod reply;
mod runtime;
mod setup;
mod tags;
mod task;

pub use ask::Input;
pub use assignment::{Assignment, Done};
pub use brief::Briefing;
pub use call::{Failure, Prepared, Replies, pending_reply};
pub use events::{Arriving, CallEvent, Callee};
pub use panelist::Panelist;
pub use setup::{CallOptions, Consent, Panel};
pub use task::Occasion;
