//! A blocking JSON client that follows pagination and waits out rate limits.

use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};
use jiff::Timestamp;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use reqwest::{Method, StatusCode};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::error::{Context, Error, ErrorKind, Result};

const RETRIES: usize = 4;
/// Beyond this a job would burn more runner time than a rerun costs.
const LONGEST_WAIT: Duration = Duration::from_secs(600);

pub struct Http {
    runtime: tokio::runtime::Runtime,
    client: reqwest::Client,
    /// What to tell someone whose token was refused.
    token_hint: &'static str,
}

struct Answer {
    status: StatusCode,
    headers: HeaderMap,
    body: String,
}

impl Http {
    pub fn new(headers: &[(&'static str, &str)], token_hint: &'static str) -> Result<Self> {
        let mut defaults = HeaderMap::new();
        for (name, value) in headers {
            let mut value = HeaderValue::from_str(value).context("the forge's token")?;
            value.set_sensitive(true);
            defaults.insert(HeaderName::from_static(name), value);
        }
        let client = reqwest::Client::builder()
            .user_agent(crate::USER_AGENT)
            .default_headers(defaults)
            .timeout(Duration::from_secs(60))
            .build()
            .context("starting the HTTP client")?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        Ok(Self { runtime: runtime.context("starting the HTTP client")?, client, token_hint })
    }

    pub fn get<T: DeserializeOwned>(&self, url: &str) -> Result<T> {
        self.parse(url, &self.send(Method::GET, url, None)?)
    }

    /// As `get`, with `None` for a 404.
    pub fn find<T: DeserializeOwned>(&self, url: &str) -> Result<Option<T>> {
        let answer = self.send(Method::GET, url, None)?;
        if answer.status == StatusCode::NOT_FOUND { Ok(None) } else { self.parse(url, &answer).map(Some) }
    }

    pub fn write(&self, method: Method, url: &str, body: &Value) -> Result<Value> {
        self.parse(url, &self.send(method, url, Some(body))?)
    }

    /// Posts what does no harm if it arrives twice, and so can be sent again after an outage.
    pub fn insist(&self, url: &str, body: &Value) -> Result<Value> {
        self.parse(url, &self.send_as(Method::POST, url, Some(body), true)?)
    }

    /// Posts, and tells whether the forge has found the body valid.
    pub fn offer(&self, url: &str, body: &Value) -> Result<bool> {
        let answer = self.send(Method::POST, url, Some(body))?;
        let is_invalid = matches!(answer.status.as_u16(), 400 | 422);
        if is_invalid { Ok(false) } else { self.parse::<Value>(url, &answer).map(|_| true) }
    }

    /// Every page of a list whose `url` already has a query. Pages are asked for by number: the
    /// address in a `Link` header is the server's public one, which a job may not reach.
    pub fn list<T: DeserializeOwned>(&self, url: &str) -> Result<Vec<T>> {
        let mut items = Vec::new();
        let mut page_size = 1;
        for page in 1.. {
            let answer = self.send(Method::GET, &format!("{url}&page={page}"), None)?;
            let batch: Vec<T> = self.parse::<Option<_>>(url, &answer)?.unwrap_or_default();
            page_size = page_size.max(batch.len());
            items.extend(batch);
            let linked = answer.header("link").is_some_and(|link| link.contains("rel=\"next\""));
            // Gitea links only some lists, and counts reviews that it then leaves out of a page.
            let counted = answer.number("x-total-count").is_some_and(|all| all as usize > page * page_size);
            if !linked && !counted {
                break;
            }
        }
        Ok(items)
    }

    fn send(&self, method: Method, url: &str, body: Option<&Value>) -> Result<Answer> {
        // A POST that failed midway may have been carried out.
        let repeatable = method != Method::POST;
        self.send_as(method, url, body, repeatable)
    }

    fn send_as(&self, method: Method, url: &str, body: Option<&Value>, repeatable: bool) -> Result<Answer> {
        let mut delays = ExponentialBuilder::new().with_jitter().with_max_times(RETRIES).build();
        loop {
            let mut request = self.client.request(method.clone(), url);
            if let Some(body) = body {
                request = request.json(body);
            }
            let outcome = self.runtime.block_on(async {
                let response = request.send().await?;
                let (status, headers) = (response.status(), response.headers().clone());
                Ok::<_, reqwest::Error>(Answer { status, headers, body: response.text().await? })
            });
            let wait = delays.next().and_then(|delay| match &outcome {
                Ok(answer) if answer.status.is_server_error() && repeatable => Some(delay),
                Ok(answer) => answer.rate_limit(Timestamp::now()).filter(|wait| *wait <= LONGEST_WAIT),
                Err(error) => (repeatable || error.is_connect()).then_some(delay),
            });
            match wait {
                Some(wait) => std::thread::sleep(wait),
                None => return outcome.context("cannot reach the forge"),
            }
        }
    }

    fn parse<T: DeserializeOwned>(&self, url: &str, answer: &Answer) -> Result<T> {
        if answer.status.is_success() {
            let body = if answer.body.is_empty() { "null" } else { &answer.body };
            return serde_json::from_str(body).context(format!("unexpected answer from {url}"));
        }
        let said: String = answer.body.trim().chars().take(300).collect();
        let error = Error::new(format!("{url} answered {}: {said}", answer.status)).of_kind(ErrorKind::Call);
        Err(match (answer.rate_limit(Timestamp::now()), answer.status.as_u16()) {
            (Some(wait), _) => error.hint(format!(
                "The forge's rate limit is used up. Run the job again in {} minutes.",
                wait.as_secs().div_ceil(60)
            )),
            (None, 401 | 403 | 404) => error.hint(self.token_hint),
            _ => error,
        })
    }
}

impl Answer {
    fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    fn number(&self, name: &str) -> Option<u64> {
        self.header(name)?.trim().parse().ok()
    }

    /// How long to wait, if this answer is a rate limit. GitHub's come as 403 too.
    fn rate_limit(&self, now: Timestamp) -> Option<Duration> {
        if !matches!(self.status.as_u16(), 403 | 429) {
            return None;
        }
        let until = |reset: u64| reset.saturating_sub(now.as_second().unsigned_abs()) + 1;
        let used_up = self.number("x-ratelimit-remaining") == Some(0);
        let limited = self.status == StatusCode::TOO_MANY_REQUESTS || self.body.contains("rate limit");
        self.number("retry-after")
            .or_else(|| self.number("x-ratelimit-reset").filter(|_| used_up).map(until))
            .or_else(|| self.number("ratelimit-reset").filter(|_| limited).map(until))
            .or(limited.then_some(60))
            .map(Duration::from_secs)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wait(status: u16, headers: &[(&'static str, &'static str)], body: &str) -> Option<u64> {
        let headers = headers.iter().map(|(k, v)| (HeaderName::from_static(k), HeaderValue::from_static(v)));
        let status = StatusCode::from_u16(status).unwrap();
        let answer = Answer { status, headers: headers.collect(), body: body.into() };
        answer.rate_limit(Timestamp::from_second(1000).unwrap()).map(|wait| wait.as_secs())
    }

    #[test]
    fn rate_limits_are_told_from_refusals() {
        let reset = ("x-ratelimit-reset", "1030");
        assert_eq!(wait(403, &[("retry-after", "7"), reset], ""), Some(7));
        assert_eq!(wait(403, &[("x-ratelimit-remaining", "0"), reset], ""), Some(31));
        assert_eq!(wait(429, &[("ratelimit-reset", "1009")], ""), Some(10));
        assert_eq!(wait(403, &[], "You have exceeded a secondary rate limit"), Some(60));
        assert_eq!(wait(403, &[("x-ratelimit-remaining", "12"), reset], "Resource not accessible"), None);
        assert_eq!(wait(200, &[("x-ratelimit-remaining", "0"), reset], ""), None);
    }
}
