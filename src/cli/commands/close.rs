//! `git discuss close`

use crate::actions::Action;
use crate::cli::exit::Exit;
use crate::cli::output::Output;
use crate::cli::writing::DecisionFlags;
use crate::error::Result;
use crate::rules::template::CLOSED_STATUSES;

/// End a discussion without consensus
#[derive(clap::Args)]
#[command(after_help = "Example:\n  git discuss close cache-api --as withdrawn -m \"The API is retired.\"")]
pub struct Args {
    #[command(flatten)]
    decision: DecisionFlags,
    /// The status that it ends with
    #[arg(long = "as", default_value = "closed", value_parser = CLOSED_STATUSES)]
    status: String,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Exit> {
        self.decision.decide(out, Action::Close(self.status))
    }
}
