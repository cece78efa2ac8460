//! What a reviewer would look up first, gathered with no model call and sent to all of them.

mod gather;
mod names;
mod outline;
mod usage;

pub use gather::{Background, Subject};
