//! `git discuss why`

use crate::archive::Archive;
use crate::cli::exit::Exit;
use crate::cli::output::{DIM, Output, PLAIN};
use crate::cli::render;
use crate::error::Result;
use crate::store::Store;

/// Show the decisions behind a file, with their outcome and dissent
#[derive(clap::Args)]
#[command(after_help = "Example:\n  git discuss why src/cache.rs")]
pub struct Args {
    /// A file or a folder
    #[arg(value_hint = clap::ValueHint::AnyPath)]
    path: String,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Exit> {
        let store = Store::discover()?;
        let path = store.repo.relative(&self.path)?;
        let found = Archive::of(&store).why(&path)?;
        found.broken.iter().for_each(|broken| out.warn(&broken.error));
        out.show(&store.repo, &found.items, |page| {
            for reason in &found.items {
                render::listing(page.gap(), &reason.listing, [reason.listing.status.len(), 0])
                    .line(DIM, format_args!("  covers it by {}", reason.via));
                reason.outcome.iter().for_each(|outcome| render::outcome(page, outcome, 2));
            }
            if found.items.is_empty() {
                let missing = if store.repo.exists(&path) { "" } else { ", and there is no such file" };
                page.line(
                    PLAIN,
                    format_args!("No discussion names, links to or cites {}{missing}.", self.path),
                );
            }
        })
    }
}
