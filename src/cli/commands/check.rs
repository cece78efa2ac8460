//! `git discuss check`

use crate::archive::Archive;
use crate::cli::exit::Exit;
use crate::cli::output::{Output, PLAIN};
use crate::error::Result;
use crate::store::Store;
use crate::text::plural;

/// Check that files are sound and agree with their logs
#[derive(clap::Args)]
#[command(after_help = "Examples:
  git discuss check docs/cache-api.md --require accepted
  git discuss check --base origin/main")]
pub struct Args {
    /// The discussions [default: all]
    #[arg(value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    files: Vec<String>,
    /// Each must have earned this status on its current text
    #[arg(long, value_name = "STATUS")]
    require: Option<String>,
    /// Entries taken over from REV must be unchanged
    #[arg(long, value_name = "REV")]
    base: Option<String>,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Exit> {
        let store = Store::discover()?;
        let paths =
            self.files.iter().map(|file| Archive::of(&store).find(Some(file))).collect::<Result<Vec<_>>>()?;
        let findings = Archive::of(&store).check(&paths, self.require.as_deref(), self.base.as_deref())?;
        out.show(&store.repo, &findings, |page| {
            for problem in &findings.problems {
                page.line(PLAIN, problem);
            }
            if findings.ok {
                page.line(
                    PLAIN,
                    format_args!("Checked {}: no problem.", plural(findings.checked, "discussion")),
                );
            }
        })?;
        Ok(if findings.ok { Exit::Done } else { Exit::No })
    }
}
