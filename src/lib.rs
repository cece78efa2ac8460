//! git-discuss: design reviews by people and models, as one markdown file with a commit per step.
//!
//! `docs/architecture.md` maps the modules. Each depends only on those below it there.

pub mod actions;
pub mod archive;
pub mod catalog;
pub mod ci;
pub mod cli;
pub mod document;
pub mod error;
pub mod forge;
pub mod mcp;
pub mod panel;
pub mod providers;
pub mod repo;
pub mod rules;
pub mod site;
pub mod store;
pub mod text;
pub mod tui;
pub mod web;

const USER_AGENT: &str = concat!("git-discuss/", env!("CARGO_PKG_VERSION"));
