//! The terminal interface. One thread draws and takes keys; reading files and running commands
//! happen on others, which report to it in messages.

mod app;
mod complete;
mod editor;
mod help;
mod jobs;
mod keys;
mod list;
mod live;
mod markdown;
mod notice;
mod pane;
mod reader;
mod request;
mod screen;
mod standing;
mod style;
mod terminal;
mod thread;
mod wrap;

use std::sync::Arc;
use std::sync::mpsc::Sender;

pub use app::App;
pub use terminal::run;

use crate::error::Result;
use crate::turn::{Progress, Report, Workspace};

/// Makes a fresh workspace, on whichever thread needs one.
pub type Opener = Arc<dyn Fn() -> Result<Workspace> + Send + Sync>;

enum Message {
    Terminal(std::io::Result<ratatui::crossterm::event::Event>),
    Listed(Result<reader::Overview>),
    Loaded(String, Result<Box<reader::Shown>>),
    /// `/open` has written this file, and is about to call participants.
    Opened(String),
    Progress(Progress),
    /// A yes-or-no question. Dropping the sender answers no.
    Asked(String, Sender<bool>),
    Done(jobs::JobId, Result<Box<Report>>),
}
