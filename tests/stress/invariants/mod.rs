//! What must hold for any input. Each function here is a target of `.fuzz/`, and panics where it does not.

mod documents;
mod texts;

pub use documents::{body, file, merge};
pub use texts::{catalog, prose, reply};
