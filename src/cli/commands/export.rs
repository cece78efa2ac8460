//! `git discuss export`

use std::path::PathBuf;

use crate::archive::Archive;
use crate::cli::exit::Exit;
use crate::cli::output::{Output, PLAIN};
use crate::error::Result;
use crate::site;
use crate::store::Store;
use crate::text::plural;

/// Write all discussions as a static web site
#[derive(clap::Args)]
#[command(after_help = "Example:\n  git discuss export --output public")]
pub struct Args {
    /// The site's folder; your files in it stay
    #[arg(short, long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    output: PathBuf,
    /// The site's heading
    #[arg(long, default_value = "Decision log")]
    title: String,
    /// Leave out each proposal's earlier texts, and with them what authors have taken out
    #[arg(long)]
    no_revisions: bool,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Exit> {
        let store = Store::discover()?;
        let export = site::export(Archive::of(&store), &self.output, &self.title, !self.no_revisions)?;
        export.broken.iter().for_each(|broken| out.warn(&broken.error));
        out.show(&store.repo, &export, |page| {
            let (discussions, files) = (plural(export.pages.len(), "discussion"), &export.files);
            let (written, removed) = (plural(files.written.len(), "file"), files.removed.len());
            page.line(
                PLAIN,
                format_args!(
                    "Exported {discussions}: {written} written, {} unchanged, {removed} removed.\nOpen {}",
                    files.unchanged, export.index
                ),
            );
        })
    }
}
