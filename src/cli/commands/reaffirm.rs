//! `git discuss reaffirm`

use crate::cli::writing::DecisionFlags;
use crate::cli::{Exit, Output};
use crate::error::Result;
use crate::turn::decide::Action;

/// Record that the last edit was editorial, so that votes and status carry over it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  git discuss reaffirm cache-api -m \"Typos only.\"")]
pub struct Args {
    #[command(flatten)]
    decision: DecisionFlags,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Exit> {
        self.decision.decide(out, &Action::Reaffirm)
    }
}
