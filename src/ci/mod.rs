//! `git discuss ci`: a panel and a gate for a pull request. `docs/ci.md` describes both.
//!
//! A job does all that waits, whatever event started it. So a dropped job loses nothing, and one
//! that is run again does nothing.

mod acts;
mod attempt;
mod branch;
mod config;
pub mod defuse;
mod gate;
mod guarded;
mod job;
mod log;
mod record;
mod start;
mod steps;
mod summary;
mod trust;
pub mod workflows;

pub use log::log;
pub use start::run;
