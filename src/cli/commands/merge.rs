//! `git discuss merge`

use crate::cli::exit::Exit;
use crate::cli::output::{Output, PLAIN};
use crate::error::{Error, Result};
use crate::store::Store;
use crate::store::merge::mend;

/// Mend discussions that git has left in conflict
#[derive(clap::Args)]
#[command(after_help = "Example:\n  git discuss merge && git merge --continue")]
pub struct Args {
    /// The discussions [default: all]
    #[arg(value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    files: Vec<String>,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Exit> {
        let store = Store::discover()?;
        let paths = self.files.iter().map(|file| store.repo.relative(file)).collect::<Result<Vec<_>>>()?;
        let mended = mend(&store, &paths)?;
        out.show(&store.repo, &mended, |page| {
            for path in &mended.merged {
                page.line(PLAIN, format_args!("{path} is merged and staged."));
            }
            if mended.merged.is_empty() && mended.conflicted.is_empty() {
                page.line(PLAIN, "No discussion is in conflict.");
            } else if let Some(operation) = store.repo.operation().filter(|_| mended.conflicted.is_empty()) {
                crate::cli::render::next(page, Some(&format!("git {operation} --continue")));
            }
        })?;
        if mended.conflicted.is_empty() {
            return Ok(Exit::Done);
        }
        Err(Error::new(format!(
            "{}: the thread is merged, but both sides changed the same lines of the proposal",
            mended.conflicted.join(", ")
        ))
        .hint("Settle the marked lines in your editor, then run `git discuss merge` again."))
    }
}
