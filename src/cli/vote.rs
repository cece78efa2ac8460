//! `git discuss vote`

use super::{Exit, Output};
use crate::error::Result;
use super::editor::TextFlags;
use super::flags::{FileArg, WriteFlags};
use crate::document::Vote;

/// Vote as yourself
#[derive(clap::Args)]
#[command(allow_missing_positional = true, after_help = "Examples:\n  git discuss vote ready\n  git discuss vote cache-api reject -m \"We are retiring this API.\"")]
pub struct Args {
    #[command(flatten)]
    file: FileArg,
    /// ready, changes or reject
    vote: Vote,
    #[command(flatten)]
    text: TextFlags,
    #[command(flatten)]
    write: WriteFlags,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Exit> {
        self.write.perform(out, None, |workspace| self.text.speak(workspace, &self.file.find(workspace)?, Some(self.vote)))
    }
}
