//! `git discuss comment`

use crate::cli::editor::TextFlags;
use crate::cli::exit::Exit;
use crate::cli::flags::FileArg;
use crate::cli::output::Output;
use crate::cli::writing::WriteFlags;
use crate::document::Vote;
use crate::error::Result;

/// Say something as yourself
#[derive(clap::Args)]
#[command(after_help = "Examples:
  git discuss comment -m \"@security is the key safe now?\"
  git discuss comment cache-api -m \"CONCERN: who pays for the memory?\" --vote changes")]
pub struct Args {
    #[command(flatten)]
    file: FileArg,
    #[command(flatten)]
    text: TextFlags,
    /// Vote too: ready, changes or reject
    #[arg(long)]
    vote: Option<Vote>,
    #[command(flatten)]
    write: WriteFlags,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Exit> {
        self.write.perform(out, None, |runner| self.text.speak(runner, &self.file, self.vote))
    }
}
