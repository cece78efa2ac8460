//! Calling models: one file per wire protocol, behind [`Models`].

mod agents;
mod environment;
mod gate;
mod http;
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
mod wire;

pub use environment::{Environment, mask_keys};
pub use model::{ModelId, Provider};
pub use models::{Models, Settings};
pub use prices::Prices;
pub use request::{Block, Completion, Listener, Request, Role, Signal, Stop, Usage};
pub use tokens::{cut, estimate_tokens};
pub use vendor::{endpoint, vendor_from_environment, with_default_name};

/// The most text that one reply may hold.
pub const MAX_REPLY_BYTES: usize = 1 << 20;
