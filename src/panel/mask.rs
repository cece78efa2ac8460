//! Masking secrets, and the user's own keys, before any text is sent to a model.

use crate::providers::mask_keys;
use crate::text::secrets;

pub use crate::text::secrets::MASK;

/// Lines keep their numbers.
pub fn mask(text: &str) -> String {
    secrets::mask(&mask_keys(text))
}
