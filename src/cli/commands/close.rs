//! `git discuss close`

use clap::builder::ArgPredicate;

use crate::actions::Action;
use crate::cli::exit::Exit;
use crate::cli::output::Output;
use crate::cli::writing::DecisionFlags;
use crate::document::SUPERSEDED;
use crate::error::{Error, Result};
use crate::rules::template::CLOSED_STATUSES;

/// End a discussion without consensus
#[derive(clap::Args)]
#[command(after_help = "Examples:
  git discuss close cache-api --as withdrawn -m \"The API is retired.\"
  git discuss close docs/adr/0003-polling.md --as superseded --by docs/adr/0011-outbox.md")]
pub struct Args {
    #[command(flatten)]
    decision: DecisionFlags,
    /// Its last status
    #[arg(long = "as", default_value = "closed", value_parser = CLOSED_STATUSES)]
    #[arg(default_value_if("by", ArgPredicate::IsPresent, SUPERSEDED))]
    status: String,
    /// The decision that supersedes it
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    by: Option<String>,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Exit> {
        let action = match self.by {
            None => Action::Close(self.status),
            Some(by) if self.status == SUPERSEDED => Action::Supersede(by),
            Some(_) => {
                return Err(Error::new(format!("what is {} has no successor", self.status))
                    .hint("Use `--as superseded`, or leave out `--by`."));
            }
        };
        self.decision.decide(out, action)
    }
}
