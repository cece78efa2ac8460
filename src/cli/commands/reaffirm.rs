//! `git discuss reaffirm`

use crate::actions::Action;
use crate::cli::exit::Exit;
use crate::cli::output::Output;
use crate::cli::writing::DecisionFlags;
use crate::error::Result;

/// Record that the last edit was editorial, so that votes and status carry over it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  git discuss reaffirm cache-api -m \"Typos only.\"")]
pub struct Args {
    #[command(flatten)]
    decision: DecisionFlags,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Exit> {
        self.decision.decide(out, Action::Reaffirm)
    }
}
