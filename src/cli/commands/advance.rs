//! `git discuss advance`

use crate::actions::Action;
use crate::cli::exit::Exit;
use crate::cli::output::Output;
use crate::cli::writing::DecisionFlags;
use crate::error::Result;

/// Leave a phase that has no vote
#[derive(clap::Args)]
#[command(after_help = "Example:\n  git discuss advance cache-api")]
pub struct Args {
    #[command(flatten)]
    decision: DecisionFlags,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Exit> {
        self.decision.decide(out, Action::Advance)
    }
}
