//! `git discuss reopen`

use crate::actions::Action;
use crate::cli::exit::Exit;
use crate::cli::output::Output;
use crate::cli::writing::DecisionFlags;
use crate::error::Result;

/// Take up an ended discussion; every READY goes stale
#[derive(clap::Args)]
#[command(after_help = "Example:\n  git discuss reopen cache-api -m \"The load has tripled.\"")]
pub struct Args {
    #[command(flatten)]
    decision: DecisionFlags,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Exit> {
        self.decision.decide(out, Action::Reopen)
    }
}
