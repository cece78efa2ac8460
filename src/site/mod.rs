//! The static decision log: an index with search, and a page for each discussion.

mod chart;
mod export;
mod folder;
mod images;
mod index;
mod links;
mod markdown;
mod page;
mod privacy;
mod theme;

pub use export::export;
