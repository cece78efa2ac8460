//! Anthropic's Messages API.

use reqwest::Url;
use serde_json::{Value, json};

use super::draft::{Draft, Extra};
use super::protocol::Protocol;
use super::reply::{Reply, count, items};
use crate::providers::effort::Effort;
use crate::providers::family::claude_version;
use crate::providers::request::{Stop, Usage};

/// From this version on, Claude decides how long to think. Earlier ones take a number of tokens.
const FIRST_ADAPTIVE: (u32, u32) = (4, 6);
const SMALLEST_BUDGET: u64 = 1024;

pub struct Messages;

impl Protocol for Messages {
    fn url(&self, draft: &Draft) -> Url {
        let endpoint = draft.endpoint;
        endpoint.url(if endpoint.ends_with("v1") { &["messages"] } else { &["v1", "messages"] })
    }

    fn headers(&self) -> &'static [(&'static str, &'static str)] {
        &[("anthropic-version", "2026-10-21")]
    }

    fn body(&self, draft: &mut Draft) -> Value {
        let mut body = json!({"model": draft.model.name, "max_tokens": draft.limits.output, "stream": true});
        if let Some(system) = draft.system() {
            body["system"] = system.into();
        }
        ask_to_think(draft, &mut body);
        let mark = draft.offer(Extra::CacheMarks).then(|| ("cache_control", json!({"type": "ephemeral"})));
        body["messages"] = draft.chat_messages(mark).into();
        if let Some(schema) = draft.schema(false) {
            body["output_config"]["format"] = json!({"type": "json_schema", "schema": schema});
        }
        body
    }

    fn read(&self, event: &Value, reply: &mut Reply) {
        match event["type"].as_str().unwrap_or_default() {
            "message_start" => read_message(&event["message"], reply),
            "content_block_start" => read_block(&event["content_block"], reply),
            "content_block_delta" if event["delta"]["type"] == "text_delta" => {
                reply.append(&event["delta"]["text"])
            }
            "content_block_delta" => reply.note_output(&event["delta"]["thinking"]),
            "message_delta" => {
                read_counts(&event["usage"], reply);
                read_stop(&event["delta"], reply);
            }
            "message_stop" => reply.ended = true,
            "message" => read_message(event, reply),
            _ => {}
        }
    }
}

/// Up to 4.8, Claude thinks only when it is asked to.
fn ask_to_think(draft: &mut Draft, body: &mut Value) {
    let version = claude_version(&draft.model.name);
    let Some(effort) = draft.effort(version.is_some()) else { return };
    if version.is_none_or(|version| version >= FIRST_ADAPTIVE) {
        body["thinking"] = json!({"type": "adaptive"});
        if let Some(chosen) = draft.request.effort {
            body["output_config"]["effort"] = chosen.name().into();
        }
        return;
    }
    let wanted = match effort {
        Effort::Low => 2048,
        Effort::Medium => 8192,
        Effort::High => 16_384,
    };
    // Thinking counts against the cap, and must leave room for the reply.
    let budget = wanted.min(draft.limits.output / 2);
    if budget >= SMALLEST_BUDGET {
        body["thinking"] = json!({"type": "enabled", "budget_tokens": budget});
    }
}

fn read_message(message: &Value, reply: &mut Reply) {
    reply.begun = true;
    items(&message["content"]).iter().for_each(|block| read_block(block, reply));
    read_counts(&message["usage"], reply);
    read_stop(message, reply);
}

fn read_counts(counts: &Value, reply: &mut Reply) {
    read_usage(counts, &mut reply.reported);
    if count(&counts["output_tokens"]) > 0 {
        reply.uncounted = 0;
    }
}

/// Thinking comes in blocks of another type.
fn read_block(block: &Value, reply: &mut Reply) {
    if block["type"] == "text" {
        reply.append(&block["text"]);
    }
}

fn read_stop(holder: &Value, reply: &mut Reply) {
    let Some(reason) = holder["stop_reason"].as_str() else { return };
    let details = &holder["stop_details"];
    reply.stop = Some(match reason {
        "end_turn" | "stop_sequence" => Stop::Done,
        "refusal" => {
            let words = details["explanation"].as_str().or(details["category"].as_str());
            Stop::Refused(words.unwrap_or("the model declined to answer").into())
        }
        // The cap, the window, a pause or a schema that was not held: none leaves a whole reply.
        _ => Stop::CutOff,
    });
}

/// The counts are cumulative, and a later event may leave any out. Anthropic's `input_tokens`
/// excludes what the cache served or stored; ours includes it.
pub fn read_usage(reported: &Value, usage: &mut Usage) {
    let latest = |name: &str, known: u64| count(&reported[name]).max(known);
    let plain = latest("input_tokens", usage.input_tokens - usage.cached_tokens - usage.cache_write_tokens);
    usage.cached_tokens = latest("cache_read_input_tokens", usage.cached_tokens);
    usage.cache_write_tokens = latest("cache_creation_input_tokens", usage.cache_write_tokens);
    usage.output_tokens = latest("output_tokens", usage.output_tokens);
    usage.input_tokens = plain + usage.cached_tokens + usage.cache_write_tokens;
}
