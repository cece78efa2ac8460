//! `git discuss new`

use crate::actions::{Command, Target};
use crate::archive::Archive;
use crate::cli::exit::Exit;
use crate::cli::flags::StartFlags;
use crate::cli::output::Output;
use crate::cli::writing::{Outcome, WriteFlags};
use crate::error::Result;

/// Start a discussion as `open` does, but call nobody yet
#[derive(clap::Args)]
#[command(
    alias = "adopt",
    after_help = "Examples:
  git discuss new \"Cache API responses\"
  git discuss new docs/adr/0007-queue.md @architect @operator --template adr
  git discuss new docs/adr/ --template adr"
)]
pub struct Args {
    /// A title for a new file in discussions/, or markdown to adopt
    #[arg(value_name = "TITLE|FILE|FOLDER", value_hint = clap::ValueHint::FilePath)]
    subject: String,
    #[command(flatten)]
    start: StartFlags,
    #[command(flatten)]
    write: WriteFlags,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Exit> {
        let setup = self.start.setup()?;
        let command = Command::New { subject: self.subject, setup };
        self.write.perform(out, None, |runner| {
            let report = runner.run(Target::Typed(None), &command)?;
            if report.is_of_folder || !out.json {
                return Ok(report.into());
            }
            let discussion = runner.store.load(&report.path)?;
            let status = Archive::of(runner.store).status(&discussion);
            Ok(Outcome { extra: serde_json::json!(status.with_log(&discussion)), ..report.into() })
        })
    }
}
