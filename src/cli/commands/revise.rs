//! `git discuss revise`

use crate::actions::Command;
use crate::cli::exit::Exit;
use crate::cli::flags::{CallFlags, FileArg};
use crate::cli::output::Output;
use crate::cli::writing::WriteFlags;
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
        self.write.send(out, Some(&self.calls), self.file.target(), &Command::Revise)
    }
}
