//! What the other threads tell the one that draws.

use std::sync::mpsc::Sender;

use super::shown::{Overview, Shown};
use crate::actions::{Progress, Report};
use crate::error::Result;

/// Tells the lines that were sent apart.
pub type Ticket = u64;

pub enum Message {
    Terminal(std::io::Result<ratatui::crossterm::event::Event>),
    Listed(Result<Overview>),
    Loaded(String, Result<Box<Shown>>),
    Progress(Progress),
    /// A yes-or-no question. Dropping the sender answers no.
    Asked(String, Sender<bool>),
    Done(Ticket, Result<Box<Report>>),
}
