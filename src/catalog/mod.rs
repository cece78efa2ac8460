//! What a repository can name: templates, personas and programs.

pub mod aliases;
mod ground;
mod names;
mod participant;
mod persona;
mod programs;

pub use ground::{Ground, divide};
pub use names::Catalog;
pub use participant::{Participant, Source};
pub use persona::Persona;
