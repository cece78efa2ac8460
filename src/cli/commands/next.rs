//! `git discuss next`

use crate::actions::Command;
use crate::cli::exit::Exit;
use crate::cli::flags::{CallFlags, FileArg};
use crate::cli::output::Output;
use crate::cli::writing::WriteFlags;
use crate::error::Result;

/// Run a debate's next round; outside a debate, use `turn`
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
        self.write.send(out, Some(&self.calls), self.file.target(), &Command::Next)
    }
}
