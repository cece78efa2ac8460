//! `git discuss turn`

use crate::cli::dry_run::{self, DryRunFlag};
use crate::cli::flags::{CallFlags, FileAndNames};
use crate::cli::writing::WriteFlags;
use crate::cli::{Exit, Output};
use crate::error::Result;
use crate::turn::TurnOptions;

/// Call whoever has something waiting, count the votes, and commit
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
    dry_run: DryRunFlag,
    #[command(flatten)]
    calls: CallFlags,
    #[command(flatten)]
    write: WriteFlags,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Exit> {
        let (file, names) = self.target.split()?;
        let options = TurnOptions { names, message: self.message, is_rebuttal: false };
        if self.dry_run.is_set {
            return dry_run::show(out, &self.calls, |workspace| {
                workspace.dry_run(&file.find(workspace)?, &options)
            });
        }
        self.write
            .perform(out, Some(&self.calls), |workspace| workspace.turn(&file.find(workspace)?, &options))
    }
}
