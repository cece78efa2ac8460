//! `git discuss next`

use crate::cli::flags::{CallFlags, FileArg};
use crate::cli::writing::WriteFlags;
use crate::cli::{Exit, Output};
use crate::error::Result;

/// Run the debate's next round
#[derive(clap::Args)]
#[command(after_help = "Example:\n  git discuss next")]
pub struct Args {
    #[command(flatten)]
    file: FileArg,
    #[command(flatten)]
    calls: CallFlags,
    #[command(flatten)]
    write: WriteFlags,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Exit> {
        self.write.perform(out, Some(&self.calls), |workspace| {
            workspace.next_round(&self.file.find_debate(workspace)?)
        })
    }
}
