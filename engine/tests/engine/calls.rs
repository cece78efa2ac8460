//! Requests, and calls that record their signals.

use std::path::Path;
use std::sync::{Arc, Mutex};

use git_discuss_engine::{Block, Completion, Engine, Listener, Request, Result, Role, Signal, Stop};
use serde_json::{Value, json};

const VOTES: [&str; 4] = ["READY", "CHANGES", "REJECT", "NONE"];

/// The name of the model at `path`.
pub fn at(path: &Path) -> String {
    path.to_str().unwrap().to_owned()
}

pub fn user(text: &str) -> Block {
    Block { role: Role::User, text: text.into() }
}

/// Asks for a comment and a vote.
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
        blocks: blocks.iter().copied().map(user).collect(),
        schema: Arc::new(schema),
        quotes: Vec::new(),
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

/// Also checks what holds for every call: the streamed text is the reply.
pub async fn call(engine: &Engine, model: &str, request: &Request) -> Result<Completion> {
    let (listener, signals) = recorder();
    let completion = engine.complete(model, request, listener).await?;
    let signals = signals.lock().unwrap();
    let pieces = signals.iter().map(|signal| if let Signal::Text(text) = signal { text } else { "" });
    assert_eq!(pieces.collect::<String>(), completion.text);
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
