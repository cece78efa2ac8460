//! `git discuss status`

use crate::archive::Archive;
use crate::cli::exit::Exit;
use crate::cli::flags::FileArg;
use crate::cli::output::Output;
use crate::cli::status::write;
use crate::error::Result;
use crate::store::Store;

/// Show the votes, the open concerns and what to do next
#[derive(clap::Args)]
#[command(after_help = "Example:\n  git discuss status cache-api")]
pub struct Args {
    #[command(flatten)]
    file: FileArg,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Exit> {
        let store = Store::discover()?;
        let discussion = store.load(&self.file.find(&store)?)?;
        let status = Archive::of(&store).status(&discussion);
        out.show(&store.repo, &status.with_log(&discussion), |page| write(page, &status, false))
    }
}
