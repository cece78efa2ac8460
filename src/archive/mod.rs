//! Reading a repository's discussions: finding them, and answering questions about them.

pub mod check;
pub mod citations;
pub mod concern_detail;
pub mod concerns;
mod decision;
mod exceptions;
mod files;
pub mod find;
pub mod history;
pub mod in_force;
mod list;
mod log;
mod merged;
mod names;
pub mod proposal;
mod relevance;
mod scan;
pub mod scope;
mod search;
pub mod status;
pub mod why;

pub use decision::Decision;
pub use exceptions::{Exception, Exceptions};
pub use files::{Files, decision_called};
pub use list::{Filter, Listing};
pub use names::Names;
pub use relevance::{each_identifier, is_defined_at, is_whole_word};
pub use scan::{Archive, Broken, Found};
