//! The MCP server, driven over its real stdin and stdout.

mod client;
mod concerns;
mod decisions;
mod guard;
mod lifetime;
mod protocol;
#[path = "../support/mod.rs"]
mod support;
mod tools;
