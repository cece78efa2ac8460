//! The built program, run against real git in scratch repositories. Only the vendor is a mock.

mod background;
mod bad_input;
mod citations;
mod concerns;
mod context;
mod debate;
mod deciding;
mod departures;
mod drafts;
mod files;
mod formats;
mod git_setups;
mod grounds;
mod guesses;
mod history;
mod in_force;
mod lookups;
mod merged;
mod merging;
mod news;
mod parts;
mod people;
mod publishing;
mod quality_benchmark;
mod records;
mod recovery;
mod reviews;
mod revising;
mod saved;
mod starting;
mod superseding;
#[path = "../support/mod.rs"]
mod support;
mod turn;
mod unread;
mod walkthrough;
