//! Calling models: one file per wire protocol, behind [`Models`].

#[cfg(feature = "local")]
pub mod local;
pub mod model;
pub mod request;

pub use model::{ModelId, Provider};
pub use request::{Block, Completion, Listener, Request, Role, Signal, Stop, Usage};
