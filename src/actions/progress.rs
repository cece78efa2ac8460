//! What a command reports while it runs, and who hears it.

use std::sync::Arc;

use tokio_util::sync::CancellationToken;

use super::report::Report;
use crate::panel::{CallEvent, Consent};

#[derive(Debug, Clone)]
pub enum Progress {
    /// Another command is calling participants on this file, and this one goes on after it.
    Waiting,
    /// `open` has written this file, and is about to call participants.
    Opened(String),
    Call(CallEvent),
    /// One commit of a command that makes several.
    Step(Box<Report>),
}

impl Progress {
    pub const WAITING: &str = "Waiting for another turn on this discussion to end";
}

/// The way in's side of a running command.
pub struct Listener {
    pub progress: Arc<dyn Fn(Progress) + Send + Sync>,
    /// Asked before a download. Without it, only a model that the user named is downloaded.
    pub consent: Option<Consent>,
    /// Ends the calls under way. Replies that have arrived stay saved.
    pub cancel: CancellationToken,
}

impl Default for Listener {
    fn default() -> Self {
        Self { progress: Arc::new(drop), consent: None, cancel: CancellationToken::new() }
    }
}
