//! `git discuss turn`

use crate::actions::{Command, TurnOptions};
use crate::cli::dry_run::TurnFlags;
use crate::cli::exit::Exit;
use crate::cli::flags::FileAndNames;
use crate::cli::output::Output;
use crate::error::Result;

/// Ask the panel again, once: it reads what is new, and votes
#[derive(clap::Args)]
#[command(after_help = "Examples:
  git discuss turn
  git discuss turn cache-api @security -m \"The key now holds the tenant id.\"")]
pub struct Args {
    #[command(flatten)]
    target: FileAndNames,
    /// Your comment, which goes first
    #[arg(long, short, value_name = "TEXT", allow_hyphen_values = true)]
    message: Option<String>,
    #[command(flatten)]
    turn: TurnFlags,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Exit> {
        let (file, names) = self.target.split()?;
        let options = TurnOptions { names, message: self.message, is_rebuttal: false };
        self.turn.send(out, file.target(), &Command::Turn(options))
    }
}
