//! The site's pages, served on loopback to one browser, which can act on them.

mod form;
mod gate;
mod host;
mod jobs;
mod pages;
mod routes;
mod server;
mod voices;
mod wording;

pub use server::Server;
