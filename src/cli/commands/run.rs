//! `git discuss run`

use crate::actions::Command;
use crate::cli::exit::Exit;
use crate::cli::flags::{CallFlags, FileArg};
use crate::cli::output::Output;
use crate::cli::writing::{Outcome, WriteFlags};
use crate::error::Result;

/// Repeat `turn` until it is decided or a person is needed
#[derive(clap::Args)]
#[command(after_help = "Example:\n  git discuss run cache-api --revise")]
pub struct Args {
    #[command(flatten)]
    file: FileArg,
    /// Revise between turns, three times at most
    #[arg(long)]
    revise: bool,
    #[command(flatten)]
    calls: CallFlags,
    #[command(flatten)]
    write: WriteFlags,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Exit> {
        let command = Command::Run { may_revise: self.revise };
        self.write.perform(out, Some(&self.calls), |runner| {
            Ok(Outcome { is_shown: true, ..runner.run(self.file.target(), &command)?.into() })
        })
    }
}
