//! A reply on its way from JSON: what the events have said so far.

use serde_json::Value;

use crate::providers::request::{Request, Stop, Usage};
use crate::providers::tokens::{count_words, estimate_tokens};

/// No window cuts a prompt to fewer tokens. A smaller count is a placeholder, or leaves out a cached start.
const SHORTEST_CUT: u64 = 1024;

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

    /// The tokens that the server says it read, if they are too few for all the words that it was sent.
    pub fn cut_input(&self, request: &Request) -> Option<u64> {
        let Usage { input_tokens, cached_tokens, .. } = self.reported;
        let read = if cached_tokens > input_tokens { input_tokens + cached_tokens } else { input_tokens };
        let texts = request.blocks.iter().map(|block| &block.text).chain([&request.system]);
        let words = || texts.map(|text| count_words(text)).sum::<u64>();
        (read >= SHORTEST_CUT && read < request.tokens() && 3 * read < 2 * words()).then_some(read)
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
