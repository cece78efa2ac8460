//! OpenAI's chat completions, which Azure, OpenRouter and most inference servers also speak.

use std::hash::{DefaultHasher, Hash, Hasher};

use reqwest::Url;
use serde_json::{Value, json};

use super::draft::{Draft, Extra};
use super::protocol::Protocol;
use super::reply::{Reply, count, items};
use crate::providers::family::{claude_version, gpt_version};
use crate::providers::model::Provider;
use crate::providers::request::{Stop, Usage};

/// From this GPT version on, cache writes cost extra, and a request says where they end.
const FIRST_WITH_BREAKPOINTS: (u32, u32) = (5, 6);
const FIRST_TO_REASON: (u32, u32) = (5, 0);

pub struct ChatCompletions;

impl Protocol for ChatCompletions {
    fn url(&self, draft: &Draft) -> Url {
        let endpoint = draft.endpoint;
        let root: &[&str] = match draft.model.provider {
            Provider::Azure if endpoint.ends_with("openai") => &["v1"],
            Provider::Azure if !endpoint.ends_with("v1") => &["openai", "v1"],
            _ => &[],
        };
        endpoint.url(&[root, &["chat", "completions"]].concat())
    }

    fn body(&self, draft: &mut Draft) -> Value {
        let is_router = draft.model.provider == Provider::OpenRouter;
        let name = draft.model.name.as_str();
        let version = gpt_version(name.strip_prefix("openai/").filter(|_| is_router).unwrap_or(name));
        // A GPT model at another address is OpenAI's behind a gateway.
        let is_openai = !is_router && (!draft.endpoint.is_custom || version.is_some());
        let mut body = json!({"model": draft.model.name, "stream": true});

        // Several of these do not reason unless they are told to. An Azure deployment may be one.
        let can_reason = match version {
            Some(version) => version >= FIRST_TO_REASON && !name.contains("-chat"),
            None => draft.model.provider == Provider::Azure || is_router && claude_version(name).is_some(),
        };
        if let Some(effort) = draft.effort(can_reason) {
            body["reasoning_effort"] = effort.name().into();
        }

        let mut mark = None;
        if is_router && draft.offer(Extra::CacheMarks) {
            // Each upstream has a cache of its own, and a session stays with one.
            body["session_id"] = cache_key(draft).into();
            if version >= Some(FIRST_WITH_BREAKPOINTS) {
                body["prompt_cache_options"] = json!({"mode": "explicit"});
            }
            mark = Some(("cache_control", json!({"type": "ephemeral"})));
        } else if is_openai && draft.offer(Extra::CacheMarks) {
            body["prompt_cache_key"] = cache_key(draft).into();
            // An Azure deployment's name may not tell its model; an older one refuses the marks.
            if version.map_or(draft.model.provider == Provider::Azure, |v| v >= FIRST_WITH_BREAKPOINTS) {
                body["prompt_cache_options"] = json!({"mode": "explicit"});
                mark = Some(("prompt_cache_breakpoint", json!({"mode": "explicit"})));
            }
        }
        body["messages"] = draft.all_chat_messages(mark);

        if let Some(schema) = draft.schema(!is_openai && !is_router) {
            let format = json!({"name": "reply", "strict": true, "schema": schema});
            body["response_format"] = json!({"type": "json_schema", "json_schema": format});
            if is_router {
                body["provider"] = json!({"require_parameters": true});
            }
        }
        if draft.offer(Extra::StreamUsage) {
            body["stream_options"] = json!({"include_usage": true});
        }
        // Reasoning models refuse the old name, and many other servers ignore the new one.
        let cap =
            if !is_openai && draft.offer(Extra::OldCapName) { "max_tokens" } else { "max_completion_tokens" };
        if draft.offer(Extra::OutputCap) {
            body[cap] = draft.limits.output.into();
        }
        body
    }

    fn read(&self, event: &Value, reply: &mut Reply) {
        if let Some(choice) = items(&event["choices"]).first() {
            read_choice(choice, reply);
        }
        let usage = &event["usage"];
        if usage.is_object() {
            let input_tokens = count(&usage["prompt_tokens"]);
            // Gemini counts its thinking only in the total.
            let beyond_input = count(&usage["total_tokens"]).saturating_sub(input_tokens);
            reply.report(Usage {
                input_tokens,
                cached_tokens: count(&usage["prompt_tokens_details"]["cached_tokens"]),
                cache_write_tokens: count(&usage["prompt_tokens_details"]["cache_write_tokens"]),
                output_tokens: count(&usage["completion_tokens"]).max(beyond_input),
                cost: billed(usage),
            });
        }
    }
}

fn read_choice(choice: &Value, reply: &mut Reply) {
    reply.begun = true;
    let message = choice.get("delta").unwrap_or(&choice["message"]);
    reply.append(&message["content"]);
    // Mistral's reasoning models send a list of parts.
    for part in items(&message["content"]) {
        if part["type"] == "text" {
            reply.append(&part["text"]);
        }
        items(&part["thinking"]).iter().for_each(|thought| reply.note_output(&thought["text"]));
    }
    // Some servers send the same reasoning under both names.
    reply.note_output(
        message.get("reasoning_content").filter(|text| text.is_string()).unwrap_or(&message["reasoning"]),
    );
    reply.note_output(&message["refusal"]);
    if let Some(words) = message["refusal"].as_str().filter(|words| !words.is_empty()) {
        match &mut reply.stop {
            Some(Stop::Refused(reason)) => reason.push_str(words),
            stop => *stop = Some(Stop::Refused(words.into())),
        }
    }
    let stop = match choice["finish_reason"].as_str() {
        None | Some("") => {
            reply.ended |= choice.get("delta").is_none() && message.is_object();
            return;
        }
        Some("length" | "model_length") => Stop::CutOff,
        Some("content_filter") => Stop::Refused("the vendor's content filter stopped the reply".into()),
        Some(reason @ ("error" | "abort" | "insufficient_system_resource")) => {
            let words = choice["error"]["message"].as_str().unwrap_or(reason);
            reply.failure = Some(format!("the model stopped early: {words}"));
            return;
        }
        Some(_) => Stop::Done,
    };
    // Azure's filter can object after the model has finished.
    if matches!(reply.stop, None | Some(Stop::Done)) {
        reply.stop = Some(stop);
    }
}

/// OpenRouter's own figure. With the user's key for the upstream vendor, that vendor bills the rest.
fn billed(usage: &Value) -> Option<f64> {
    let upstream =
        usage["cost_details"]["upstream_inference_cost"].as_f64().filter(|_| usage["is_byok"] == true);
    Some(usage["cost"].as_f64()? + upstream.unwrap_or(0.0)).filter(|cost| *cost >= 0.0)
}

/// Routes all calls about one proposal to the same cache, in this turn and in later ones.
fn cache_key(draft: &Draft) -> String {
    let mut hasher = DefaultHasher::new();
    (&draft.request.system, draft.request.blocks.first()).hash(&mut hasher);
    format!("git-discuss-{:016x}", hasher.finish())
}
