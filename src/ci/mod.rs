//! `git discuss ci`: a panel and a gate for a pull request. `docs/ci.md` describes both.
//!
//! A job does all that waits, whatever event started it. So a dropped job loses nothing, and one
//! that is run again does nothing.

mod acts;
mod answers;
mod attempt;
mod branch;
mod cards;
mod commands;
mod config;
pub mod defuse;
mod doctor;
mod gate;
mod guarded;
mod inline;
mod job;
mod lock;
mod log;
mod marker;
mod post;
mod record;
mod remarks;
mod start;
mod status;
mod steps;
mod subjects;
mod summary;
mod sync;
mod trust;
mod turns;
pub mod workflows;
mod writers;

pub use doctor::diagnose;
pub use log::log;
pub use start::run;
pub use sync::bring_in;
