//! The MCP server, through which a coding agent takes part. `docs/interfaces.md` describes it.

mod concerns;
mod guard;
mod progress;
mod server;
mod tools;
mod views;

pub use server::serve;
