//! `git discuss debate`

use crate::actions::{Command, DebateOptions};
use crate::cli::exit::Exit;
use crate::cli::flags::{CallFlags, FileAndNames, SetupFlags};
use crate::cli::output::Output;
use crate::cli::writing::WriteFlags;
use crate::error::Result;

/// Start a debate, where each sees the replies before its own
#[derive(clap::Args)]
#[command(after_help = "Examples:
  git discuss debate cache-api --rounds 2
  git discuss debate @claude @gpt -m \"Postgres or SQLite?\"")]
pub struct Args {
    #[command(flatten)]
    target: FileAndNames,
    /// At most this many [default: 3]
    #[arg(long, value_name = "N")]
    rounds: Option<u32>,
    /// The question. With no discussion under way, it starts one from the `question` template
    #[arg(long, short, value_name = "QUESTION", allow_hyphen_values = true)]
    message: Option<String>,
    #[command(flatten)]
    setup: SetupFlags,
    #[command(flatten)]
    calls: CallFlags,
    #[command(flatten)]
    write: WriteFlags,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Exit> {
        let (file, names) = self.target.split()?;
        let options = DebateOptions {
            rounds: self.rounds,
            question: self.message,
            setup: self.setup.with_names(names)?,
        };
        self.write.send(out, Some(&self.calls), file.target(), &Command::Debate(options))
    }
}
