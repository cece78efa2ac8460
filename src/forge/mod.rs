//! The forges that host pull requests, behind one blocking trait.

mod connect;
mod gitea;
mod github;
mod gitlab;
mod http;
mod job;
mod pull;
mod rest;

pub use connect::connect;
pub use job::{Job, Kind, TOKEN_VARIABLE};
pub use pull::{Comment, Forge, PostedStatus, Pull, Review, ReviewState, State, Status, User};
