//! `git discuss overrule`

use crate::actions::Action;
use crate::cli::exit::Exit;
use crate::cli::output::Output;
use crate::cli::writing::DecisionFlags;
use crate::error::{Error, Result};
use crate::text::one_line;

/// Set a voter aside; a single concern takes `resolve`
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
        if self.decision.file.file.as_ref().is_some_and(|first| first.starts_with('@')) {
            return Err(Error::new(format!("`{}` is one word too many", one_line(&self.voter, 60)))
                .hint("Name one voter, last. If that is your reason, put -m before it."));
        }
        self.decision.decide(out, Action::Overrule(self.voter))
    }
}
