//! What the engine is asked, what it reports while it works, and what it answers.

use std::sync::Arc;

#[derive(Debug, Clone)]
pub struct Request {
    pub system: Arc<str>,
    /// Neighbours with the same role form one message.
    pub blocks: Vec<Block>,
    /// The JSON Schema that the reply is held to.
    pub schema: Arc<serde_json::Value>,
    pub quotes: Vec<Quotes>,
}

/// Holds some of a reply's strings to a few whole words of a text, or to nothing.
#[derive(Debug, Clone)]
pub struct Quotes {
    /// The keys that lead to those strings. Arrays are passed through.
    pub keys: Vec<String>,
    pub source: Arc<str>,
}

#[derive(Debug, Clone)]
pub struct Block {
    pub role: Role,
    pub text: Arc<str>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    User,
    Assistant,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Signal {
    /// More of the reply.
    Text(String),
    /// `done` and `total` are bytes.
    Downloading { file: String, done: u64, total: u64 },
    /// A slow step other than writing.
    Working(String),
}

pub type Listener = Arc<dyn Fn(Signal) + Send + Sync>;

#[derive(Debug, Clone)]
pub struct Completion {
    pub text: String,
    pub stop: Stop,
    /// The text fits the schema, but the engine ended a part of it that went on too long.
    pub is_shortened: bool,
    pub usage: Usage,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    Done,
    /// The schema demands more than the context has room for.
    CutOff,
}

#[derive(Debug, Clone, Copy)]
pub struct Usage {
    pub input_tokens: u64,
    /// The part of the input that another call had evaluated.
    pub cached_tokens: u64,
    pub output_tokens: u64,
}
