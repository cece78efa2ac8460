//! `git discuss list`

use crate::archive::{Archive, Filter};
use crate::cli::exit::Exit;
use crate::cli::output::{DIM, Output, PLAIN, Page};
use crate::cli::render;
use crate::error::Result;
use crate::rules::people::Awaited;
use crate::store::Store;

/// List the discussions
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  git discuss list --mine\n  git discuss list --status open\n  git discuss list --pending --json"
)]
pub struct Args {
    /// With this status; repeatable
    #[arg(long, value_delimiter = ',')]
    status: Vec<String>,
    /// Where a turn would call someone
    #[arg(long)]
    pending: bool,
    /// Waiting for your vote or answer
    #[arg(long)]
    mine: bool,
    /// With this template
    #[arg(long)]
    template: Option<String>,
    /// With this participant or person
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
            waits_for: if self.mine { store.repo.identity()?.email } else { None },
        };
        let found = Archive::of(&store).list(&filter)?;
        found.broken.iter().for_each(|broken| out.warn(&broken.error));
        out.show(&store.repo, &found.items, |page| {
            let widths = render::widths(found.items.iter());
            for listing in &found.items {
                render::listing(page, listing, widths);
                listing.awaited.iter().for_each(|awaited| what_waits(page, awaited));
            }
            if found.items.is_empty() && page.width.is_some() {
                let none = "There is no discussion yet. `git discuss open FILE` starts one, and \
                    `git discuss new FOLDER/` adopts existing ADRs.";
                let said = match filter {
                    _ if filter == Filter::default() => none,
                    Filter { waits_for: Some(_), .. } => "Nothing waits for you.",
                    _ => "No discussion passes that filter.",
                };
                page.line(PLAIN, said);
            }
        })
    }
}

fn what_waits(page: &mut Page, awaited: &Awaited) {
    if awaited.vote {
        page.line(DIM, "  Your vote is due.");
    }
    if let Some(question) = &awaited.question {
        page.add(PLAIN, "  ").wrapped(DIM, &format!("{} asks: {}", question.by, question.text), 2);
    }
}
