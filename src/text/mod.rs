//! Plain-text tools that every layer shares.

pub mod changes;
mod hash;
pub mod hunks;
pub mod lines;
pub mod markdown;
pub mod passage;
pub mod path;
pub mod safe;
pub mod secrets;
mod words;
pub mod yaml;

pub use hash::{digest, hex, is_short_id, short_id};
pub use lines::{Fences, Line, lines};
pub use safe::{clean, one_line};
pub use words::{closest, columns, dollars, plural, slug, strip_prefix_any_case, tokens};
