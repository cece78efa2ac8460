//! `git discuss search`

use crate::archive::Archive;
use crate::cli::exit::Exit;
use crate::cli::output::{DIM, Output, PLAIN};
use crate::cli::render;
use crate::error::Result;
use crate::store::Store;

/// Find text in proposals, threads and decision records
#[derive(clap::Args)]
#[command(after_help = "Example:\n  git discuss search cache \"tenant id\"")]
pub struct Args {
    /// Words or phrases, all required, in any order and case
    #[arg(required = true)]
    text: Vec<String>,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Exit> {
        let store = Store::discover()?;
        let found = Archive::of(&store).search(&self.text)?;
        found.broken.iter().for_each(|broken| out.warn(&broken.error));
        out.show(&store.repo, &found.items, |page| {
            for hit in &found.items {
                render::listing(page.gap(), &hit.listing, [hit.listing.status.len(), 0]);
                for found in &hit.matches {
                    page.add(DIM, format_args!("{:>6}  ", found.line)).line(PLAIN, &found.text);
                }
            }
            if found.items.is_empty() && page.width.is_some() {
                page.line(PLAIN, "No discussion or record holds that text.");
            }
        })
    }
}
