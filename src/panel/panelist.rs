//! A participant with the model that it gets.

use std::sync::Arc;

use super::choice::Choice;
use crate::catalog::{Participant, Source};
use crate::providers::{Environment, ModelId};

#[derive(Debug, Clone)]
pub struct Panelist {
    pub participant: Arc<Participant>,
    /// None for a program.
    pub choice: Option<Choice>,
}

impl Panelist {
    pub fn name(&self) -> &str {
        &self.participant.name
    }

    pub fn model(&self) -> Option<&ModelId> {
        self.choice.as_ref().map(|choice| &choice.model)
    }

    pub fn destination(&self) -> String {
        match (&self.participant.source, self.model()) {
            (Source::Program(path), _) => path.display().to_string(),
            (_, Some(model)) => Environment::default()
                .endpoint(model)
                .map_or(model.to_string(), |endpoint| format!("{model} at {endpoint}")),
            (_, None) => String::new(),
        }
    }
}
