//! A participant: a program, or a persona for a model.

use std::path::PathBuf;

use super::persona::Persona;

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
