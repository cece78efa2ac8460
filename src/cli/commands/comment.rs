//! `git discuss comment`

use crate::actions::Comment;
use crate::archive::Archive;
use crate::cli::editor::TextFlags;
use crate::cli::exit::Exit;
use crate::cli::flags::{FileArg, file_and_ids};
use crate::cli::output::Output;
use crate::cli::writing::WriteFlags;
use crate::document::Vote;
use crate::error::Result;
use crate::text::is_short_id;

/// Say something, or answer a concern
#[derive(clap::Args)]
#[command(after_help = "Examples:
  git discuss comment -m \"@security is the key safe now?\"
  git discuss comment --on k3v9xa -m \"The gateway puts the tenant in the path.\"
  git discuss comment cache-api --quote \"sixty seconds\" --concern -m \"Prices change faster.\"")]
pub struct Args {
    #[command(flatten)]
    file: FileArg,
    #[command(flatten)]
    text: TextFlags,
    /// Answer this concern; a turn then calls only its authors
    #[arg(long, value_name = "ID", conflicts_with_all = ["quote", "line", "concern"])]
    on: Option<String>,
    /// About these words of the proposal
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    quote: Option<String>,
    /// About this line of the file
    #[arg(long, value_name = "N")]
    line: Option<usize>,
    /// Raise it as a concern, which blocks
    #[arg(long)]
    concern: bool,
    /// Vote too: ready, changes or reject
    #[arg(long)]
    vote: Option<Vote>,
    #[command(flatten)]
    write: WriteFlags,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Exit> {
        let mut comment = Comment {
            vote: self.vote,
            on: self.on,
            quote: self.quote,
            line: self.line,
            is_concern: self.concern,
        };
        self.write.perform(out, None, |runner| {
            let path = match &self.file.file {
                // A concern's id in the file's place means --on.
                Some(word) if is_short_id(word) && !comment.is_placed() && !comment.is_concern => {
                    let (path, ids) = file_and_ids(runner.store, std::slice::from_ref(word))?;
                    comment.on = ids.first().cloned();
                    path
                }
                file => Archive::of(runner.store).find_with(file.as_deref(), comment.on.as_ref())?,
            };
            self.text.speak(runner, &path, comment, !out.json)
        })
    }
}
