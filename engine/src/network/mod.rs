//! The neural network: its dimensions, weights, cache and arithmetic.

mod attention;
mod bytes;
mod cache;
pub(super) mod config;
mod decoder;
mod kernel;
mod mapped;
mod matrix;
pub(super) mod weights;

pub use cache::{Sequence, Span};
pub use decoder::Network;
