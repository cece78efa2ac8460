//! `git discuss revise`

use crate::cli::flags::{CallFlags, FileArg};
use crate::cli::writing::WriteFlags;
use crate::cli::{Exit, Output};
use crate::error::Result;

/// Have the editor change the proposal to meet the open concerns
#[derive(clap::Args)]
#[command(after_help = "Example:\n  git discuss revise cache-api && git show")]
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
        self.write.perform(out, Some(&self.calls), |workspace| workspace.revise(&self.file.find(workspace)?))
    }
}
