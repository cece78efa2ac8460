//! Calling participants: their prompts, their lookups, their replies and the budget.
//! Nothing here writes to a discussion.

mod ask;
mod assignment;
mod background;
mod brief;
mod budget;
mod call;
mod changes;
pub mod choice;
mod context;
mod conversation;
mod decisions;
mod departures;
pub mod diff;
mod download;
mod events;
mod findings;
mod first_run;
mod grounds;
mod grouping;
mod investigation;
pub mod json;
mod lookups;
pub mod mask;
mod panelist;
mod parts;
mod program;
mod prompt;
pub mod reply;
mod room;
mod runtime;
mod setup;
mod split;
mod tags;
mod task;

pub use ask::Input;
pub use assignment::{Assignment, Done};
pub use brief::Briefing;
pub use call::{Failure, Prepared, Replies};
pub use context::readable;
pub use events::{Arriving, CallEvent, Callee};
pub use findings::pending_reply;
pub use grouping::MODERATOR;
pub use panelist::Panelist;
pub use setup::{CallOptions, Consent, Panel};
pub use task::Occasion;
