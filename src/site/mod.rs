//! The pages of a decision log, which `export` writes to a folder and `web` serves.

mod chart;
mod code;
pub mod diagram;
mod export;
mod folder;
mod host;
pub mod images;
pub mod index;
mod links;
mod markdown;
mod marks;
mod notes;
mod outcome;
pub mod page;
mod privacy;
mod raw_html;
mod revisions;
pub mod theme;
mod thread;
mod wording;

pub use export::export;
pub use host::{Host, Site};
pub use links::{Part, encoded, page_of};
