//! Cuts a response's bytes into JSON values: server-sent events, JSON lines or one whole body.
//!
//! The first byte tells which, because compatible servers mislabel their streams or ignore `stream`.

use std::convert::Infallible;
use std::sync::mpsc::{Sender, channel};
use std::task::Poll;

use eventsource_stream::Eventsource;
use futures_util::stream::{BoxStream, poll_fn};
use futures_util::{FutureExt, StreamExt};
use memchr::memmem;
use serde_json::{Deserializer, Value};

use super::failure::Failure;
use crate::providers::request::MAX_REPLY_BYTES;

/// Escaping can make a reply's JSON six times as long as its text.
const MAX_FRAME_BYTES: usize = 7 * MAX_REPLY_BYTES;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub enum Frame {
    Json(Value),
    /// The `[DONE]` that ends a chat completion.
    Done,
    Garbled(String),
}

#[derive(Default)]
pub struct Decoder {
    framing: Framing,
    /// The bytes since the last frame.
    pending: Vec<u8>,
}

#[derive(Default)]
enum Framing {
    #[default]
    Unknown,
    Json,
    Events(Events),
}

impl Decoder {
    pub fn push(&mut self, bytes: &[u8]) -> Result<Vec<Frame>, Failure> {
        self.pending.extend_from_slice(bytes);
        if self.pending.len() > MAX_FRAME_BYTES {
            return Err(Failure::too_large());
        }
        Ok(match &mut self.framing {
            Framing::Unknown => return self.begin(),
            Framing::Json if bytes.contains(&b'\n') => take_values(&mut self.pending),
            Framing::Json => Vec::new(),
            Framing::Events(events) => {
                let frames = events.push(bytes);
                if !frames.is_empty() {
                    self.pending.drain(..memmem::rfind(&self.pending, b"data:").unwrap_or(0));
                }
                frames
            }
        })
    }

    /// The frames that only the end of the body completes.
    pub fn finish(&mut self) -> Result<Vec<Frame>, Failure> {
        match &mut self.framing {
            Framing::Unknown => Ok(Vec::new()),
            Framing::Json => Ok(take_values(&mut self.pending)),
            Framing::Events(events) => {
                let mut frames = events.push(b"\n\n");
                if !events.any {
                    let text = String::from_utf8_lossy(&self.pending);
                    // Comments are how a server keeps the line open before its first event.
                    if !text.starts_with([':', 'e']) {
                        return Err(Failure::not_an_api(&text));
                    }
                }
                // Gemini reports a late error as bare JSON after the last event.
                if let Some(start) = memmem::find(&self.pending, b"\n{") {
                    frames.extend(take_values(&mut self.pending.split_off(start)));
                }
                Ok(frames)
            }
        }
    }

    fn begin(&mut self) -> Result<Vec<Frame>, Failure> {
        if BYTE_ORDER_MARK.starts_with(&self.pending) {
            return Ok(Vec::new());
        }
        let body = self.pending.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&self.pending);
        let body = body.trim_ascii_start().to_vec();
        self.pending.clear();
        self.framing = match body.first() {
            None => return Ok(Vec::new()),
            Some(b'{' | b'[') => Framing::Json,
            Some(_) => Framing::Events(Events::new()),
        };
        self.push(&body)
    }
}

/// Removes the complete JSON values at the front.
fn take_values(bytes: &mut Vec<u8>) -> Vec<Frame> {
    let mut frames = Vec::new();
    let mut values = Deserializer::from_slice(bytes).into_iter();
    while let Some(value) = values.next() {
        match value {
            Ok(Value::Array(items)) => frames.extend(items.into_iter().map(Frame::Json)),
            Ok(value) => frames.push(Frame::Json(value)),
            Err(error) if error.is_eof() => break,
            Err(_) => {
                frames.push(Frame::Garbled(String::from_utf8_lossy(&bytes[values.byte_offset()..]).into()))
            }
        }
    }
    let used = values.byte_offset();
    bytes.drain(..used);
    frames
}

/// The event parser, which pulls from a stream, fed by hand.
struct Events {
    input: Sender<Vec<u8>>,
    /// Each event's data, or the parser's complaint.
    output: BoxStream<'static, Result<String, String>>,
    any: bool,
}

impl Events {
    fn new() -> Self {
        let (input, fed) = channel();
        let bytes = poll_fn(move |_| match fed.try_recv() {
            Ok(bytes) => Poll::Ready(Some(Ok::<Vec<u8>, Infallible>(bytes))),
            Err(_) => Poll::Pending,
        });
        let output =
            bytes.eventsource().map(|event| event.map(|event| event.data).map_err(|e| e.to_string()));
        let mut events = Self { input, output: output.boxed(), any: false };
        // The parser panics if its very first character is a byte order mark.
        events.push(b"\n");
        events
    }

    fn push(&mut self, bytes: &[u8]) -> Vec<Frame> {
        let mut frames = Vec::new();
        // `output` owns the receiver, so it is still there.
        let _ = self.input.send(bytes.to_vec());
        while let Some(Some(event)) = self.output.next().now_or_never() {
            self.any = true;
            match event.as_deref().map(str::trim) {
                Ok("") => {}
                Ok("[DONE]") => frames.push(Frame::Done),
                Ok(data) => frames.push(
                    serde_json::from_str(data).map_or_else(|_| Frame::Garbled(data.into()), Frame::Json),
                ),
                Err(complaint) => {
                    frames.push(Frame::Garbled(complaint.clone()));
                    break;
                }
            }
        }
        frames
    }
}
