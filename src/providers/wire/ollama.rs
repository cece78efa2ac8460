//! Ollama's native chat API. Its OpenAI-style one cannot be kept from cutting a long prompt unseen.

use reqwest::Url;
use serde_json::{Value, json};

use super::draft::Draft;
use super::protocol::Protocol;
use super::reply::{Reply, count};
use crate::providers::request::{Stop, Usage};

pub struct NativeChat;

impl Protocol for NativeChat {
    fn url(&self, draft: &Draft) -> Url {
        draft.endpoint.url(&["api", "chat"])
    }

    fn body(&self, draft: &mut Draft) -> Value {
        let needed = draft.request.tokens() + draft.limits.reply_room();
        // In coarse steps, because each new size makes Ollama load the model again.
        let window = needed.next_power_of_two().min(draft.limits.window);
        let mut body = json!({
            "model": draft.model.name,
            "stream": true,
            "truncate": false,
            "shift": false,
            "options": {"num_ctx": window, "num_predict": draft.limits.output.min(window)},
        });
        // Ollama lets every model think that can.
        if let Some(effort) = draft.effort(false) {
            body["think"] = effort.name().into();
        }
        body["messages"] = draft.all_chat_messages(None);
        if let Some(schema) = draft.schema(true) {
            body["format"] = schema;
        }
        body
    }

    fn read(&self, event: &Value, reply: &mut Reply) {
        reply.begun = true;
        reply.note_output(&event["message"]["thinking"]);
        reply.append(&event["message"]["content"]);
        if event["done"] == true {
            reply.ended = true;
            reply.stop = Some(if event["done_reason"] == "length" { Stop::CutOff } else { Stop::Done });
            reply.report(Usage {
                input_tokens: count(&event["prompt_eval_count"]),
                cached_tokens: count(&event["prompt_eval_cached_count"]),
                output_tokens: count(&event["eval_count"]),
                ..Usage::default()
            });
        }
    }
}
