//! `git discuss open`

use crate::actions::{Command, Target, Topic};
use crate::cli::dry_run::TurnFlags;
use crate::cli::exit::Exit;
use crate::cli::flags::SetupFlags;
use crate::cli::output::Output;
use crate::error::Result;

/// Start a discussion of a document or a question, and take the first turn
#[derive(clap::Args)]
#[command(after_help = "Examples:
  git discuss open docs/cache-api.md
  git discuss open \"Postgres or SQLite?\" @claude @gpt @gemini --template question")]
pub struct Args {
    /// A markdown file, or a question that is the whole proposal
    #[arg(value_name = "FILE|QUESTION", value_hint = clap::ValueHint::FilePath)]
    subject: String,
    /// The roster [default: the template's]
    #[arg(value_name = "@NAME")]
    names: Vec<String>,
    #[command(flatten)]
    setup: SetupFlags,
    /// A decision that this one closes once it is accepted; repeatable
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    supersedes: Vec<String>,
    /// Print the review, and write nothing
    #[arg(long, conflicts_with_all = ["push", "no_commit"])]
    draft: bool,
    #[command(flatten)]
    turn: TurnFlags,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Exit> {
        let mut setup = self.setup.with_names(self.names)?;
        setup.related.supersedes = self.supersedes;
        self.turn.send(out, Target::Typed(None), &Command::open(Topic::Text(self.subject), setup, self.draft))
    }
}
