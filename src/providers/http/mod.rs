//! One call over HTTP, whatever its protocol: send, read the stream, and retry what can succeed.

mod client;
mod decoder;
mod failure;
mod retry;

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use reqwest::Response;
use serde_json::Value;
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};

use self::client::Clients;
use self::decoder::{Decoder, Frame};
use self::failure::{Cause, Failure};
use self::retry::Retries;
use super::gate::Lead;
use super::vendor::Endpoint;
use super::wire::{self, Draft, Extra, Limits, Protocol, Reply};
use super::{Completion, Environment, Listener, MAX_REPLY_BYTES, ModelId, Request, Signal, Stop, Usage};
use crate::error::{Context, Result};

const MAX_ERROR_BYTES: usize = 64 << 10;
/// Bounds a stream that never ends and never adds text. Each token takes some 300 bytes.
const MAX_STREAM_BYTES: usize = 128 << 20;

pub(super) struct Job<'a> {
    pub model: &'a ModelId,
    pub request: &'a Request,
    pub endpoint: &'a Endpoint,
    pub limits: Limits,
    pub silence: Duration,
    pub environment: &'a Environment,
    pub in_flight: &'a Semaphore,
    pub listener: &'a Listener,
}

#[derive(Default)]
pub(super) struct Caller {
    clients: Clients,
    /// The optional fields that each model's server has turned down.
    refused: Mutex<HashMap<ModelId, Vec<Extra>>>,
}

impl Caller {
    /// `usage` grows with each attempt, also where all fail.
    pub async fn complete(
        &self,
        job: &Job<'_>,
        mut lead: Option<Lead>,
        usage: &mut Usage,
    ) -> Result<Completion> {
        let protocol = wire::protocol(job.model.provider);
        let mut retries = Retries::default();
        loop {
            let permit = job.in_flight.acquire().await.context("waiting for a free slot")?;
            let refused = self.refused().get(job.model).cloned().unwrap_or_default();
            let mut draft = Draft::new(job.model, job.request, job.endpoint, job.limits, refused);
            let mut reply = Reply::default();
            let outcome = self.attempt(job, protocol, &mut draft, &mut reply, &mut lead).await;
            drop(permit);
            // A stream that broke off is billed too.
            *usage += reply.usage;
            let failure = match outcome {
                Ok(stop) => {
                    return Ok(Completion {
                        text: reply.text,
                        stop,
                        usage: *usage,
                        model: job.model.clone(),
                    });
                }
                Err(failure) => failure,
            };
            if let Some(extra) = draft.sent.into_iter().find(|extra| !reply.begun && failure.blames(*extra)) {
                self.refused().entry(job.model.clone()).or_default().push(extra);
                continue;
            }
            lead = None;
            let Some(wait) = retries.wait_after(&failure) else { return Err(failure.explain(job)) };
            (job.listener)(Signal::Retrying { wait, reason: failure.explain(job).message });
            sleep(wait).await;
        }
    }

    fn refused(&self) -> MutexGuard<'_, HashMap<ModelId, Vec<Extra>>> {
        self.refused.lock().unwrap_or_else(PoisonError::into_inner)
    }

    async fn attempt(
        &self,
        job: &Job<'_>,
        protocol: &dyn Protocol,
        draft: &mut Draft<'_>,
        reply: &mut Reply,
        lead: &mut Option<Lead>,
    ) -> Result<Stop, Failure> {
        let url = protocol.url(draft);
        let mut request = self.clients.for_url(&url)?.post(url).headers(job.endpoint.headers.clone());
        for (name, value) in protocol.headers() {
            request = request.header(*name, *value);
        }
        let sending = request.json(&protocol.body(draft)).send();
        let response = unless_silent(job, sending).await?;
        if !response.status().is_success() {
            return Err(read_failure(job, response).await);
        }
        match read_stream(job, protocol, response, reply, lead).await {
            // Once the model has said why it stopped, only the token counts can be missing.
            Err(failure)
                if !matches!(failure.cause, Cause::Broken | Cause::Silent) || reply.stop.is_none() =>
            {
                Err(failure)
            }
            _ if reply.stop.is_none() && !reply.ended => {
                Err(Failure::new(Cause::Broken, "the reply ended before it was complete"))
            }
            _ => Ok(reply.stop.take().unwrap_or(Stop::Done)),
        }
    }
}

async fn unless_silent<T>(
    job: &Job<'_>,
    step: impl Future<Output = reqwest::Result<T>>,
) -> Result<T, Failure> {
    match timeout(job.silence, step).await {
        Ok(result) => Ok(result?),
        Err(_) => Err(Failure::new(Cause::Silent, format!("timed out after {:?} of silence", job.silence))),
    }
}

async fn read_failure(job: &Job<'_>, mut response: Response) -> Failure {
    let mut body = Vec::new();
    while body.len() < MAX_ERROR_BYTES
        && let Ok(Some(chunk)) = unless_silent(job, response.chunk()).await
    {
        body.extend_from_slice(&chunk);
    }
    Failure::of_response(response.status(), response.headers(), &body)
}

async fn read_stream(
    job: &Job<'_>,
    protocol: &dyn Protocol,
    mut response: Response,
    reply: &mut Reply,
    lead: &mut Option<Lead>,
) -> Result<(), Failure> {
    let mut decoder = Decoder::default();
    let mut received = 0;
    loop {
        let chunk = unless_silent(job, response.chunk()).await?;
        let frames = match &chunk {
            Some(bytes) => decoder.push(bytes)?,
            None => decoder.finish()?,
        };
        let shown = reply.text.len();
        for frame in frames {
            match frame {
                _ if reply.ended => {}
                Frame::Done => reply.ended = true,
                Frame::Json(event) if holds_error(&event) => return Err(Failure::of_event(&event)),
                Frame::Json(event) => protocol.read(&event, reply),
                Frame::Garbled(text) => return Err(Failure::garbled(&text)),
            }
        }
        if let Some(reason) = reply.failure.take() {
            return Err(Failure::new(Cause::Busy, reason));
        }
        received += chunk.as_ref().map_or(0, |bytes| bytes.len());
        if reply.text.len() > MAX_REPLY_BYTES || received > MAX_STREAM_BYTES {
            return Err(Failure::too_large());
        }
        if reply.begun {
            *lead = None;
        }
        if reply.text.len() > shown {
            (job.listener)(Signal::Text(reply.text[shown..].to_owned()));
        }
        if reply.ended || chunk.is_none() {
            return Ok(());
        }
    }
}

fn holds_error(event: &Value) -> bool {
    let error = &event["error"];
    error.is_object() || error.as_str().is_some_and(|words| !words.is_empty()) || event["object"] == "error"
}
