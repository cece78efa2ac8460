//! Why an attempt failed: the vendor's own words, their cause, and what the user can do.

use std::time::Duration;

use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use reqwest::StatusCode;
use reqwest::header::HeaderMap;
use serde_json::Value;

use super::call::Call;
use crate::error::Error;
use crate::providers::model::Provider;
use crate::providers::wire::Extra;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    Unreachable,
    Silent,
    /// The connection or the stream broke off.
    Broken,
    /// A rate limit, or trouble on the server.
    Busy,
    Quota,
    Key,
    NotFound,
    /// A redirect, or an answer that is not this protocol.
    WrongAddress,
    /// The model has no chat completions.
    WrongApi,
    PromptTooLong,
    /// The server dropped a part of the prompt, and answered the rest.
    PromptCut,
    ReplyTooLarge,
    Rejected,
}

/// Signs, in lower case, that waiting will not help although the status may be 429.
const QUOTA_SIGNS: [&str; 7] = [
    "insufficient_quota",
    "credit_balance_exhausted",
    "credit balance is too low",
    "spend_limit_exceeded",
    "spend_limit_reached",
    "organization_usage_limit_exceeded",
    "billing_error",
];
const TOO_LONG_SIGNS: [&str; 8] = [
    "context_length_exceeded",
    "exceed_context_size",
    "context length",
    "context size",
    "context window",
    "prompt is too long",
    "input token count",
    "request_too_large",
];
/// OpenAI's two wordings, then Azure's.
const WRONG_API_SIGNS: [&str; 3] =
    ["only supported in v1/responses", "not a chat model", "chatcompletion operation does not work"];
/// For errors inside a stream, which have a type and no status.
const BUSY_SIGNS: [&str; 6] =
    ["overloaded", "rate_limit", "server_error", "\"api_error", "timeout", "unavailable"];

#[derive(Debug)]
pub struct Failure {
    pub cause: Cause,
    pub retry_after: Option<Duration>,
    /// The vendor's own verdict, from `x-should-retry`.
    pub should_retry: Option<bool>,
    status: Option<u16>,
    words: String,
    /// The whole error in lower case, for looking for signs.
    evidence: String,
}

impl Failure {
    pub fn new(cause: Cause, words: impl Into<String>) -> Self {
        let (words, evidence) = (words.into(), String::new());
        Self { cause, retry_after: None, should_retry: None, status: None, words, evidence }
    }

    pub fn silent(limit: Duration) -> Self {
        Self::new(Cause::Silent, format!("timed out after {limit:?} of silence"))
    }

    pub fn too_large() -> Self {
        Self::new(Cause::ReplyTooLarge, "the reply is larger than 1 MiB")
    }

    pub fn cut(read: u64, sent: u64) -> Self {
        Self::new(
            Cause::PromptCut,
            format!("the server cut the prompt: it read {read} tokens of about {sent}"),
        )
    }

    pub fn garbled(text: &str) -> Self {
        Self::new(Cause::Broken, format!("the reply is not valid JSON: {text}"))
    }

    pub fn not_an_api(text: &str) -> Self {
        Self::new(Cause::WrongAddress, format!("the answer is not a model's reply: {text}"))
    }

    pub fn of_response(status: StatusCode, headers: &HeaderMap, body: &[u8]) -> Self {
        let body = match serde_json::from_slice(body) {
            Ok(Value::Array(mut errors)) if !errors.is_empty() => errors.swap_remove(0),
            Ok(body) => body,
            Err(_) => String::from_utf8_lossy(body).trim().into(),
        };
        let mut failure = Self::of_body(Some(status.as_u16()), &body);
        if failure.words.is_empty() {
            failure.words = status.canonical_reason().unwrap_or("no reason given").into();
        }
        let header = |name| headers.get(name)?.to_str().ok();
        let asked = header("retry-after-ms").and_then(|millis| seconds(millis.parse::<f64>().ok()? / 1000.0));
        failure.retry_after = asked.or_else(|| retry_after(header("retry-after")?)).or(failure.retry_after);
        failure.should_retry = header("x-should-retry").and_then(|verdict| verdict.parse().ok());
        // OpenRouter's 402 passes once the calls in flight have settled.
        if status == StatusCode::PAYMENT_REQUIRED && failure.retry_after.is_some() {
            failure.cause = Cause::Busy;
        }
        failure
    }

    /// An error that came with status 200, as the body or inside the stream.
    pub fn of_event(event: &Value) -> Self {
        let code = event["error"]["code"].as_u64().or(event["code"].as_u64());
        Self::of_body(code.filter(|code| (400..600).contains(code)).map(|code| code as u16), event)
    }

