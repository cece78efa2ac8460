//! `git discuss sync`

use crate::cli::exit::Exit;
use crate::cli::output::{Output, PLAIN};
use crate::error::Result;
use crate::store::Store;
use crate::store::sync::sync;

/// Fetch, merge and push this branch; calls no model and never forces
#[derive(clap::Args)]
#[command(after_help = "Example:\n  git discuss sync")]
pub struct Args {}

impl Args {
    pub fn run(self, out: &Output) -> Result<Exit> {
        let store = Store::discover()?;
        let synced = sync(&store, &store.repo.upstream()?, &Default::default())?;
        let merged = if synced.merges == 0 { "" } else { ", whose new commits are merged" };
        out.show(&store.repo, &synced, |page| {
            page.line(PLAIN, format_args!("In step with {}{merged}.", synced.upstream));
        })
    }
}
