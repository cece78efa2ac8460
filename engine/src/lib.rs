//! The embedded engine of git-discuss: runs a small language model in this process, on the CPU.
#![cfg(feature = "local")]

mod batch;
mod chat;
mod cursor;
mod engine;
mod error;
mod hub;
mod load;
mod network;
mod passages;
mod reply;
mod request;
mod shared_cache;
mod source;

/// For tests, which write tiny models with it.
#[doc(hidden)]
pub use candle_core;
pub use chat::Chat;
pub use engine::{Engine, TEST_MODEL, input_limit};
pub use error::{Error, Result};
pub use hub::{Download, Hub};
pub use load::Model;
pub use network::{Network, Sequence, Span};
pub use request::{Block, Completion, Listener, Quotes, Request, Role, Signal, Stop, Usage};
