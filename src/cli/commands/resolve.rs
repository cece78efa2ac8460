//! `git discuss resolve`

use crate::actions::Action;
use crate::cli::exit::Exit;
use crate::cli::output::Output;
use crate::cli::writing::DecisionFlags;
use crate::error::Result;

/// Close a concern: your own, or with a reason another's
#[derive(clap::Args)]
#[command(
    allow_missing_positional = true,
    after_help = "Example:\n  git discuss resolve cache-api k3v9xa -m \"Memory is capped at 1 GB.\""
)]
pub struct Args {
    #[command(flatten)]
    decision: DecisionFlags,
    /// The concern's id, as `status` shows it
    id: String,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Exit> {
        self.decision.decide(out, Action::Resolve(self.id))
    }
}
