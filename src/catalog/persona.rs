//! A persona: instructions for a model, as a markdown file.

use serde::Deserialize;

use super::ground::Ground;
use crate::document::front::Front;
use crate::error::{Error, Result};
use crate::providers::ModelId;
use crate::text::{self, yaml};

#[derive(Debug, Clone)]
pub struct Persona {
    pub description: String,
    pub voting: bool,
    pub model: Option<ModelId>,
    /// Those that it would take in a review.
    pub grounds: Vec<Ground>,
    pub instructions: String,
    /// Its file in the repository; None if it is built in.
    pub path: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Written {
    description: String,
    voting: Option<yaml::Switch>,
    model: Option<String>,
    grounds: Vec<Ground>,
}

impl Persona {
    pub fn parse(source: &str, path: Option<&str>) -> Result<Self> {
        let front = Front::find(source)?;
        let written = front.parse::<Option<Written>>(source)?.unwrap_or_default();
        let model: Option<ModelId> = written
            .model
            .map(|model| model.parse())
            .transpose()
            .map_err(|error: Error| error.about("model"))?;
        Ok(Self {
            description: text::one_line(&written.description, 200),
            voting: written.voting.is_none_or(|voting| voting.0),
            model,
            grounds: written.grounds,
            instructions: text::clean(&source[front.end..]),
            path: path.map(str::to_owned),
        })
    }

    /// `claude`, `gpt` and `gemini`: a vendor's model with no instructions.
    pub fn vendor(&self) -> Option<&ModelId> {
        self.model.as_ref().filter(|_| self.path.is_none())
    }
}
