//! How much each discussion and record has to do with some files.

mod identifiers;
mod mentions;
mod rank;
mod targets;
mod words;

pub use identifiers::{is_defined_at, is_whole_word};
pub use mentions::each_identifier;
pub use rank::{MOST_SOURCES, Question, Ranked};
pub use targets::Cover;
pub use words::Words;
