//! `git discuss revise`

use crate::actions::{Command, ReviseOptions, Target};
use crate::cli::exit::Exit;
use crate::cli::flags::{CallFlags, file_and_ids};
use crate::cli::output::Output;
use crate::cli::writing::WriteFlags;
use crate::error::Result;

/// Have the editor change the proposal to meet its concerns
#[derive(clap::Args)]
#[command(
    override_usage = "git discuss revise [OPTIONS] [FILE] [ID]...",
    after_help = "Examples:
  git discuss revise cache-api && git show
  git discuss revise k3v9xa -m \"Cap the memory at 1 GB.\" --dry-run"
)]
pub struct Args {
    /// The discussion, and the concerns [default: all that no person disputes]
    #[arg(value_name = "FILE|ID", value_hint = clap::ValueHint::FilePath)]
    words: Vec<String>,
    /// How you want it done
    #[arg(long, short, value_name = "GUIDANCE", allow_hyphen_values = true)]
    message: Option<String>,
    /// Call the editor, which costs money, and only show its edits. Applying them afterwards is free
    #[arg(long, conflicts_with_all = ["push", "no_commit"])]
    dry_run: bool,
    #[command(flatten)]
    calls: CallFlags,
    #[command(flatten)]
    write: WriteFlags,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Exit> {
        self.write.perform(out, Some(&self.calls), |runner| {
            let (path, ids) = file_and_ids(runner.store, &self.words)?;
            let options =
                ReviseOptions { ids: ids.to_vec(), guidance: self.message, is_preview: self.dry_run };
            runner.run(Target::Path(&path), &Command::Revise(options))
        })
    }
}
