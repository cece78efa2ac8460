//! With no key and no model set, offering what the user has installed before any download.

use std::path::Path;

use super::choice::Choice;
use super::download::is_ready;
use super::setup::Panel;
use crate::error::{Error, Result};
use crate::providers::{ModelId, Provider, installed, ollama_models};

const KEY: &str = "discuss.model";
/// Of Ollama's. A user with more knows how to name one.
const MOST_MODELS: usize = 4;

impl Panel<'_> {
    /// Replaces the last resort by what the user accepts. They are asked once in a command.
    pub(super) fn offer_instead(&self, choice: Choice) -> Result<Choice> {
        let Some(consent) = &self.consent else { return Ok(choice) };
        if !choice.is_last_resort() || is_ready(&choice.model) {
            return Ok(choice);
        }
        if self.accepted.get().is_none() {
            let accepted = self.offer(consent)?;
            accepted.iter().try_for_each(|model| self.remember(model))?;
            self.accepted.get_or_init(|| accepted);
        }
        Ok(self.accepted_offer().map_or(choice, |model| Choice {
            model: model.clone(),
            reason: format!("git config {KEY}"),
            is_named: true,
        }))
    }

    pub fn accepted_offer(&self) -> Option<&ModelId> {
        self.accepted.get()?.as_ref()
    }

    fn offer(&self, ask: &dyn Fn(&str) -> bool) -> Result<Option<ModelId>> {
        for (place, (provider, path)) in installed().into_iter().enumerate() {
            let start = if place == 0 { "No model is set. Use" } else { "Use" };
            let terms = match provider {
                Provider::Ollama => "Ollama runs the models that you have fetched",
                Provider::GeminiCli => "It sends the text to Google, under your Code Assist licence",
                Provider::CodexCli => "It sends the text to OpenAI, under your sign-in",
                _ => "It sends the text to Anthropic, under your sign-in",
            };
            if !ask(&format!("{start} {} from now on? {terms}.", path.display())) {
                continue;
            }
            let model = match provider {
                Provider::Ollama => self.offer_ollamas_models(&path, ask)?,
                _ => ModelId { provider, name: String::new() },
            };
            return Ok(Some(model));
        }
        Ok(None)
    }

    fn offer_ollamas_models(&self, program: &Path, ask: &dyn Fn(&str) -> bool) -> Result<ModelId> {
        let models = self.wait_for(ollama_models(program))??;
        let is_only = models.len() == 1;
        let chosen =
            models.into_iter().take(MOST_MODELS).find(|model| is_only || ask(&format!("Use {model}?")));
        chosen.ok_or_else(|| {
            Error::new("none of Ollama's models was chosen")
                .hint(format!("Name one that `ollama list` shows: git config --global {KEY} ollama:NAME"))
        })
    }

    fn remember(&self, model: &ModelId) -> Result<()> {
        self.store.repo.set_global_config(KEY, &model.to_string()).map_err(|error| {
            error.about("remembering the model").hint(format!("Set it here: git config {KEY} {model}"))
        })
    }
}
