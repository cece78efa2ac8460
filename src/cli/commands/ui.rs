//! `git discuss ui`

use std::sync::Arc;

use tokio_util::sync::CancellationToken;

use crate::cli::exit::Exit;
use crate::cli::flags::{CallFlags, FileArg};
use crate::cli::interrupt;
use crate::cli::output::{Output, PLAIN, Page};
use crate::error::{Error, Result};
use crate::store::Store;
use crate::tui::{self, App};

const FILE_HELP: &str = "Shown first [default: the latest undecided one]";

/// Read and take part in a terminal interface
#[derive(clap::Args)]
#[command(after_help = "Example:\n  git discuss ui cache-api\n\nInside, F1 lists the commands and keys.")]
#[command(mut_arg("file", |file| file.help(FILE_HELP)))]
pub struct Args {
    #[command(flatten)]
    file: FileArg,
    #[command(flatten)]
    calls: CallFlags,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Exit> {
        if out.json {
            return Err(Error::new("`ui` prints no JSON").hint("`git discuss status --json` does."));
        }
        let store = Store::discover()?;
        let path = self.file.file.is_some().then(|| self.file.find(&store)).transpose()?;
        let mut page = Page::new(Some(&store.repo));
        let quit = CancellationToken::new();
        interrupt::cancel_on_signal(quit.clone())?;
        let mut app = App::new(Arc::new(Store::discover), self.calls.options(), path, page.colour);
        let ended = tui::run(&mut app, &quit);
        for text in app.unsent() {
            page.line(PLAIN, format_args!("Not sent: {text}"));
        }
        // After a hang-up there is nowhere to print.
        let _ = page.print();
        ended.map(|()| if quit.is_cancelled() { Exit::Interrupted } else { Exit::Done })
    }
}
