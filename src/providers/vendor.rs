//! Where a vendor's calls go and with which key, as the environment says.

use reqwest::Url;
use reqwest::header::{HeaderMap, HeaderValue};

use super::environment::Environment;
use super::model::{ModelId, Provider};
use super::vendor_table::{Auth, VENDORS, Vendor, find};
use crate::error::{Error, Result};

const OLLAMA_PORT: u16 = 11434;

/// Where one vendor's calls go.
pub(super) struct Endpoint {
    pub base: Url,
    /// The key, if there is one.
    pub headers: HeaderMap,
    /// The variable that holds the key, or that should.
    pub key_variable: &'static str,
    pub base_variable: &'static str,
    /// Whether the host is another than the vendor's usual one.
    pub is_custom: bool,
}

impl Endpoint {
    /// Fails for whatever can be known to be missing without a call.
    pub fn of(model: &ModelId, environment: &Environment) -> Result<Self> {
        let vendor = find(model.provider).ok_or_else(|| Error::new("this provider has no endpoint"))?;
        let base = vendor.base(environment)?;
        let usual = vendor.default_base.and_then(|url| Url::parse(url).ok());
        let is_custom = usual.is_some_and(|usual| usual.host() != base.host());
        let mut endpoint = Self {
            base,
            headers: HeaderMap::new(),
            key_variable: vendor.usual_key_variable(),
            base_variable: vendor.base_variable,
            is_custom,
        };
        match vendor.key(environment) {
            Some((variable, auth, key)) => endpoint.authorize(variable, auth, &key)?,
            None if is_custom || model.provider == Provider::Ollama => {}
            None => {
                return Err(Error::new(format!("{} is not set", endpoint.key_variable))
                    .hint("Set it to your key, or choose another model with --model."));
            }
        }
        if model.name.is_empty() {
            return Err(Error::new("no model is named").hint(match model.provider {
                Provider::Azure => "Name your deployment: git config discuss.model azure:DEPLOYMENT",
                _ => "Name one that `ollama list` shows: git config discuss.model ollama:NAME",
            }));
        }
        Ok(endpoint)
    }

    fn authorize(&mut self, variable: &'static str, auth: Auth, key: &str) -> Result<()> {
        let (name, value) = match auth {
            Auth::Bearer => ("authorization", format!("Bearer {key}")),
            Auth::Header(name) => (name, key.to_owned()),
        };
        let mut value = HeaderValue::try_from(value).ok().filter(|_| key.is_ascii()).ok_or_else(|| {
            Error::new(format!("{variable} holds characters that no key has")).hint("Copy the key again.")
        })?;
        value.set_sensitive(true);
        self.headers.insert(name, value);
        self.key_variable = variable;
        Ok(())
    }

    /// The base URL with further path segments.
    pub fn url(&self, segments: &[&str]) -> Url {
        let mut url = self.base.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty().extend(segments);
        }
        url
    }

    /// Whether the base URL's path already ends with this segment.
    pub fn ends_with(&self, segment: &str) -> bool {
        self.base.path().trim_end_matches('/').rsplit('/').next() == Some(segment)
    }

    pub fn shown(&self) -> String {
        without_credentials(&self.base)
    }
}

impl Vendor {
    fn key(&self, environment: &Environment) -> Option<(&'static str, Auth, String)> {
        self.keys.iter().find_map(|&(variable, auth)| Some((variable, auth, environment.get(variable)?)))
    }

    /// The variable that the vendor's guides tell users to set.
    fn usual_key_variable(&self) -> &'static str {
        let mut variables = self.keys.iter().map(|(variable, _)| *variable);
        variables.rfind(|variable| variable.ends_with("_API_KEY")).unwrap_or_default()
    }

    fn base(&self, environment: &Environment) -> Result<Url> {
        let variable = self.base_variable;
        let example = self.default_base.unwrap_or("https://RESOURCE.openai.azure.com");
        let hint = || format!("Set it to a URL such as {example}");
        let text = environment.get(variable).or(self.default_base.map(String::from));
        let text = text.ok_or_else(|| Error::new(format!("{variable} is not set")).hint(hint()))?;
        let url = match self.provider {
            Provider::Ollama if !text.contains("://") => ollama_url(&text),
            _ => Url::parse(&text).ok(),
        };
        // The value is not repeated, since it may hold a password.
        url.filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or_else(|| Error::new(format!("{variable} is not an http or https URL")).hint(hint()))
    }
}

/// `OLLAMA_HOST` may leave out the scheme, the host or the port, or give the address to listen on.
fn ollama_url(text: &str) -> Option<Url> {
    let host = if text.starts_with(':') { "127.0.0.1" } else { "" };
    // A scheme with no default port of its own keeps an explicit 80.
    let port = Url::parse(&format!("ollama://{host}{text}")).ok()?.port().unwrap_or(OLLAMA_PORT);
    let mut url = Url::parse(&format!("http://{host}{text}")).ok()?;
    url.set_port(Some(port)).ok()?;
    if url.host_str() == Some("0.0.0.0") {
        url.set_host(Some("127.0.0.1")).ok()?;
    }
    Some(url)
}

fn without_credentials(url: &Url) -> String {
    format!("{}{}", url.origin().ascii_serialization(), url.path().trim_end_matches('/'))
}

/// The vendor's base URL, fit to show.
pub(super) fn shown_base(provider: Provider, environment: &Environment) -> Option<String> {
    Some(environment.mask(&without_credentials(&find(provider)?.base(environment).ok()?)))
}

/// Fills an empty name where the vendor has a default model.
pub fn with_default_name(mut model: ModelId) -> ModelId {
    if model.name.is_empty() {
        model.name = find(model.provider).and_then(|vendor| vendor.default_model).unwrap_or_default().into();
    }
    model
}

impl Environment {
    /// The default model of the first vendor that has a key, and that key's variable.
    pub fn vendor(&self) -> Option<(ModelId, &'static str)> {
        // Ollama's key is for its cloud and its web search, and implies no model.
        VENDORS.iter().filter(|vendor| vendor.provider != Provider::Ollama).find_map(|vendor| {
            let (variable, ..) = vendor.key(self)?;
            Some((with_default_name(ModelId { provider: vendor.provider, name: String::new() }), variable))
        })
    }
}
