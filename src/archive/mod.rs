//! Reading a repository's discussions: finding them, and answering questions about them.

pub mod check;
pub mod citations;
pub mod find;
pub mod history;
mod list;
mod scan;
pub mod scope;
mod search;
pub mod status;
pub mod why;

pub use list::{Filter, Listing};
pub use scan::{Archive, Broken, Found};
