//! A persona's requests to see more of the repository, answered under the rules of context.

mod answer;
mod request;
mod search;

pub use answer::answer;
