//! `git discuss merge-driver`

use std::path::PathBuf;

use crate::cli::exit::Exit;
use crate::cli::output::Output;
use crate::error::Result;
use crate::store::Store;
use crate::store::merge::drive_merge;

/// The merge driver that `init` registers; git runs it
#[derive(clap::Args)]
#[command(hide = true)]
pub struct Args {
    base: PathBuf,
    ours: PathBuf,
    theirs: PathBuf,
    marker_size: u16,
    #[arg(allow_hyphen_values = true)]
    path: String,
}

impl Args {
    pub fn run(self, _: &Output) -> Result<Exit> {
        let is_clean = drive_merge(
            &Store::discover()?,
            [&self.base, &self.ours, &self.theirs],
            self.marker_size,
            &self.path,
        )?;
        Ok(if is_clean { Exit::Done } else { Exit::No })
    }
}
