//! `git discuss open`

use crate::cli::dry_run::{self, DryRunFlag};
use crate::cli::flags::{CallFlags, SetupFlags};
use crate::cli::writing::WriteFlags;
use crate::cli::{Exit, Output};
use crate::error::Result;
use crate::turn::{Subject, Workspace};

/// Start a discussion of a document or a question, and take the first turn
#[derive(clap::Args)]
#[command(after_help = "Examples:
  git discuss open docs/cache-api.md
  git discuss open \"Postgres or SQLite?\" @claude @gpt @gemini --template question")]
pub struct Args {
    /// A markdown file, or a question that is the whole proposal
    #[arg(value_name = "FILE|QUESTION", value_hint = clap::ValueHint::FilePath)]
    subject: String,
    /// The roster [default: the template's]
    #[arg(value_name = "@NAME")]
    names: Vec<String>,
    #[command(flatten)]
    setup: SetupFlags,
    #[command(flatten)]
    dry_run: DryRunFlag,
    #[command(flatten)]
    calls: CallFlags,
    #[command(flatten)]
    write: WriteFlags,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Exit> {
        let setup = self.setup.with_names(self.names)?;
        let subject = |workspace: &Workspace| workspace.subject(&self.subject, Subject::Question);
        if self.dry_run.is_set {
            return dry_run::show(out, &self.calls, |workspace| {
                workspace.dry_open(&subject(workspace)?, &setup)
            });
        }
        self.write.perform(out, Some(&self.calls), |workspace| workspace.open(&subject(workspace)?, &setup))
    }
}
