//! The command line.

mod ask;
mod commands;
mod concerns;
mod draw;
mod dry_run;
mod editor;
mod exit;
mod flags;
mod guess;
mod interrupt;
mod output;
mod progress;
mod render;
mod start;
mod status;
mod writing;

pub use commands::{GROUPS, command};
pub use exit::Exit;
pub use start::main;
