//! `git discuss list`

use crate::archive::{Archive, Filter};
use crate::cli::exit::Exit;
use crate::cli::output::{Output, PLAIN};
use crate::cli::render;
use crate::error::Result;
use crate::store::Store;

/// List the repository's discussions
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  git discuss list --status open\n  git discuss list --pending --json")]
pub struct Args {
    /// Only those with this status; repeatable
    #[arg(long, value_delimiter = ',')]
    status: Vec<String>,
    /// Only those where a turn would call someone
    #[arg(long)]
    pending: bool,
    /// Only those with this template
    #[arg(long)]
    template: Option<String>,
    /// Only those with this participant, or this person by name or address
    #[arg(long, value_name = "NAME")]
    participant: Option<String>,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Exit> {
        let store = Store::discover()?;
        let filter = Filter {
            statuses: self.status,
            template: self.template,
            participant: self.participant,
            pending: self.pending,
        };
        let found = Archive::of(&store).list(&filter)?;
        found.broken.iter().for_each(|broken| out.warn(&broken.error));
        out.show(&store.repo, &found.items, |page| {
            let widths = render::widths(found.items.iter());
            for listing in &found.items {
                render::listing(page, listing, widths);
            }
            if found.items.is_empty() && page.width.is_some() {
                let none = "There is no discussion yet. `git discuss open FILE` starts one, and \
                    `git discuss new FOLDER/` adopts existing ADRs.";
                page.line(
                    PLAIN,
                    if filter == Filter::default() { none } else { "No discussion passes that filter." },
                );
            }
        })
    }
}
