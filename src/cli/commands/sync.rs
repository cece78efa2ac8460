//! `git discuss sync`

use crate::cli::output::PLAIN;
use crate::cli::{Exit, Output};
use crate::error::Result;
use crate::turn::Workspace;

/// Fetch, merge and push this branch; calls no model and never forces
#[derive(clap::Args)]
#[command(after_help = "Example:\n  git discuss sync")]
pub struct Args {}

impl Args {
    pub fn run(self, out: &Output) -> Result<Exit> {
        let workspace = Workspace::discover()?;
        let synced = workspace.sync(&workspace.repo.upstream()?)?;
        let merged = if synced.merges == 0 { "" } else { ", whose new commits are merged" };
        out.show(&workspace.repo, &synced, |page| {
            page.line(PLAIN, format_args!("In step with {}{merged}.", synced.upstream));
        })
    }
}
