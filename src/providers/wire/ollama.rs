//! Ollama's native chat API. Its OpenAI-style one cannot be kept from cutting a long prompt unseen.

use reqwest::Url;
use serde_json::{Value, json};

use super::{Draft, Protocol, Reply, count};
use crate::providers::request::Stop;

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
        body["messages"] = draft.all_chat_messages(None);
        if let Some(schema) = draft.schema(true) {
            body["format"] = schema;
        }
        body
    }

    fn read(&self, event: &Value, reply: &mut Reply) {
        reply.begun = true;
        reply.append(&event["message"]["content"]);
        if event["done"] == true {
            reply.ended = true;
            reply.stop = Some(if event["done_reason"] == "length" { Stop::CutOff } else { Stop::Done });
            reply.usage.input_tokens = count(&event["prompt_eval_count"]);
            reply.usage.output_tokens = count(&event["eval_count"]);
        }
    }
}
