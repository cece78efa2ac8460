//! The terminal interface. One thread draws and takes keys; reading files and running commands
//! happen on others, which report to it in messages.

mod app;
mod complete;
mod concerns;
mod editor;
mod footer;
mod help;
mod keys;
mod list;
mod live;
mod markdown;
mod message;
mod notice;
mod pane;
mod queue;
mod reader;
mod request;
mod screen;
mod shown;
mod standing;
mod stepper;
mod style;
mod terminal;
mod thread;
mod wrap;

pub use app::App;
pub use markdown::printed_markdown;
pub use reader::Opener;
pub use terminal::run;
