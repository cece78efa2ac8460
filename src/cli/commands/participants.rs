//! `git discuss participants`

use crate::actions::doctor::profile;
use crate::actions::{Listener, Runner};
use crate::cli::exit::Exit;
use crate::cli::flags::CallFlags;
use crate::cli::output::{BOLD, DIM, Output, PLAIN, RED};
use crate::error::Result;
use crate::store::Store;
use crate::text::columns;

/// List the personas and programs
#[derive(clap::Args)]
#[command(after_help = "Example:\n  git discuss participants")]
pub struct Args {
    #[command(flatten)]
    calls: CallFlags,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Exit> {
        let store = Store::anywhere()?;
        let runner = Runner::new(&store, self.calls.options(), Listener::default());
        let profiles: Vec<_> =
            store.catalog.participant_names().iter().map(|name| profile(&runner, name, &[])).collect();
        out.show(&store.repo, &profiles, |page| {
            let width = profiles.iter().map(|profile| columns(&profile.name)).max().unwrap_or(0) + 3;
            for profile in &profiles {
                page.cell(BOLD, &format!("@{}", profile.name), width);
                match &profile.problem {
                    Some(problem) if profile.model.is_none() => page.line(RED, problem),
                    _ => {
                        let details: Vec<&str> = [&profile.source, &profile.model]
                            .into_iter()
                            .flatten()
                            .map(String::as_str)
                            .collect();
                        page.add(PLAIN, &profile.description)
                            .add(PLAIN, if profile.description.is_empty() { "" } else { "  " })
                            .line(DIM, details.join(", "))
                    }
                };
            }
        })
    }
}
