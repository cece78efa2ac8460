//! Reading a response until its reply is whole, and how long that may take.

use std::time::Duration;

use reqwest::Response;
use serde_json::Value;
use tokio::time::{Instant, timeout};

use super::call::Call;
use super::decoder::{Decoder, Frame};
use super::failure::{Cause, Failure};
use crate::providers::gate::Lead;
use crate::providers::request::{MAX_REPLY_BYTES, Signal, Stop};
use crate::providers::wire::{Protocol, Reply};

/// Bounds a stream that never ends and never adds text. Each token takes some 300 bytes.
const MAX_STREAM_BYTES: usize = 128 << 20;
/// How long the token counts, or a filter's late objection, may take after the stop reason.
const AFTER_STOP: Duration = Duration::from_secs(2);
/// Keep-alives stretch the limit on silence to so many times its length.
const KEPT_ALIVE: u32 = 5;

pub async fn read(
    call: &Call<'_>,
    protocol: &dyn Protocol,
    response: Response,
    reply: &mut Reply,
    lead: &mut Option<Lead>,
) -> Result<Stop, Failure> {
    let outcome = read_events(call, protocol, response, reply, lead).await;
    if reply.text.len() > MAX_REPLY_BYTES {
        return Err(Failure::too_large());
    }
    match (reply.stop.take(), outcome) {
        // Once the model has said why it stopped, only the token counts can be missing.
        (Some(stop), _) => Ok(stop),
        (None, Err(failure)) => Err(failure),
        (None, Ok(())) if reply.ended => Ok(Stop::Done),
        (None, Ok(())) => Err(Failure::new(Cause::Broken, "the reply ended before it was complete")),
    }
}

async fn read_events(
    call: &Call<'_>,
    protocol: &dyn Protocol,
    mut response: Response,
    reply: &mut Reply,
    lead: &mut Option<Lead>,
) -> Result<(), Failure> {
    let mut decoder = Decoder::default();
    let mut received = 0;
    let mut last_progress = Instant::now();
    loop {
        let chunk = timeout(patience(call, reply, last_progress)?, response.chunk()).await;
        let chunk = match chunk {
            Ok(chunk) => chunk?,
            Err(_) => return patience(call, reply, last_progress).and(Err(Failure::silent(call.silence))),
        };
        let frames = match &chunk {
            Some(bytes) => decoder.push(bytes)?,
            None => decoder.finish()?,
        };
        let shown = reply.text.len();
        let progress = (reply.pieces, reply.stop.is_some());
        let outcome = frames.into_iter().try_for_each(|frame| take(frame, protocol, reply));
        if progress != (reply.pieces, reply.stop.is_some()) {
            last_progress = Instant::now();
        }
        received += chunk.as_ref().map_or(0, |bytes| bytes.len());
        if reply.text.len() > MAX_REPLY_BYTES || received > MAX_STREAM_BYTES {
            return Err(Failure::too_large());
        }
        if reply.begun {
            *lead = None;
        }
        if reply.text.len() > shown {
            (call.listener)(Signal::Text(reply.text[shown..].to_owned()));
        }
        if outcome.is_err() || reply.ended || chunk.is_none() {
            return outcome;
        }
    }
}

/// How long to wait for the next bytes. It fails once the model has written nothing for too long.
fn patience(call: &Call<'_>, reply: &Reply, last_progress: Instant) -> Result<Duration, Failure> {
    let limit = match reply.stop {
        Some(_) => AFTER_STOP.min(call.silence),
        None => call.silence.saturating_mul(KEPT_ALIVE),
    };
    let left = limit.checked_sub(last_progress.elapsed());
    left.map(|left| left.min(call.silence)).ok_or_else(|| {
        Failure::new(Cause::Silent, format!("timed out after {limit:?} of nothing but keep-alives"))
    })
}

fn take(frame: Frame, protocol: &dyn Protocol, reply: &mut Reply) -> Result<(), Failure> {
    match frame {
        _ if reply.ended => {}
        Frame::Done => reply.ended = true,
        Frame::Json(event) if holds_error(&event) => return Err(Failure::of_event(&event)),
        Frame::Json(event) => protocol.read(&event, reply),
        Frame::Garbled(text) => return Err(Failure::garbled(&text)),
    }
    reply.failure.take().map_or(Ok(()), |reason| Err(Failure::new(Cause::Busy, reason)))
}

fn holds_error(event: &Value) -> bool {
    let error = &event["error"];
    error.is_object() || error.as_str().is_some_and(|words| !words.is_empty()) || event["object"] == "error"
}
