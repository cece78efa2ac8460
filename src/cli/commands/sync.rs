//! `git discuss sync`

use crate::archive::Archive;
use crate::archive::history::Arrival;
use crate::cli::exit::Exit;
use crate::cli::output::{BOLD, Output, PLAIN};
use crate::cli::render;
use crate::error::Result;
use crate::rules::next::Step;
use crate::store::Store;
use crate::store::sync::{Synced, push, sync};

/// Fetch, merge and push this branch, and say what arrived
#[derive(clap::Args)]
#[command(after_help = "Example:\n  git discuss sync")]
pub struct Args {}

#[derive(serde::Serialize)]
struct News {
    #[serde(flatten)]
    synced: Synced,
    arrived: Vec<Arrival>,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Exit> {
        let store = Store::discover()?;
        let upstream = store.repo.upstream()?;
        let before = store.repo.commit_id("HEAD")?;
        let mut synced = sync(&store, &upstream, &Default::default())?;
        if crate::ci::bring_in(&store, &upstream)? {
            let again = push(&store, &upstream, &Default::default())?;
            synced = Synced { merges: synced.merges + again.merges, ..again };
        }
        let news = News { synced, arrived: Archive::of(&store).arrivals(before)? };
        out.show(&store.repo, &news, |page| {
            page.line(PLAIN, format_args!("{}", what_was_done(&news.synced)));
            for arrival in &news.arrived {
                page.add(BOLD, format_args!("  {}", arrival.path))
                    .line(PLAIN, format_args!(": {}", arrival.summary()));
            }
            let next = news.arrived.first().and_then(|arrival| {
                Step::plain("diff").map(|step| step.for_file(&store.repo.as_typed(&arrival.path)))
            });
            render::next(page, next.as_deref());
        })
    }
}

fn what_was_done(Synced { upstream, merges, pushed, .. }: &Synced) -> String {
    match (*merges > 0, *pushed) {
        (true, true) => format!("Merged new commits from {upstream}, and pushed yours."),
        (true, false) => format!("Merged new commits from {upstream}. There was nothing to push."),
        (false, true) => format!("Pushed to {upstream}. There was nothing to merge."),
        (false, false) => format!("In step with {upstream}. There was nothing to merge or push."),
    }
}
