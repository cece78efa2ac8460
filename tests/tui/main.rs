//! The terminal interface: on ratatui's test backend, and the real program in tmux.

#[path = "../support/mod.rs"]
mod support;

mod bench;
mod concerns;
mod input;
mod screens;
mod terminal;
mod tmux;
mod turns;
mod voting;
