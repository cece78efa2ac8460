//! Git: reading through libgit2, writing through the `git` program, which only this folder runs.

pub mod apart;
pub mod blame;
mod commit;
mod config;
pub mod corpus;
mod files;
pub mod fingerprint;
pub mod history;
mod lock;
mod mainline;
mod merging;
mod open;
mod people;
mod program;
mod proposals;
pub mod range;
pub mod remote;
mod renames;
pub mod scratch;
mod settings;
pub mod snapshot;
mod uncommitted;
mod versions;

pub use config::Config;
pub use files::{is_markdown, read_text};
pub use git2::{FileMode, Oid};
pub use lock::Lock;
pub use open::{DISCUSSIONS, Repo, trust_object_ids};
pub use snapshot::Snapshot;