    fn of_body(status: Option<u16>, body: &Value) -> Self {
        let error = body.get("error").unwrap_or(body);
        let evidence = error.to_string().to_lowercase();
        let shows = |signs: &[&str]| signs.iter().any(|sign| evidence.contains(sign));
        let details = || error["details"].as_array().into_iter().flatten();
        let is_daily_quota = details()
            .flat_map(|detail| detail["violations"].as_array().into_iter().flatten())
            .filter_map(|violation| violation["quotaId"].as_str())
            .any(|id| id.contains("PerDay") || id.contains("Daily"));
        let cause = match status {
            _ if is_daily_quota || shows(&QUOTA_SIGNS) => Cause::Quota,
            Some(402) => Cause::Quota,
            _ if shows(&WRONG_API_SIGNS) => Cause::WrongApi,
            Some(300..=399 | 405) => Cause::WrongAddress,
            Some(401 | 403) => Cause::Key,
            Some(404) => Cause::NotFound,
            Some(408 | 409 | 429) => Cause::Busy,
            Some(413) => Cause::PromptTooLong,
            // llama-server's calls share one window, and have filled it between them.
            Some(500) if shows(&["context size has been exceeded"]) => Cause::Busy,
            _ if shows(&TOO_LONG_SIGNS) => Cause::PromptTooLong,
            // Gemini answers a wrong key with 400.
            _ if shows(&["api_key_invalid", "invalid_api_key", "authentication_error"]) => Cause::Key,
            Some(500..) => Cause::Busy,
            None if shows(&BUSY_SIGNS) => Cause::Busy,
            _ => Cause::Rejected,
        };
        let retry_after =
            details().find_map(|detail| retry_after(detail["retryDelay"].as_str()?.strip_suffix('s')?));
        Self { cause, retry_after, should_retry: None, status, words: words_of(error), evidence }
    }

    /// Whether the server turned the request down because of this optional field.
    pub fn blames(&self, extra: Extra) -> bool {
        let could = match self.cause {
            Cause::Rejected | Cause::NotFound => true,
            // The cap counts against the window on some servers.
            Cause::PromptTooLong => extra == Extra::OutputCap,
            Cause::Busy => matches!(self.status, Some(500 | 501)),
            _ => false,
        };
        could && extra.signs().iter().any(|sign| self.evidence.contains(sign))
    }

    pub fn explain(&self, call: &Call) -> Error {
        let words = call.environment.quote(&self.words);
        let address = call.environment.mask(&call.endpoint.shown());
        let message = match (self.cause, self.status) {
            (Cause::Unreachable, _) => format!("could not reach {address}: {words}"),
            (_, Some(status)) => format!("{words} (HTTP {status})"),
            (_, None) => words,
        };
        Error::new(message).hint(self.hint(call, &address))
    }

    fn hint(&self, call: &Call, address: &str) -> String {
        let (model, base, key) = (call.model, call.endpoint.base_variable, call.endpoint.key_variable);
        match (self.cause, model.provider) {
            (Cause::Unreachable, Provider::Ollama) => format!("Start it with `ollama serve`, or set {base}."),
            (Cause::Unreachable, _) => format!("Check that the server is up, your network, and {base}."),
            (Cause::Silent, _) => "Try again, or allow longer: git config discuss.silence SECONDS".into(),
            (Cause::Broken | Cause::Busy, _) => match self.retry_after {
                Some(wait) => format!(
                    "Try again in {} s, or name another model in discuss.fallback.",
                    wait.as_secs().max(1)
                ),
                None => "Try again later, or name another model in discuss.fallback.".into(),
            },
            (Cause::Quota, _) => {
                "Add credit or raise the quota with the vendor, or choose another model.".into()
            }
            (Cause::Key, _) => format!("Check that {key} holds a key that may use this model at {address}."),
            (Cause::NotFound, Provider::Ollama) => format!("Fetch it with `ollama pull {}`.", model.name),
            (Cause::NotFound, _) => {
                format!("Check the model's name, and that {address} is the API's root ({base}).")
            }
            (Cause::WrongAddress, _) => {
                format!(
                    "Set {base} to the API's own address: it is {address}, and redirects are not followed."
                )
            }
            (Cause::WrongApi, _) => "OpenAI serves its pro and codex models only through the Responses API, \
                 which git-discuss does not speak. Choose another model, or reach this one through \
                 `openrouter` or `codex-cli`."
                .into(),
            (Cause::PromptCut, _) => format!(
                "For Ollama, write ollama:NAME and keep it up to date. Otherwise raise the server's window, \
                 or state it: git config --add discuss.price \"{model} context=TOKENS\""
            ),
            (Cause::PromptTooLong, _) => format!(
                "Choose a larger model, or state this one's window so that the prompt is fitted to it: \
                 git config --add discuss.price \"{model} context=TOKENS\""
            ),
            (Cause::ReplyTooLarge | Cause::Rejected, _) => {
                "Check the model's name, or choose another with --model.".into()
            }
        }
    }
}

impl From<reqwest::Error> for Failure {
    fn from(error: reqwest::Error) -> Self {
        if error.is_connect() {
            return Self::new(Cause::Unreachable, root_cause(error));
        }
        Self::new(Cause::Broken, format!("the connection broke: {}", root_cause(error)))
    }
}

/// The innermost cause, which is the one that says something. The URL may hold a password.
pub fn root_cause(error: reqwest::Error) -> String {
    let error = error.without_url();
    let chain = std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
    chain.last().map(ToString::to_string).unwrap_or_default()
}

fn words_of(error: &Value) -> String {
    let Some(words) = [error, &error["message"], &error["detail"]].into_iter().find_map(Value::as_str) else {
        return error.to_string();
    };
    // OpenRouter says only "Provider returned error", and keeps the provider's words apart.
    match error["metadata"]["raw"].as_str() {
        Some(raw) => format!("{words}: {raw}"),
        None => words.into(),
    }
}

/// Seconds, possibly fractional, or a date.
fn retry_after(text: &str) -> Option<Duration> {
    let until = |date| Some(Timestamp::now().duration_until(date).as_secs_f64());
    seconds(text.parse().ok().or_else(|| until(DateTimeParser::new().parse_timestamp(text).ok()?))?)
}

fn seconds(count: f64) -> Option<Duration> {
    Duration::try_from_secs_f64(count).ok()
}
