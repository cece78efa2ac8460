//! One call over HTTP, whatever its protocol: send, read the stream, and retry what can succeed.

mod call;
mod client;
mod decoder;
mod failure;
mod retry;
mod stream;

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use reqwest::Response;
use tokio::time::{sleep, timeout};

pub(super) use self::call::Call;
use self::client::Clients;
use self::failure::Failure;
use self::retry::Retries;
use super::gate::Lead;
use super::model::ModelId;
use super::request::{Completion, Signal, Stop, Usage};
use super::wire::{self, Draft, Extra, Protocol, Reply};
use crate::error::{Context, Result};

const MAX_ERROR_BYTES: usize = 64 << 10;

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
        call: &Call<'_>,
        mut lead: Option<Lead>,
        usage: &mut Usage,
    ) -> Result<Completion> {
        let protocol = wire::protocol(call.model.provider);
        let mut retries = Retries::default();
        loop {
            let permit = call.in_flight.acquire().await.context("waiting for a free slot")?;
            let refused = self.refused().get(call.model).cloned().unwrap_or_default();
            let mut draft = Draft::new(call.model, call.request, call.endpoint, call.limits, refused);
            let mut reply = Reply::default();
            let outcome = self.attempt(call, protocol, &mut draft, &mut reply, &mut lead).await;
            drop(permit);
            // A stream that broke off is billed too.
            *usage += reply.usage(call.request);
            let failure = match outcome {
                Ok(stop) => {
                    return Ok(Completion {
                        text: reply.text,
                        stop,
                        usage: *usage,
                        model: call.model.clone(),
                    });
                }
                Err(failure) => failure,
            };
            if let Some(extra) = draft.sent.into_iter().find(|extra| !reply.begun && failure.blames(*extra)) {
                self.refused().entry(call.model.clone()).or_default().push(extra);
                continue;
            }
            lead = None;
            let Some(wait) = retries.wait_after(&failure) else { return Err(failure.explain(call)) };
            (call.listener)(Signal::Retrying { wait, reason: failure.explain(call).message });
            sleep(wait).await;
        }
    }

    fn refused(&self) -> MutexGuard<'_, HashMap<ModelId, Vec<Extra>>> {
        self.refused.lock().unwrap_or_else(PoisonError::into_inner)
    }

    async fn attempt(
        &self,
        call: &Call<'_>,
        protocol: &dyn Protocol,
        draft: &mut Draft<'_>,
        reply: &mut Reply,
        lead: &mut Option<Lead>,
    ) -> Result<Stop, Failure> {
        let url = protocol.url(draft);
        let mut request = self.clients.for_url(&url)?.post(url).headers(call.endpoint.headers.clone());
        for (name, value) in protocol.headers() {
            request = request.header(*name, *value);
        }
        let sending = request.json(&protocol.body(draft)).send();
        let response = timeout(call.silence, sending).await.map_err(|_| Failure::silent(call.silence))??;
        if !response.status().is_success() {
            return Err(read_failure(call, response).await);
        }
        let stop = stream::read(call, protocol, response, reply, lead).await?;
        reply.cut_input(call.request).map_or(Ok(stop), |read| Err(Failure::cut(read, call.request.tokens())))
    }
}

async fn read_failure(call: &Call<'_>, mut response: Response) -> Failure {
    let mut body = Vec::new();
    let reading = async {
        while body.len() < MAX_ERROR_BYTES
            && let Ok(Some(chunk)) = response.chunk().await
        {
            body.extend_from_slice(&chunk);
        }
    };
    // The status says enough where the body never ends.
    let _ = timeout(call.silence, reading).await;
    Failure::of_response(response.status(), response.headers(), &body)
}
