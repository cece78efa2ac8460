//! Calling models: one file per wire protocol, behind [`Models`].

mod agents;
mod destination;
mod effort;
mod environment;
mod family;
mod gate;
mod http;
mod installed;
#[cfg(feature = "local")]
pub mod local;
pub mod model;
mod models;
mod prices;
pub mod process;
pub mod request;
mod schema;
mod tokens;
mod vendor;
mod vendor_table;
mod wire;

pub use effort::Effort;
pub use environment::{Environment, mask_keys};
pub use installed::{installed, ollama_models};
pub use model::{ModelId, Provider};
pub use models::{Models, Settings};
pub use prices::Prices;
pub use request::{Block, Completion, Listener, MAX_REPLY_BYTES, Request, Role, Signal, Stop, Usage};
pub use tokens::{cut, estimate_tokens, tokens_for};
pub use vendor::with_default_name;
