//! `git discuss run`

use crate::cli::flags::{CallFlags, FileArg};
use crate::cli::writing::{Outcome, WriteFlags};
use crate::cli::{Exit, Output};
use crate::error::Result;

/// Take turns and phases until it is decided or a person is needed
#[derive(clap::Args)]
#[command(after_help = "Example:\n  git discuss run cache-api --revise")]
pub struct Args {
    #[command(flatten)]
    file: FileArg,
    /// Let the editor meet objections between turns, three times at most
    #[arg(long)]
    revise: bool,
    #[command(flatten)]
    calls: CallFlags,
    #[command(flatten)]
    write: WriteFlags,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Exit> {
        self.write.perform(out, Some(&self.calls), |workspace| {
            Ok(Outcome { is_shown: true, ..workspace.run(&self.file.find(workspace)?, self.revise)?.into() })
        })
    }
}
