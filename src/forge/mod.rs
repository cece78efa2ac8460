//! The forges that host pull requests, behind one blocking trait.

mod connect;
mod gitea;
mod github;
mod gitlab;
mod gitlab_notes;
mod http;
mod job;
mod pull;
mod rest;
mod talk;

pub use connect::{connect, protection};
pub use job::{Job, Kind, TOKEN_VARIABLE};
pub use pull::{Forge, PostedStatus, Protection, Pull, State, Status};
pub use talk::{Comment, Conversation, Inline, NewReview, Place, Review, ReviewState, Talk, User};
