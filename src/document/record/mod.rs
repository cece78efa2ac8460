//! Reading a decision record as its authors wrote it, whichever template they followed.

mod date;
mod fields;
mod inline;
pub mod links;
mod outline;
pub mod place;
mod read;
mod standing;
mod status;
mod summary;
#[cfg(test)]
mod tests;
mod title;

pub use read::Record;
pub use standing::Standing;
pub use status::{Status, StatusLine};
