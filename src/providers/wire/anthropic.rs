//! Anthropic's Messages API.

use reqwest::Url;
use serde_json::{Value, json};

use super::draft::{Draft, Extra};
use super::protocol::Protocol;
use super::reply::{Reply, count, items};
use crate::providers::request::{Stop, Usage};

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
        let mark = draft.offer(Extra::CacheMarks).then(|| ("cache_control", json!({"type": "ephemeral"})));
        body["messages"] = draft.chat_messages(mark).into();
        if let Some(schema) = draft.schema(false) {
            body["output_config"] = json!({"format": {"type": "json_schema", "schema": schema}});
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
