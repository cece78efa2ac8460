//! `git discuss manual`

use super::{Exit, Output};
use crate::error::{Error, Result};

/// Not built yet
#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub fn run(self, _: &Output) -> Result<Exit> {
        Err(Error::new("`manual` is not built yet"))
    }
}
