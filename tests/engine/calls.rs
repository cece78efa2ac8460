//! Requests, and calls that record their signals.

use std::path::Path;
use std::sync::{Arc, Mutex};

use git_discuss::error::Result;
use git_discuss::providers::local::Engine;
use git_discuss::providers::{Block, Completion, Listener, ModelId, Provider, Request, Signal, Stop};
use serde_json::{Value, json};

const VOTES: [&str; 4] = ["READY", "CHANGES", "REJECT", "NONE"];

pub fn named(name: &str) -> ModelId {
    ModelId { provider: Provider::Local, name: name.to_owned() }
}

pub fn at(path: &Path) -> ModelId {
    named(path.to_str().unwrap())
}

/// Asks for a comment and a vote. All blocks but the last are shared.
pub fn review(blocks: &[&str]) -> Request {
    let list = json!({"type": "array", "items": {"type": "string"}});
    let schema = json!({
        "type": "object",
        "properties": {
            "comment": {"type": "string"},
            "concerns": list,
            "resolved": list,
            "vote": {"type": "string", "enum": VOTES},
        },
        "required": ["comment", "concerns", "resolved", "vote"],
        "additionalProperties": false,
    });
    Request {
        system: "Review the proposal.".into(),
        blocks: blocks.iter().map(|text| Block::user(*text)).collect(),
        cache_marks: vec![blocks.len() - 1],
        schema: Arc::new(schema),
    }
}

/// A request whose reply takes a few tokens.
pub fn vote(blocks: &[&str]) -> Request {
    let schema = json!({"type": "object", "properties": {"vote": {"enum": VOTES}}, "required": ["vote"]});
    Request { schema: Arc::new(schema), ..review(blocks) }
}

pub fn recorder() -> (Listener, Arc<Mutex<Vec<Signal>>>) {
    let signals = Arc::new(Mutex::new(Vec::new()));
    let sink = signals.clone();
    (Arc::new(move |signal| sink.lock().unwrap().push(signal)), signals)
}

/// Also checks what holds for every call: the streamed text is the reply, which is free.
pub async fn call(engine: &Engine, model: &ModelId, request: &Request) -> Result<Completion> {
    let (listener, signals) = recorder();
    let completion = engine.complete(model, request, listener).await?;
    let signals = signals.lock().unwrap();
    let pieces = signals.iter().map(|signal| if let Signal::Text(text) = signal { text } else { "" });
    assert_eq!(pieces.collect::<String>(), completion.text);
    assert_eq!((completion.usage.cost, &completion.model), (Some(0.0), model));
    Ok(completion)
}

/// Checks a reply to [`review`].
pub fn parse_review(completion: &Completion) -> Value {
    assert_eq!(completion.stop, Stop::Done, "{}", completion.text);
    let reply: Value = serde_json::from_str(&completion.text).unwrap();
    assert!(reply.as_object().unwrap().keys().eq(["comment", "concerns", "resolved", "vote"]));
    assert!(VOTES.contains(&reply["vote"].as_str().unwrap()));
    reply
}
