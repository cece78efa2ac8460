//! A reply on its way from JSON: what the events have said so far.

use serde_json::Value;

use crate::providers::request::{Request, Stop, Usage};
use crate::providers::tokens::estimate_tokens;

#[derive(Default)]
pub struct Reply {
    pub text: String,
    pub stop: Option<Stop>,
    /// The model has read the prompt, so its prefix is in the cache.
    pub begun: bool,
    /// The protocol's end marker has come.
    pub ended: bool,
    /// The model stopped for a reason on the vendor's side, which another attempt may not meet.
    pub failure: Option<String>,
    /// How many pieces of text or reasoning have come. A keep-alive is neither.
    pub pieces: usize,
    pub(super) reported: Usage,
    /// The estimated tokens of what came after the vendor's last count.
    pub(super) uncounted: u64,
}

impl Reply {
    pub(super) fn append(&mut self, text: &Value) {
        self.text.push_str(text.as_str().unwrap_or_default());
        self.note_output(text);
    }

    /// Reasoning is no part of the text, but is billed and shows that the model is at work.
    pub(super) fn note_output(&mut self, text: &Value) {
        if let Some(text) = text.as_str().filter(|text| !text.is_empty()) {
            self.pieces += 1;
            self.uncounted += estimate_tokens(text);
        }
    }

    /// Takes the vendor's counts, which cover all that has been appended.
    pub(super) fn report(&mut self, usage: Usage) {
        self.reported = usage;
        if usage.output_tokens > 0 {
            self.uncounted = 0;
        }
    }

    /// The vendor's counts, and an estimate of what they leave out.
    pub fn usage(&self, request: &Request) -> Usage {
        let mut usage = self.reported;
        if self.begun && usage.input_tokens == 0 {
            usage.input_tokens = request.tokens();
        }
        usage.output_tokens += self.uncounted;
        usage
    }
}

/// A token count, 0 if absent, and small enough that sums cannot overflow.
pub fn count(value: &Value) -> u64 {
    value.as_u64().unwrap_or(0).min(u32::MAX.into())
}

/// The items of a list that may be absent.
pub(super) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
