//! `git discuss consensus`

use crate::cli::flags::{CallFlags, FileArg};
use crate::cli::writing::{Outcome, WriteFlags};
use crate::cli::{Exit, Output};
use crate::error::Result;

/// Have the moderator sum up agreements and disagreements
#[derive(clap::Args)]
#[command(after_help = "Example:\n  git discuss consensus cache-api")]
pub struct Args {
    #[command(flatten)]
    file: FileArg,
    #[command(flatten)]
    calls: CallFlags,
    #[command(flatten)]
    write: WriteFlags,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Exit> {
        self.write.perform(out, Some(&self.calls), |workspace| {
            let (summary, report) = workspace.summarise(&self.file.find(workspace)?)?;
            Ok(Outcome { extra: serde_json::json!(summary), ..report.into() })
        })
    }
}
