//! Discussions in a work tree: loading, locking, appending, committing, merging and syncing.

mod call_lock;
mod discussion;
mod draft;
mod journal;
pub mod load;
pub mod merge;
mod message;
pub mod own_status;
pub mod review;
pub mod succession;
pub mod sync;
mod typed;
mod write;

pub use call_lock::{CallLock, CallLocks};
pub use discussion::Discussion;
pub use draft::{Draft, Rewrite};
pub use journal::{Journal, PendingReply};
pub use load::{Overseer, Policy, Store};
pub use message::{adoption_message, succession_message};
pub use write::{Writer, Written};
