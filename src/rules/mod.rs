//! Route, count, promote, rounds and concerns: pure functions of a discussion's log.

pub mod concerns;
pub mod count;
pub mod debate;
mod log;
pub mod maps;
pub mod mentions;
pub mod moves;
mod naming;
pub mod next;
pub mod outcome;
pub mod people;
pub mod promote;
pub mod route;
pub mod run;
mod state;
pub mod template;

pub use log::{Log, Member, Own};
pub use state::{Standing, State};
pub use template::{Phase, Template};
