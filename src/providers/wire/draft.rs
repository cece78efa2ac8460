//! A request on its way to JSON: the parts that all protocols write alike.

use std::sync::Arc;

use serde_json::{Value, json};

use crate::providers::effort::Effort;
use crate::providers::model::ModelId;
use crate::providers::request::{Request, Role};
use crate::providers::schema;
use crate::providers::vendor::Endpoint;

/// In tokens.
#[derive(Debug, Clone, Copy)]
pub struct Limits {
    pub window: u64,
    pub output: u64,
}

impl Limits {
    /// The part of the window that a prompt may not take.
    pub fn reply_room(self) -> u64 {
        self.output.min(self.window / 4)
    }
}

/// A part of a request that some servers turn down, and that a call can do without.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Extra {
    /// How hard to reason, or to reason at all.
    Effort,
    /// Lengths and counts inside the schema.
    SchemaBounds,
    Schema,
    CacheMarks,
    StreamUsage,
    /// `max_tokens` in place of `max_completion_tokens`.
    OldCapName,
    OutputCap,
}

impl Extra {
    /// Words, in lower case, by which an error points at it.
    pub fn signs(self) -> &'static [&'static str] {
        match self {
            // The last is OpenRouter's, which does not say what it lacks.
            Self::Effort => &["effort", "think", "requested parameters"],
            Self::SchemaBounds | Self::Schema => &[
                "schema",
                "response_format",
                "response format",
                "output_config",
                "structured output",
                "invalid format",
                "json mode",
                "grammar",
                "guided",
                "requested parameters",
            ],
            Self::CacheMarks => &["prompt_cache", "cache_control", "session_id"],
            Self::StreamUsage => &["stream_options", "include_usage"],
            Self::OldCapName => &["max_completion_tokens"],
            Self::OutputCap => &["max_tokens", "max_completion_tokens", "in the completion", "in the output"],
        }
    }
}

/// One attempt's request, while a protocol writes it.
pub struct Draft<'a> {
    pub(super) model: &'a ModelId,
    pub(super) request: &'a Request,
    pub(super) endpoint: &'a Endpoint,
    pub(super) limits: Limits,
    refused: Vec<Extra>,
    /// In the order in which they are given up.
    pub sent: Vec<Extra>,
}

/// Neighbouring blocks of one role.
pub(super) struct Message {
    pub(super) role: Role,
    pub(super) parts: Vec<Part>,
}

pub(super) struct Part {
    text: Arc<str>,
    ends_cached_prefix: bool,
}

impl<'a> Draft<'a> {
    pub fn new(
        model: &'a ModelId,
        request: &'a Request,
        endpoint: &'a Endpoint,
        limits: Limits,
        refused: Vec<Extra>,
    ) -> Self {
        Self { model, request, endpoint, limits, refused, sent: Vec::new() }
    }

    /// Whether to send `extra`; if so, notes that it was sent.
    pub(super) fn offer(&mut self, extra: Extra) -> bool {
        let is_welcome = !self.refused.contains(&extra);
        if is_welcome {
            self.sent.push(extra);
        }
        is_welcome
    }

    /// The effort to ask for. Unless the user chose one, it is sent only to a model that needs telling.
    pub(super) fn effort(&mut self, needs_telling: bool) -> Option<Effort> {
        let effort = self.request.effort.or(needs_telling.then(Effort::default))?;
        self.offer(Extra::Effort).then_some(effort)
    }

    /// Servers that compile the schema to a grammar can enforce its bounds; hosted vendors refuse them.
    pub(super) fn schema(&mut self, with_bounds: bool) -> Option<Value> {
        let portable = schema::portable(&self.request.schema);
        let bounded = with_bounds.then(|| schema::for_grammar(&self.request.schema));
        let schema = bounded
            .filter(|bounded| *bounded != portable && self.offer(Extra::SchemaBounds))
            .unwrap_or(portable);
        self.offer(Extra::Schema).then_some(schema)
    }

    pub(super) fn messages(&self) -> Vec<Message> {
        let mut messages: Vec<Message> = Vec::new();
        let mut add = |role, part| match messages.last_mut() {
            Some(last) if last.role == role => last.parts.push(part),
            _ => messages.push(Message { role, parts: vec![part] }),
        };
        for (index, block) in self.request.blocks.iter().enumerate() {
            let ends_cached_prefix = self.request.cache_marks.contains(&(index + 1));
            add(block.role, Part { text: block.text.clone(), ends_cached_prefix });
        }
        if self.refused.contains(&Extra::Schema) {
            let text = schema::as_instruction(&self.request.schema).into();
            add(Role::User, Part { text, ends_cached_prefix: false });
        }
        messages
    }

    /// The conversation in OpenAI's and Anthropic's common shape. With a `mark`, each block is a
    /// part, and those that end a shared prefix get that field; without, a message is one string.
    pub(super) fn chat_messages(&self, mark: Option<(&str, Value)>) -> Vec<Value> {
        let content = |parts: &[Part]| -> Value {
            let Some((field, value)) = &mark else {
                return parts.iter().map(|part| &*part.text).collect::<Vec<_>>().join("\n\n").into();
            };
            let marked = parts.iter().map(|part| {
                let mut json = json!({"type": "text", "text": part.padded()});
                if part.ends_cached_prefix {
                    json[field] = value.clone();
                }
                json
            });
            marked.collect()
        };
        let message = |message: &Message| {
            let mut json = json!({"role": if message.role == Role::User { "user" } else { "assistant" }});
            json["content"] = content(&message.parts);
            json
        };
        self.messages().iter().map(message).collect()
    }

    /// [`Self::chat_messages`], after the system prompt.
    pub(super) fn all_chat_messages(&self, mark: Option<(&str, Value)>) -> Value {
        let system = self.system().map(|text| json!({"role": "system", "content": text}));
        system.into_iter().chain(self.chat_messages(mark)).collect()
    }

    pub(super) fn system(&self) -> Option<&str> {
        Some(&*self.request.system).filter(|text| !text.is_empty())
    }
}

impl Part {
    /// Vendors join parts with nothing between them. Each gets the same ending wherever it stands,
    /// or the prefix would change when a block follows it.
    pub(super) fn padded(&self) -> String {
        format!("{}\n\n", self.text.trim_end_matches('\n'))
    }
}
