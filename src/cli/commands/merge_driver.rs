//! `git discuss merge-driver`

use std::path::PathBuf;

use crate::cli::{Exit, Output};
use crate::error::Result;
use crate::turn::Workspace;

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
        let is_clean = Workspace::discover()?.drive_merge(
            [&self.base, &self.ours, &self.theirs],
            self.marker_size,
            &self.path,
        )?;
        Ok(if is_clean { Exit::Done } else { Exit::No })
    }
}
