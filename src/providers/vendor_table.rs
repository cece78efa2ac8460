//! Each vendor's address, key variables and default model.

use super::model::Provider;

/// How a key travels.
#[derive(Clone, Copy)]
pub enum Auth {
    Bearer,
    Header(&'static str),
}

pub struct Vendor {
    pub provider: Provider,
    /// The first that is set applies, as in the vendor's SDK.
    pub keys: &'static [(&'static str, Auth)],
    pub base_variable: &'static str,
    pub default_base: Option<&'static str>,
    pub default_model: Option<&'static str>,
}

pub static VENDORS: [Vendor; 6] = [
    Vendor {
        provider: Provider::OpenAi,
        keys: &[("OPENAI_API_KEY", Auth::Bearer)],
        base_variable: "OPENAI_BASE_URL",
        default_base: Some("https://api.openai.com/v1"),
        default_model: Some("gpt-6.2-sol"),
    },
    Vendor {
        provider: Provider::Anthropic,
        keys: &[("ANTHROPIC_API_KEY", Auth::Bearer), ("ANTHROPIC_AUTH_TOKEN", Auth::Bearer)],
        base_variable: "ANTHROPIC_BASE_URL",
        default_base: Some("https://api.anthropic.com"),
        default_model: Some("claude-sonnet-5-6"),
    },
    Vendor {
        provider: Provider::Gemini,
        keys: &[
            ("GOOGLE_API_KEY", Auth::Header("x-goog-api-key")),
            ("GEMINI_API_KEY", Auth::Header("x-goog-api-key")),
        ],
        base_variable: "GOOGLE_GEMINI_BASE_URL",
        default_base: Some("https://generativelanguage.googleapis.com"),
        default_model: Some("gemini-4-hydrogen"),
    },
    Vendor {
        provider: Provider::OpenRouter,
        keys: &[("OPENROUTER_API_KEY", Auth::Bearer)],
        base_variable: "OPENROUTER_BASE_URL",
        default_base: Some("https://openrouter.ai/api/v1"),
        default_model: Some("openai/gpt-6.2-sol"),
    },
    Vendor {
        provider: Provider::Azure,
        keys: &[("AZURE_OPENAI_AD_TOKEN", Auth::Bearer), ("AZURE_OPENAI_API_KEY", Auth::Header("api-key"))],
        base_variable: "AZURE_OPENAI_ENDPOINT",
        default_base: None,
        default_model: None,
    },
    Vendor {
        provider: Provider::Ollama,
        keys: &[("OLLAMA_API_KEY", Auth::Bearer)],
        base_variable: "OLLAMA_HOST",
        default_base: Some("http://127.0.0.1:11434"),
        default_model: None,
    },
];

pub fn find(provider: Provider) -> Option<&'static Vendor> {
    VENDORS.iter().find(|vendor| vendor.provider == provider)
}

pub fn key_variables() -> impl Iterator<Item = &'static str> {
    VENDORS.iter().flat_map(|vendor| vendor.keys).map(|(variable, _)| *variable)
}
