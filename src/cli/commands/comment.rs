//! `git discuss comment`

use crate::actions::Comment;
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
  git discuss comment --on k3v9xa -m \"The gateway puts the tenant in the path.\"
  git discuss comment cache-api --quote \"sixty seconds\" --concern -m \"Prices change faster.\"")]
pub struct Args {
    #[command(flatten)]
    file: FileArg,
    #[command(flatten)]
    text: TextFlags,
    /// Answer this concern; the next turn calls only those who raised it
    #[arg(long, value_name = "ID", conflicts_with_all = ["quote", "line", "concern"])]
    on: Option<String>,
    /// Speak about these words of the proposal
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    quote: Option<String>,
    /// Speak about this line of the file; with --quote, the line that has those words
    #[arg(long, value_name = "N")]
    line: Option<usize>,
    /// Raise it as a concern, which blocks until it is settled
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
        let comment = Comment {
            vote: self.vote,
            on: self.on,
            quote: self.quote,
            line: self.line,
            is_concern: self.concern,
        };
        self.write.perform(out, None, |runner| self.text.speak(runner, &self.file, comment, !out.json))
    }
}
