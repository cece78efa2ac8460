//! `git discuss check`

use crate::cli::output::PLAIN;
use crate::cli::{Exit, Output};
use crate::error::Result;
use crate::text::plural;
use crate::turn::Workspace;

/// Check that files are sound and their status is backed by their log; exits 1 if not
#[derive(clap::Args)]
#[command(after_help = "Examples:
  git discuss check docs/cache-api.md --require accepted
  git discuss check --base origin/main")]
pub struct Args {
    /// The discussions [default: all]
    #[arg(value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    files: Vec<String>,
    /// Each must have earned this status, on its text as it is
    #[arg(long, value_name = "STATUS")]
    require: Option<String>,
    /// Every entry that this branch took over from REV must be unchanged
    #[arg(long, value_name = "REV")]
    base: Option<String>,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Exit> {
        let workspace = Workspace::discover()?;
        let paths =
            self.files.iter().map(|file| workspace.archive().find(Some(file))).collect::<Result<Vec<_>>>()?;
        let verdict = workspace.archive().check(&paths, self.require.as_deref(), self.base.as_deref())?;
        out.show(&workspace.repo, &verdict, |page| {
            for problem in &verdict.problems {
                page.line(PLAIN, problem);
            }
            if verdict.ok {
                page.line(
                    PLAIN,
                    format_args!("Checked {}: no problem.", plural(verdict.checked, "discussion")),
                );
            }
        })?;
        Ok(if verdict.ok { Exit::Done } else { Exit::No })
    }
}
