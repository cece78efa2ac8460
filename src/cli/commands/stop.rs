//! `git discuss stop`

use crate::cli::flags::FileArg;
use crate::cli::writing::WriteFlags;
use crate::cli::{Exit, Output};
use crate::error::Result;

/// End the debate before its last round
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
        self.write.perform(out, None, |workspace| workspace.stop_debate(&self.file.find_debate(workspace)?))
    }
}
