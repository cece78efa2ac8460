//! `git discuss review`

use crate::cli::dry_run::{self, DryRunFlag};
use crate::cli::flags::{CallFlags, FileAndNames, SetupFlags};
use crate::cli::writing::WriteFlags;
use crate::cli::{Exit, Output};
use crate::error::Result;
use crate::turn::{Subject, Workspace};

const WORDS_HELP: &str = "BASE, BASE..HEAD or, from the main branch, the branch to review [default: this \
    branch against the main one], and the roster as @name";

/// Have the panel review a branch's code; run it again after new commits
#[derive(clap::Args)]
#[command(
    mut_arg("words", |words| words.value_name("RANGE|@NAME").help(WORDS_HELP)),
    after_help = "Examples:\n  git discuss review\n  git discuss review v1.2..HEAD @security"
)]
pub struct Args {
    #[command(flatten)]
    target: FileAndNames,
    #[command(flatten)]
    setup: SetupFlags,
    #[command(flatten)]
    dry_run: DryRunFlag,
    #[command(flatten)]
    calls: CallFlags,
    #[command(flatten)]
    write: WriteFlags,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Exit> {
        let (range, names) = self.target.split()?;
        let setup = self.setup.with_names(names)?;
        let subject =
            |workspace: &Workspace| workspace.repo.lasting_range(range.file.as_deref()).map(Subject::Range);
        if self.dry_run.is_set {
            return dry_run::show(out, &self.calls, |workspace| {
                workspace.dry_open(&subject(workspace)?, &setup)
            });
        }
        self.write.perform(out, Some(&self.calls), |workspace| workspace.open(&subject(workspace)?, &setup))
    }
}
