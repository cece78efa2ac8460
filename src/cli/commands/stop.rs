//! `git discuss stop`

use crate::actions::Command;
use crate::cli::exit::Exit;
use crate::cli::flags::FileArg;
use crate::cli::output::Output;
use crate::cli::writing::WriteFlags;
use crate::error::Result;

/// End a debate early
#[derive(clap::Args)]
#[command(after_help = "Example:\n  git discuss stop")]
pub struct Args {
    #[command(flatten)]
    file: FileArg,
    #[command(flatten)]
    write: WriteFlags,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Exit> {
        self.write.send(out, None, self.file.target(), &Command::Stop)
    }
}
