//! Which model a persona gets, and why.

use crate::catalog::Persona;
use crate::error::{Error, Result};
use crate::providers::{Environment, ModelId, Provider, with_default_name};
use crate::repo::Config;

const LAST_RESORT: &str = "no vendor's key is set";

#[derive(Debug, Clone)]
pub struct Choice {
    pub model: ModelId,
    /// The setting that it comes from.
    pub reason: String,
    /// The user named it, as opposed to the repository or a default.
    pub is_named: bool,
}

impl Choice {
    /// Nothing named a model, and no key implied one.
    pub fn is_last_resort(&self) -> bool {
        self.reason == LAST_RESORT
    }
}

/// `flags` are the values of `--model`, which are spread over the roster by `place`.
pub fn choose(
    name: &str,
    persona: &Persona,
    place: usize,
    flags: &[ModelId],
    config: &Config,
) -> Result<Choice> {
    let choice = |model: &ModelId, reason: &str, is_named: bool| Choice {
        model: with_default_name(model.clone()),
        reason: reason.to_owned(),
        is_named,
    };
    let named = |reason: String, value: Option<&str>| {
        let value = value.filter(|value| !value.trim().is_empty());
        value
            .map(|value| {
                value
                    .parse()
                    .map(|model| choice(&model, &reason, true))
                    .map_err(|error: Error| error.about(&reason))
            })
            .transpose()
    };
    let from_config = |key: String| named(format!("git config {key}"), config.get(&key));
    let by_name = from_config(format!("discuss.{name}.model"))?;
    let for_all = [
        named("GIT_DISCUSS_MODEL".to_owned(), std::env::var("GIT_DISCUSS_MODEL").ok().as_deref())?,
        from_config("discuss.model".to_owned())?,
    ];
    let flags =
        flags.iter().cycle().skip(place).take(flags.len()).map(|model| choice(model, "--model", true));

    if let Some(vendor) = persona.vendor() {
        let own = flags
            .chain(for_all.into_iter().flatten())
            .find(|choice| vendor_of(choice.model.provider) == vendor.provider);
        return Ok(by_name.or(own).unwrap_or_else(|| choice(vendor, "its own vendor", false)));
    }
    if let Some(choice) = flags.chain(by_name).chain(for_all.into_iter().flatten()).next() {
        return Ok(choice);
    }
    let path = persona.path.as_deref().unwrap_or_default();
    match (&persona.model, Environment::default().vendor()) {
        (Some(model), _) if model.provider.is_agent() => {
            Err(Error::new(format!("{path} names the agent program {model}, which only you can choose"))
                .hint(format!("To use it, run `git config discuss.{name}.model {}`.", model.provider.name())))
        }
        (Some(model), _) => Ok(choice(model, path, false)),
        (None, Some((model, variable))) => Ok(choice(&model, &format!("{variable} is set"), false)),
        (None, None) => {
            Ok(choice(&ModelId { provider: Provider::Local, name: String::new() }, LAST_RESORT, false))
        }
    }
}

fn vendor_of(provider: Provider) -> Provider {
    match provider {
        Provider::ClaudeCli => Provider::Anthropic,
        Provider::CodexCli => Provider::OpenAi,
        Provider::GeminiCli => Provider::Gemini,
        provider => provider,
    }
}
