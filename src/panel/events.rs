//! What calls report while they run.

use super::reply::comment_so_far;
use crate::providers::{Signal, mask_keys};

#[derive(Debug, Clone)]
pub enum CallEvent {
    /// Before any text is sent: who is called, and where the text goes.
    Calling(Vec<Callee>),
    Signal {
        participant: String,
        signal: Signal,
    },
    /// A call has ended, in a vote or a word such as "pass" or "failed".
    Answered {
        participant: String,
        result: String,
    },
}

#[derive(Debug, Clone)]
pub struct Callee {
    pub participant: String,
    /// The model and its endpoint, or the program's path.
    pub destination: String,
    pub is_model: bool,
}

/// A reply that is still arriving.
#[derive(Debug, Default)]
pub struct Arriving {
    raw: String,
}

impl Arriving {
    /// A reply is followed this far, so that showing it takes bounded time.
    const FOLLOWED: usize = 24_000;

    pub fn hear(&mut self, signal: &Signal) {
        match signal {
            Signal::Text(more) if self.raw.len() < Self::FOLLOWED => self.raw.push_str(more),
            Signal::Retrying { .. } => self.raw.clear(),
            _ => {}
        }
    }

    pub fn comment(&self) -> String {
        mask_keys(&comment_so_far(&self.raw))
    }
}
