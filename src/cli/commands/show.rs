//! `git discuss show`

use crate::archive::Archive;
use crate::archive::concerns::Places;
use crate::archive::status::StatusWithLog;
use crate::cli::exit::Exit;
use crate::cli::flags::file_and_ids;
use crate::cli::output::{DIM, Output};
use crate::cli::{concerns, render};
use crate::error::{Error, Result};
use crate::store::Store;

/// Read the proposal and its thread, or one concern
#[derive(clap::Args)]
#[command(
    override_usage = "git discuss show [OPTIONS] [FILE] [ID]",
    after_help = "Examples:\n  git discuss show cache-api --thread\n  git discuss show k3v9xa"
)]
pub struct Args {
    /// The discussion, and a concern's id
    #[arg(num_args = 0..=2, value_name = "FILE|ID", value_hint = clap::ValueHint::FilePath)]
    words: Vec<String>,
    /// Leave the proposal out
    #[arg(long)]
    thread: bool,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Exit> {
        let store = Store::discover()?;
        let (path, ids) = file_and_ids(&store, &self.words)?;
        let discussion = store.load(&path)?;
        match ids {
            [] => {}
            [id] => {
                let detail = Places::new(&store.repo, &discussion).detail(&discussion.state(), id)?;
                return out.show(&store.repo, &detail, |page| concerns::detail(page, &detail));
            }
            _ => {
                return Err(Error::new("`show` takes one concern")
                    .hint("`git discuss status` shows all that are open."));
            }
        }
        let status = Archive::of(&store).status(&discussion);
        let document = &discussion.document;
        #[derive(serde::Serialize)]
        struct Shown<'a> {
            #[serde(flatten)]
            status: StatusWithLog<'a>,
            proposal: &'a str,
        }
        out.show(
            &store.repo,
            &Shown { status: status.with_log(&discussion), proposal: document.proposal() },
            |page| {
                let rule = "─".repeat(page.width.unwrap_or(72));
                if !self.thread {
                    page.markdown(document.proposal(), 0).gap().line(DIM, &rule);
                }
                document.entries.iter().for_each(|entry| render::entry(page, entry));
                if !document.entries.is_empty() {
                    page.gap().line(DIM, &rule);
                }
                crate::cli::status::write(page.gap(), &status, true);
            },
        )
    }
}
