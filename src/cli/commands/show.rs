//! `git discuss show`

use crate::archive::Archive;
use crate::archive::status::StatusWithLog;
use crate::cli::exit::Exit;
use crate::cli::flags::FileArg;
use crate::cli::output::{DIM, Output};
use crate::cli::render;
use crate::error::Result;
use crate::store::Store;

/// Read the proposal and its thread
#[derive(clap::Args)]
#[command(after_help = "Example:\n  git discuss show cache-api --thread")]
pub struct Args {
    #[command(flatten)]
    file: FileArg,
    /// Leave the proposal out
    #[arg(long)]
    thread: bool,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Exit> {
        let store = Store::discover()?;
        let discussion = store.load(&self.file.find(&store)?)?;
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
                crate::cli::status::write(page.gap(), &status);
            },
        )
    }
}
