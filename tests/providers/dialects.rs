//! One reply in each wire protocol, shaped after the types of the vendors' SDKs.

use serde_json::{Value, json};

use crate::mock::Answer;

/// Has characters of one to four bytes, and text that looks like framing.
pub const TEXT: &str = "{\"comment\": \"Größe 缓存 🦀\n\ndata: [DONE]\"}";
const FIRST: &str = "{\"comment\": \"Größe";
const SECOND: &str = " 缓存 🦀\n\ndata: [DONE]\"}";

/// Each reports 100 input and 20 output tokens.
pub struct Dialect {
    pub model: &'static str,
    /// Up to and including the first text.
    pub start: String,
    /// The rest of the text, and reasoning that is no part of it.
    pub middle: String,
    pub done: String,
    pub cut_off: String,
    /// Its reason mentions "policy".
    pub refused: Option<String>,
    /// Errors inside the stream; the first is worth a retry, the second says "No way".
    pub busy: String,
    pub fatal: String,
    /// The same reply, not streamed.
    pub whole: Value,
    pub cached_tokens: u64,
}

impl Dialect {
    pub fn ending(&self, end: &str) -> String {
        format!("{}{}{end}", self.start, self.middle)
    }

    pub fn success(&self) -> Answer {
        Answer::ok(self.ending(&self.done))
    }
}

pub fn all() -> [Dialect; 6] {
    [chat("openai:m"), chat("azure:m"), chat("openrouter:v/m"), anthropic(), gemini(), ollama()]
}

pub fn data(value: Value) -> String {
    format!("data: {value}\n\n")
}

pub fn chat(model: &'static str) -> Dialect {
    let delta = |delta: Value, finish: Value| {
        data(json!({"choices": [{"index": 0, "delta": delta, "finish_reason": finish}], "usage": null}))
    };
    let usage = json!({"prompt_tokens": 100, "completion_tokens": 20, "prompt_tokens_details": {"cached_tokens": 60}});
    let end = |reason: &str| {
        delta(json!({}), reason.into()) + &data(json!({"choices": [], "usage": usage})) + "data: [DONE]\n\n"
    };
    Dialect {
        model,
        start: ": OPENROUTER PROCESSING\n\n".to_owned()
            + &data(json!({"choices": [], "prompt_filter_results": []}))
            + &delta(json!({"role": "assistant", "content": FIRST, "refusal": null}), Value::Null),
        middle: delta(json!({"content": null, "reasoning_content": "Hmm."}), Value::Null)
            + &delta(json!({"content": SECOND}), Value::Null),
        done: end("stop"),
        cut_off: end("length"),
        refused: Some(
            delta(json!({"refusal": "Against pol"}), Value::Null)
                + &delta(json!({"refusal": "icy."}), Value::Null)
                + &end("stop"),
        ),
        busy: data(json!({"error": {"type": "server_error", "message": "Oops"}})),
        fatal: data(json!({"error": {"code": 400, "message": "No way"}})) + "data: [DONE]\n\n",
        whole: json!({"choices": [{"message": {"content": TEXT}, "finish_reason": "stop"}], "usage": usage}),
        cached_tokens: 60,
    }
}

pub fn anthropic() -> Dialect {
    let event = |value: Value| format!("event: {}\n{}", value["type"].as_str().unwrap(), data(value.clone()));
    let delta = |delta: Value| event(json!({"type": "content_block_delta", "index": 0, "delta": delta}));
    let usage = |output: u64| json!({"input_tokens": 10, "cache_read_input_tokens": 60, "cache_creation_input_tokens": 30, "output_tokens": output});
    let end = |delta: Value| {
        event(
            json!({"type": "message_delta", "delta": delta, "usage": {"input_tokens": null, "output_tokens": 20}}),
        ) + &event(json!({"type": "message_stop"}))
    };
    let error = |kind: &str| event(json!({"type": "error", "error": {"type": kind, "message": "No way"}}));
    let content = json!([{"type": "thinking", "thinking": "Hmm."}, {"type": "text", "text": TEXT}]);
    Dialect {
        model: "anthropic:m",
        start: event(json!({"type": "message_start", "message": {"content": [], "usage": usage(1)}}))
            + &event(json!({"type": "content_block_start", "content_block": {"type": "text", "text": ""}}))
            + &delta(json!({"type": "text_delta", "text": FIRST})),
        middle: event(json!({"type": "ping"}))
            + &event(json!({"type": "not_invented_yet", "text": "?"}))
            + &delta(json!({"type": "thinking_delta", "thinking": "Hmm."}))
            + &delta(json!({"type": "text_delta", "text": SECOND})),
        done: end(json!({"stop_reason": "end_turn"})),
        cut_off: end(json!({"stop_reason": "max_tokens"})),
        refused: Some(end(
            json!({"stop_reason": "refusal", "stop_details": {"explanation": "Against policy."}}),
        )),
        busy: error("overloaded_error"),
        fatal: error("invalid_request_error"),
        whole: json!({"type": "message", "content": content, "stop_reason": "end_turn", "usage": usage(20)}),
        cached_tokens: 60,
    }
}

pub fn gemini() -> Dialect {
    let event = |value: Value| format!("data: {value}\r\n\r\n");
    let parts = |parts: Value| event(json!({"candidates": [{"content": {"role": "model", "parts": parts}}]}));
    let usage = json!({
        "promptTokenCount": 100, "cachedContentTokenCount": 60, "candidatesTokenCount": 15, "thoughtsTokenCount": 5,
    });
    let end = |candidate: Value| event(json!({"candidates": [candidate], "usageMetadata": usage}));
    let candidate = json!({"content": {"parts": [{"text": TEXT}]}, "finishReason": "STOP"});
    Dialect {
        model: "gemini:m",
        start: parts(json!([{"text": FIRST}])),
        middle: parts(json!([{"text": "Hmm.", "thought": true}, {"text": SECOND}])),
        done: end(json!({"finishReason": "STOP"})),
        cut_off: end(json!({"finishReason": "MAX_TOKENS"})),
        refused: Some(end(json!({"finishReason": "SAFETY", "finishMessage": "Against policy."}))),
        busy: event(json!({"error": {"code": 503, "message": "Oops", "status": "UNAVAILABLE"}})),
        // Outside any event, as the SDK expects it.
        fatal: format!("{:#}\n", json!({"error": {"code": 400, "message": "No way"}})),
        whole: json!([{"candidates": [candidate], "usageMetadata": usage}]),
        cached_tokens: 60,
    }
}

pub fn ollama() -> Dialect {
    let line = |message: Value| format!("{}\n", json!({"message": message, "done": false}));
    let last = |text: &str, reason: &str| json!({"message": {"content": text}, "done": true, "done_reason": reason, "prompt_eval_count": 100, "prompt_eval_cached_count": 60, "eval_count": 20});
    Dialect {
        model: "ollama:m:4b",
        start: line(json!({"role": "assistant", "content": FIRST})),
        middle: line(json!({"content": "", "thinking": "Hmm."})) + &line(json!({"content": SECOND})),
        done: format!("{}\n", last("", "stop")),
        cut_off: format!("{}\n", last("", "length")),
        refused: None,
        busy: "{\"error\": \"service unavailable\"}\n".into(),
        fatal: "{\"error\": \"No way\"}\n".into(),
        whole: last(TEXT, "stop"),
        cached_tokens: 60,
    }
}
