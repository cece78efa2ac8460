//! git-discuss: design reviews by people and models, as one markdown file with a commit per step.

pub mod error;
pub mod forge;
pub mod providers;
