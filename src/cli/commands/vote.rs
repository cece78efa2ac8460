//! `git discuss vote`

use crate::actions::Comment;
use crate::cli::editor::TextFlags;
use crate::cli::exit::Exit;
use crate::cli::flags::FileArg;
use crate::cli::output::Output;
use crate::cli::writing::WriteFlags;
use crate::document::Vote;
use crate::error::Result;

/// Vote as yourself: ready, changes or reject
#[derive(clap::Args)]
#[command(
    allow_missing_positional = true,
    after_help = "Examples:
  git discuss vote ready
  git discuss vote cache-api reject -m \"We are retiring this API.\""
)]
pub struct Args {
    #[command(flatten)]
    file: FileArg,
    vote: Vote,
    #[command(flatten)]
    text: TextFlags,
    #[command(flatten)]
    write: WriteFlags,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Exit> {
        self.write.perform(out, None, |runner| {
            self.text.speak(runner, &self.file.find(runner.store)?, Comment::voting(self.vote), !out.json)
        })
    }
}
