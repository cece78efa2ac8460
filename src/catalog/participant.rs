//! Who takes part, what they are sent, and how their replies are read.

pub mod aliases;
pub mod catalog;
pub mod choice;
pub mod citations;
pub mod context;
pub mod lookups;
pub mod mask;
pub mod persona;
pub mod program;
pub mod prompt;
pub mod reply;
mod tags;
pub mod task;

use std::path::PathBuf;

pub use catalog::Catalog;
pub use persona::Persona;

#[derive(Debug, Clone)]
pub enum Source {
    /// An executable `discussion-<name>`.
    Program(PathBuf),
    Persona(Persona),
}

#[derive(Debug, Clone)]
pub struct Participant {
    pub name: String,
    pub source: Source,
}

impl Participant {
    pub fn persona(&self) -> Option<&Persona> {
        match &self.source {
            Source::Persona(persona) => Some(persona),
            Source::Program(_) => None,
        }
    }

    pub fn is_voting(&self) -> bool {
        match &self.source {
            Source::Persona(persona) => persona.voting,
            Source::Program(_) => true,
        }
    }
}
