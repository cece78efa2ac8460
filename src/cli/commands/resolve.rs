//! `git discuss resolve`

use crate::actions::{Action, Command, Target};
use crate::cli::exit::Exit;
use crate::cli::flags::file_and_ids;
use crate::cli::output::Output;
use crate::cli::writing::WriteFlags;
use crate::document::Settlement;
use crate::error::Result;

/// Settle a concern yourself, by its id
#[derive(clap::Args)]
#[command(
    override_usage = "git discuss resolve [OPTIONS] [FILE] <ID>...",
    after_help = "Examples:
  git discuss resolve k3v9xa -m \"Memory is capped at 1 GB.\"
  git discuss resolve cache-api k3v9xa p19gav --as accepted -m \"There is one tenant until May.\""
)]
pub struct Args {
    /// The discussion, and the concerns' ids
    #[arg(required = true, value_name = "FILE|ID", value_hint = clap::ValueHint::FilePath)]
    words: Vec<String>,
    /// fixed, wrong, or accepted for a risk that you take
    #[arg(long = "as", value_name = "HOW", default_value = "fixed")]
    settlement: Settlement,
    /// Why, for the record
    #[arg(long, short, value_name = "REASON", allow_hyphen_values = true)]
    message: Option<String>,
    #[command(flatten)]
    write: WriteFlags,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Exit> {
        let command = |ids: &[String]| {
            Command::Act(
                Action::Resolve(ids.to_vec(), self.settlement),
                self.message.clone().unwrap_or_default(),
            )
        };
        self.write.perform(out, None, |runner| match &self.words[..] {
            [_] => runner.run(Target::Typed(None), &command(&self.words)),
            words => {
                let (path, ids) = file_and_ids(runner.store, words)?;
                runner.run(Target::Path(&path), &command(ids))
            }
        })
    }
}
