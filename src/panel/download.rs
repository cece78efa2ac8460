//! Whether the embedded engine may download a model.

use super::choice::Choice;
use super::setup::Panel;
use crate::error::{Error, Result};
use crate::providers::ModelId;
#[cfg(feature = "local")]
use crate::providers::local::pending_download;

const OTHER_WAYS: &str = "set OPENAI_API_KEY, ANTHROPIC_API_KEY or GEMINI_API_KEY, or name another model, such as --model claude-cli or --model ollama:NAME";

impl Panel<'_> {
    /// On a terminal the user is asked. Elsewhere only a model that they named is downloaded.
    pub(super) fn agree_on_download(&self, choice: &Choice) -> Result<()> {
        let model = &choice.model;
        if !is_missing(model) || self.agreed.borrow().contains(model) {
            return Ok(());
        }
        let Some(consent) = &self.consent else { return self.check_downloaded(choice) };
        let unavailable =
            |error: Error| Error::new(error.message).hint(format!("Try again later, or {OTHER_WAYS}."));
        if let Some(download) = self.wait_for(pending_download(model))?.map_err(unavailable)?
            && !consent(&format!("Download {download} to run on this machine?"))
        {
            return Err(refusal(model, format!("{download} was not downloaded")));
        }
        self.agreed.borrow_mut().push(model.clone());
        Ok(())
    }

    pub fn check_downloaded(&self, Choice { model, reason, is_named }: &Choice) -> Result<()> {
        if is_missing(model) && !is_named {
            Err(refusal(model, format!("the model is `{model}` ({reason}), which is not downloaded")))
        } else {
            Ok(())
        }
    }
}

/// Whether the embedded engine can run this model as things are.
pub(super) fn is_ready(model: &ModelId) -> bool {
    cfg!(feature = "local") && !is_missing(model)
}

fn refusal(model: &ModelId, cause: String) -> Error {
    Error::new(cause).hint(format!("To download it, pass `--model {model}`. Otherwise {OTHER_WAYS}."))
}

#[cfg(feature = "local")]
fn is_missing(model: &ModelId) -> bool {
    model.provider == crate::providers::Provider::Local && !crate::providers::local::is_downloaded(model)
}

// Without the engine, the provider itself refuses `local`.
#[cfg(not(feature = "local"))]
fn is_missing(_: &ModelId) -> bool {
    false
}

#[cfg(not(feature = "local"))]
async fn pending_download(_: &ModelId) -> Result<Option<String>> {
    Ok(None)
}
