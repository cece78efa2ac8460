//! `git discuss overrule`

use crate::actions::Action;
use crate::cli::exit::Exit;
use crate::cli::output::Output;
use crate::cli::writing::DecisionFlags;
use crate::error::Result;

/// Set another voter aside, with a reason
#[derive(clap::Args)]
#[command(
    allow_missing_positional = true,
    after_help = "Example:\n  git discuss overrule cache-api @security -m \"The risk is accepted.\""
)]
pub struct Args {
    #[command(flatten)]
    decision: DecisionFlags,
    /// A participant, or a person by name or address
    #[arg(value_name = "@NAME")]
    voter: String,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Exit> {
        self.decision.decide(out, Action::Overrule(self.voter))
    }
}
