//! `git discuss web`

use serde_json::json;
use tokio_util::sync::CancellationToken;

use crate::archive::Archive;
use crate::cli::exit::Exit;
use crate::cli::flags::{CallFlags, FileArg};
use crate::cli::interrupt;
use crate::cli::output::{DIM, Output, PLAIN, Page};
use crate::error::{Error, Result};
use crate::store::Store;
use crate::web::Server;

const FILE_HELP: &str = "Shown first [default: the list]";

/// Read and take part in your browser, until Ctrl-C
#[derive(clap::Args)]
#[command(after_help = "The budget holds for each action.

Examples:
  git discuss web cache-api
  git discuss web --no-open --port 8421")]
#[command(mut_arg("file", |file| file.help(FILE_HELP)))]
pub struct Args {
    #[command(flatten)]
    file: FileArg,
    /// Only print the link
    #[arg(long)]
    no_open: bool,
    /// On 127.0.0.1; 0 is any [default: one for each repository]
    #[arg(long)]
    port: Option<u16>,
    /// The site's heading
    #[arg(long, default_value = "Decision log")]
    title: String,
    #[command(flatten)]
    calls: CallFlags,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Exit> {
        let store = Store::discover()?;
        let path = self.file.file.as_deref().map(|typed| find(&store, typed)).transpose()?;
        let stop = CancellationToken::new();
        interrupt::cancel_on_signal(stop.clone())?;
        let server = Server::bind(&store.repo, self.port, &self.title, self.calls.options())?;
        let link = server.link(path.as_deref());
        out.show(&store.repo, &json!({"url": link}), |page| {
            page.line(PLAIN, &link);
        })?;
        Page::new(None)
            .line(DIM, "Whoever has this link can act as you. Ctrl-C stops the server.")
            .print_to_stderr();
        if !self.no_open
            && let Err(error) = open::that_detached(server.link_for_one_use(path.as_deref())?)
        {
            out.warn(
                &Error::new(format!("no browser could be started: {error}")).hint("Open the link yourself."),
            );
        }
        server.run(&stop).map(|()| Exit::Interrupted)
    }
}

/// A record with no thread has a page too.
fn find(store: &Store, typed: &str) -> Result<String> {
    let is_record = |path: &String| store.repo.is_record(path) && store.repo.exists(path);
    store.repo.relative(typed).ok().filter(is_record).map_or_else(|| Archive::of(store).find(Some(typed)), Ok)
}
