//! `git discuss review`

use crate::actions::{Command, Target, Topic};
use crate::cli::dry_run::TurnFlags;
use crate::cli::exit::Exit;
use crate::cli::flags::{FileAndNames, SetupFlags};
use crate::cli::output::Output;
use crate::error::{ErrorKind, Result};
use crate::repo::{Repo, is_markdown};

const WORDS_HELP: &str = "BRANCH, BASE or BASE..HEAD [default: this branch against main], and the roster";

/// Have the panel review a branch's code; documents take `open`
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
    /// A decision to check point by point; repeatable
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
        let topic = range.file.map_or(Ok(Topic::Code(None)), topic)?;
        self.turn.send(out, Target::Typed(None), &Command::open(topic, setup, self.draft))
    }
}

/// A markdown file is reviewed as `open` would.
fn topic(typed: String) -> Result<Topic> {
    let repo = Repo::discover()?;
    let is_there = repo.relative(&typed).is_ok_and(|path| repo.exists(&path));
    match repo.lasting_range(Some(&typed)) {
        Err(_) if is_markdown(&typed) && (is_there || !typed.contains("..")) => Ok(Topic::Text(typed)),
        Err(error) if is_there => Err(error.hint(
            "`git discuss review` reviews all that this branch has changed, and `git discuss open FILE` a markdown file.",
        )),
        Err(error) if error.kind == ErrorKind::NotFound => Err(error.hint(
            "Name a branch or a range, or fetch it first. A document or a question takes `git discuss open`.",
        )),
        _ => Ok(Topic::Code(Some(typed))),
    }
}
