//! `git discuss diff`

use crate::archive::Archive;
use crate::cli::exit::Exit;
use crate::cli::flags::FileArg;
use crate::cli::output::{BOLD, Output, PLAIN};
use crate::cli::render;
use crate::error::Result;
use crate::store::Store;

/// Show what is new since you last spoke
#[derive(clap::Args)]
#[command(after_help = "Example:\n  git discuss diff cache-api")]
pub struct Args {
    #[command(flatten)]
    file: FileArg,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Exit> {
        let store = Store::discover()?;
        let since =
            Archive::of(&store).since_last_word(&store.load(&self.file.find(&store)?)?, &store.caller()?)?;
        out.show(&store.repo, &since, |page| {
            let when = since
                .since
                .as_ref()
                .map_or("you have not spoken yet, so all of it is new".to_owned(), |entry| {
                    format!("since you spoke at {}", entry.at)
                });
            page.add(BOLD, &since.path).line(PLAIN, format_args!("  {when}")).gap();
            match since.diff.as_deref() {
                None => {
                    page.line(
                        PLAIN,
                        "The proposal has changed, but no commit here has the text that you read.",
                    );
                }
                Some("") if since.changed => {
                    page.line(PLAIN, "The code under review has changed.");
                }
                Some("") => {
                    page.line(PLAIN, "The proposal is unchanged.");
                }
                Some(diff) => render::changes(page, diff),
            }
            since.entries.iter().for_each(|entry| render::entry(page, entry));
        })
    }
}
