//! `git discuss review`

use crate::actions::{Command, Target, Topic};
use crate::cli::dry_run::TurnFlags;
use crate::cli::exit::Exit;
use crate::cli::flags::{FileAndNames, SetupFlags};
use crate::cli::output::Output;
use crate::error::Result;

const WORDS_HELP: &str = "BASE, BASE..HEAD or, from the main branch, the branch to review [default: this \
    branch against the main one], and the roster as @name";

/// Have the panel review a branch's code; run it again after new commits
#[derive(clap::Args)]
#[command(
    mut_arg("words", |words| words.value_name("RANGE|@NAME").help(WORDS_HELP)),
    after_help = "Examples:\n  git discuss review\n  git discuss review --draft\n  git discuss review v1.2..HEAD @security"
)]
pub struct Args {
    #[command(flatten)]
    target: FileAndNames,
    #[command(flatten)]
    setup: SetupFlags,
    /// A decision to go through point by point: done, missing, or done otherwise; repeatable
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    against: Vec<String>,
    /// Include uncommitted changes, print the review, and write nothing
    #[arg(long, conflicts_with_all = ["push", "no_commit"])]
    draft: bool,
    #[command(flatten)]
    turn: TurnFlags,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Exit> {
        let (range, names) = self.target.split()?;
        let mut setup = self.setup.with_names(names)?;
        setup.related.against = self.against;
        self.turn.send(out, Target::Typed(None), &Command::open(Topic::Code(range.file), setup, self.draft))
    }
}
