//! What every provider is asked, and what it answers, whatever its wire protocol.

use std::fmt::{self, Display};
use std::ops::AddAssign;
use std::sync::Arc;
use std::time::Duration;

use indicatif::DecimalBytes;
use serde::{Deserialize, Serialize};

use super::effort::Effort;
use super::model::ModelId;
use super::tokens::estimate_tokens;
use crate::document::Spend;

/// The most text that one reply may hold.
pub const MAX_REPLY_BYTES: usize = 1 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    User,
    Assistant,
}

/// One piece of a prompt. Neighbours with the same role form one message.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Block {
    pub role: Role,
    pub text: Arc<str>,
    /// The words in it that a concern may quote. The embedded engine holds its quotes to them.
    pub quotable: Option<Arc<str>>,
    tokens: u64,
}

impl Block {
    pub fn new(role: Role, text: Arc<str>) -> Self {
        Self { role, tokens: estimate_tokens(&text), text, quotable: None }
    }

    pub fn user(text: impl Into<Arc<str>>) -> Self {
        Self::new(Role::User, text.into())
    }

    pub fn assistant(text: impl Into<Arc<str>>) -> Self {
        Self::new(Role::Assistant, text.into())
    }

    pub fn with_quotable(self, words: impl Into<Arc<str>>) -> Self {
        Self { quotable: Some(words.into()), ..self }
    }

    pub fn tokens(&self) -> u64 {
        self.tokens
    }
}

#[derive(Debug, Clone)]
pub struct Request {
    pub system: Arc<str>,
    /// The first and the last block are the user's, and none is empty.
    pub blocks: Vec<Block>,
    /// Lengths of prefixes of `blocks` that other calls repeat, ascending, four at most. The last
    /// is what all participants of this turn share.
    pub cache_marks: Vec<usize>,
    /// An object whose properties are all required, in the order that they should be written.
    pub schema: Arc<serde_json::Value>,
    /// What the user chose. With `None`, a model that can reason does, as hard as its vendor advises.
    pub effort: Option<Effort>,
}

impl Request {
    pub fn tokens(&self) -> u64 {
        self.tokens_up_to(self.blocks.len())
    }

    /// Of the system prompt and this many blocks.
    pub(super) fn tokens_up_to(&self, blocks: usize) -> u64 {
        let blocks = self.blocks.iter().take(blocks);
        estimate_tokens(&self.system) + blocks.map(Block::tokens).sum::<u64>()
    }
}

/// Why the model stopped.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Stop {
    Done,
    CutOff,
    /// The JSON is whole, but the embedded engine ended a part of it that went on too long.
    Shortened,
    /// With the vendor's reason.
    Refused(String),
}

#[derive(Debug, Clone)]
pub struct Completion {
    pub text: String,
    pub stop: Stop,
    pub usage: Usage,
    /// The model that answered, which may be a fallback.
    pub model: ModelId,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Usage {
    /// All input, cached or not.
    pub input_tokens: u64,
    pub cached_tokens: u64,
    pub cache_write_tokens: u64,
    pub output_tokens: u64,
    /// Dollars, for the calls whose price is known.
    pub cost: Option<f64>,
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.input_tokens += other.input_tokens;
        self.cached_tokens += other.cached_tokens;
        self.cache_write_tokens += other.cache_write_tokens;
        self.output_tokens += other.output_tokens;
        self.cost = self.cost.into_iter().chain(other.cost).reduce(|a, b| a + b);
    }
}

impl From<Usage> for Spend {
    fn from(Usage { input_tokens, cached_tokens, output_tokens, cost, .. }: Usage) -> Self {
        Self { input_tokens, cached_tokens, output_tokens, cost }
    }
}

/// What a call reports while it runs.
#[derive(Debug, Clone, PartialEq)]
pub enum Signal {
    /// More of the reply's raw text.
    Text(String),
    /// The text so far is void; the call starts again after `wait`.
    Retrying {
        wait: Duration,
        reason: String,
    },
    Downloading {
        file: String,
        done: u64,
        total: u64,
    },
    /// A slow step other than writing, such as "loading the model".
    Working(String),
}

/// What the call is doing, in a few words.
impl Display for Signal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(_) => f.write_str("writing"),
            Self::Retrying { wait, reason } if wait.is_zero() => f.write_str(reason),
            Self::Retrying { wait, reason } => write!(f, "again in {} s: {reason}", wait.as_secs().max(1)),
            Self::Downloading { file, done, total } => {
                write!(f, "downloading {file}: {}% of {}", done * 100 / total.max(&1), DecimalBytes(*total))
            }
            Self::Working(step) => f.write_str(step),
        }
    }
}

pub type Listener = Arc<dyn Fn(Signal) + Send + Sync>;
