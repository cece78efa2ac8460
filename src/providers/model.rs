//! A model's address: `provider:name`.

use std::fmt::{self, Display};
use std::str::FromStr;

use crate::error::Error;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Provider {
    OpenAi,
    Anthropic,
    Gemini,
    OpenRouter,
    Azure,
    Ollama,
    ClaudeCli,
    CodexCli,
    GeminiCli,
    Local,
}

const PROVIDERS: [(&str, Provider); 10] = [
    ("openai", Provider::OpenAi),
    ("anthropic", Provider::Anthropic),
    ("gemini", Provider::Gemini),
    ("openrouter", Provider::OpenRouter),
    ("azure", Provider::Azure),
    ("ollama", Provider::Ollama),
    ("claude-cli", Provider::ClaudeCli),
    ("codex-cli", Provider::CodexCli),
    ("gemini-cli", Provider::GeminiCli),
    ("local", Provider::Local),
];

impl Provider {
    pub fn name(self) -> &'static str {
        PROVIDERS.iter().find(|(_, provider)| *provider == self).map_or("", |(name, _)| name)
    }

    /// Whether this runs a program on the user's machine, under the user's subscription.
    pub fn is_agent(self) -> bool {
        matches!(self, Self::ClaudeCli | Self::CodexCli | Self::GeminiCli)
    }
}

/// An empty `name` stands for the provider's default model.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct ModelId {
    pub provider: Provider,
    pub name: String,
}

impl FromStr for ModelId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let (prefix, name) = text.trim().split_once(':').unwrap_or((text.trim(), ""));
        let known = PROVIDERS.iter().find(|(known, _)| known.eq_ignore_ascii_case(prefix));
        let (_, provider) = known.ok_or_else(|| {
            let names = PROVIDERS.map(|(name, _)| name).join(", ");
            Error::new(format!("`{text}` is not a model"))
                .hint(format!("Write provider:name, where the provider is one of {names}."))
        })?;
        Ok(Self { provider: *provider, name: name.trim().to_owned() })
    }
}

impl Display for ModelId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name.as_str() {
            "" => f.write_str(self.provider.name()),
            name => write!(f, "{}:{name}", self.provider.name()),
        }
    }
}
