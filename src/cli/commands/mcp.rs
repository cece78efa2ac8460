//! `git discuss mcp`

use tokio_util::sync::CancellationToken;

use crate::cli::exit::Exit;
use crate::cli::flags::CallFlags;
use crate::cli::interrupt;
use crate::cli::output::Output;
use crate::error::Result;
use crate::mcp::serve;

/// Serve a coding agent over MCP, on stdin and stdout
#[derive(clap::Args)]
#[command(after_help = "The budget holds for each tool call.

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
        Ok(match serve(self.calls.options(), &stop) {
            Err(error) => Output::new(false).fail(&error),
            Ok(()) if stop.is_cancelled() => Exit::Interrupted,
            Ok(()) => Exit::Done,
        })
    }
}
