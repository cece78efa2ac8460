//! `git discuss log`

use crate::archive::Archive;
use crate::cli::exit::Exit;
use crate::cli::flags::FileArg;
use crate::cli::output::{DIM, Output, PLAIN, YELLOW};
use crate::error::Result;
use crate::store::Store;

/// Show a discussion's commits, and how the votes moved
#[derive(clap::Args)]
#[command(after_help = "Example:\n  git discuss log cache-api -n 5")]
pub struct Args {
    #[command(flatten)]
    file: FileArg,
    /// Only the newest N
    #[arg(long, short = 'n', value_name = "N")]
    max_count: Option<usize>,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Exit> {
        let store = Store::discover()?;
        let log = Archive::of(&store).log(&self.file.find(&store)?, self.max_count)?;
        out.show(&store.repo, &log, |page| {
            for logged in &log {
                let commit = &logged.commit;
                page.add(YELLOW, commit.commit.get(..7).unwrap_or_default())
                    .add(DIM, format_args!(" {} ", commit.date.get(..10).unwrap_or_default()));
                page.add(PLAIN, commit.subject.trim_start_matches("docs(discuss): "))
                    .line(DIM, format_args!("  ({})", commit.author));
                for vote in &logged.votes {
                    page.cell(PLAIN, "", 21).line(PLAIN, vote);
                }
            }
        })
    }
}
