//! `git discuss reaffirm`

use crate::actions::Action;
use crate::cli::exit::Exit;
use crate::cli::output::Output;
use crate::cli::writing::DecisionFlags;
use crate::error::Result;

/// Keep the votes and status over an editorial edit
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
