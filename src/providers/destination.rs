//! Telling the user where a model's text would go.

use super::environment::Environment;
use super::model::ModelId;
use super::{agents, vendor};

impl Environment {
    /// The URL or program that would get the text, for display. `None` for `local`, or if it is missing.
    pub fn endpoint(&self, model: &ModelId) -> Option<String> {
        match agents::find(model.provider) {
            Some(agent) => Some(agent.locate(self).ok()?.display().to_string()),
            None => vendor::shown_base(model.provider, self),
        }
    }
}
