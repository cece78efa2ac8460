//! The wire protocols. Each turns a request into JSON, and events into a reply, with no I/O.

mod anthropic;
mod chat;
mod draft;
mod gemini;
mod ollama;
mod protocol;
mod reply;

pub use self::anthropic::read_usage as read_anthropic_usage;
pub use self::draft::{Draft, Extra, Limits};
pub use self::protocol::Protocol;
pub use self::reply::{Reply, count};
use super::model::Provider;

pub fn protocol(provider: Provider) -> &'static dyn Protocol {
    match provider {
        Provider::Anthropic => &anthropic::Messages,
        Provider::Gemini => &gemini::GenerateContent,
        Provider::Ollama => &ollama::NativeChat,
        _ => &chat::ChatCompletions,
    }
}
