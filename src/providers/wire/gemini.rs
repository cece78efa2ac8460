//! Gemini's `streamGenerateContent`. It caches prefixes by itself, so there is nothing to mark.

use reqwest::Url;
use serde_json::{Value, json};

use super::draft::{Draft, Message};
use super::protocol::Protocol;
use super::reply::{Reply, count, items};
use crate::providers::request::{Role, Stop, Usage};

pub struct GenerateContent;

impl Protocol for GenerateContent {
    fn url(&self, draft: &Draft) -> Url {
        let name = draft.model.name.trim_start_matches("models/");
        let is_beta = name.ends_with("-latest") || name.contains("-preview") || name.contains("-exp");
        let method = format!("{name}:streamGenerateContent");
        let path = [if is_beta { "v1beta" } else { "v1" }, "models", &method];
        let has_version = draft.endpoint.ends_with("v1") || draft.endpoint.ends_with("v1beta");
        let mut url = draft.endpoint.url(&path[usize::from(has_version)..]);
        url.query_pairs_mut().append_pair("alt", "sse");
        url
    }

    fn body(&self, draft: &mut Draft) -> Value {
        let mut config = json!({"maxOutputTokens": draft.limits.output});
        // The Lite models hardly think unless they are told to.
        if let Some(effort) = draft.effort(draft.model.name.contains("-lite")) {
            config["thinkingConfig"] = json!({"thinkingLevel": effort.name().to_uppercase()});
        }
        if let Some(schema) = draft.schema(false) {
            config["responseMimeType"] = "application/json".into();
            config["responseJsonSchema"] = schema;
        }
        let mut body = json!({"generationConfig": config});
        if let Some(system) = draft.system() {
            body["systemInstruction"] = json!({"parts": [{"text": system}]});
        }
        body["contents"] = draft.messages().iter().map(content).collect();
        body
    }

    fn read(&self, event: &Value, reply: &mut Reply) {
        if let Some(reason) = event["promptFeedback"]["blockReason"].as_str() {
            reply.stop = Some(Stop::Refused(format!("the prompt was blocked: {reason}")));
        }
        if let Some(candidate) = items(&event["candidates"]).first() {
            read_candidate(candidate, reply);
        }
        let usage = &event["usageMetadata"];
        if usage["promptTokenCount"].is_number() {
            reply.report(Usage {
                input_tokens: count(&usage["promptTokenCount"]),
                cached_tokens: count(&usage["cachedContentTokenCount"]),
                output_tokens: count(&usage["candidatesTokenCount"]) + count(&usage["thoughtsTokenCount"]),
                ..Usage::default()
            });
        }
    }
}

fn read_candidate(candidate: &Value, reply: &mut Reply) {
    reply.begun = true;
    for part in items(&candidate["content"]["parts"]) {
        if part["thought"] == true {
            reply.note_output(&part["text"]);
        } else {
            reply.append(&part["text"]);
        }
    }
    reply.stop = Some(match candidate["finishReason"].as_str() {
        None | Some("" | "FINISH_REASON_UNSPECIFIED") => return,
        Some("STOP") => Stop::Done,
        Some("MAX_TOKENS" | "CONTINUATION" | "MALFORMED_RESPONSE") => Stop::CutOff,
        Some(reason) => Stop::Refused(match candidate["finishMessage"].as_str() {
            Some(words) => format!("{reason}: {words}"),
            None => reason.into(),
        }),
    });
}

fn content(message: &Message) -> Value {
    let parts: Value = message.parts.iter().map(|part| json!({"text": part.padded()})).collect();
    json!({"role": if message.role == Role::User { "user" } else { "model" }, "parts": parts})
}
