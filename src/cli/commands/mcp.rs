//! `git discuss mcp`

use std::sync::Arc;

use tokio_util::sync::CancellationToken;

use crate::cli::{CallFlags, Exit, Output, interrupt};
use crate::error::Result;
use crate::mcp::serve;

/// Serve a coding agent over MCP, on stdin and stdout
#[derive(clap::Args)]
#[command(after_help = "The agent's client runs this command. The budget holds for each tool call.

Examples:
  git discuss mcp
  git discuss mcp --model anthropic --budget 1")]
pub struct Args {
    #[command(flatten)]
    calls: CallFlags,
}

impl Args {
    pub fn run(self, _: &Output) -> Result<Exit> {
        let stop = CancellationToken::new();
        interrupt::cancel_on_signal(stop.clone())?;
        // Even with --json, stdout carries nothing but the protocol.
        Ok(match serve(Arc::new(move |workspace| self.calls.apply(workspace)), &stop) {
            Err(error) => Output::new(false).fail(&error),
            Ok(()) if stop.is_cancelled() => Exit::Interrupted,
            Ok(()) => Exit::Done,
        })
    }
}
