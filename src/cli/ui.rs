//! `git discuss ui`

use super::{Exit, Output};
use crate::error::{Error, Result};

/// Not built yet
#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub fn run(self, _: &Output) -> Result<Exit> {
        Err(Error::new("`ui` is not built yet"))
    }
}
