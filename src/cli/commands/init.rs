//! `git discuss init`

use crate::ci::workflows::{self, Target};
use crate::cli::exit::Exit;
use crate::cli::output::{Output, PLAIN};
use crate::error::Result;
use crate::store::Store;
use crate::store::merge::register_driver;

/// Set this clone up to merge threads; nothing else needs it
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  git discuss init\n  git discuss init --ci github")]
pub struct Args {
    /// Also write a workflow
    #[arg(long, value_name = "FORGE")]
    ci: Option<Target>,
    /// Where the workflow gets git-discuss, as https://HOST/OWNER/REPO@TAG
    #[arg(long, value_name = "URL@REF", requires = "ci")]
    ci_source: Option<String>,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Exit> {
        let store = Store::discover()?;
        let source = self.ci_source.as_deref();
        let mut written = self
            .ci
            .map(|target| workflows::write(&store.repo, target, source))
            .transpose()?
            .unwrap_or_default();
        if !written.is_empty() {
            written.extend(workflows::write_settings(&store.repo)?);
        }
        written.extend(register_driver(&store)?.then(|| ".gitattributes".to_owned()));
        let steps = self.ci.map(|target| workflows::next_steps(target, source)).unwrap_or_default();
        out.show(&store.repo, &serde_json::json!({"written": written, "next_steps": steps}), |page| {
            page.add(PLAIN, "The merge driver is registered in this clone. ")
                .line(PLAIN, "Each other clone runs `git discuss init` once.");
            if !written.is_empty() {
                page.line(PLAIN, format_args!("Written, for you to commit: {}", written.join(", ")));
            }
            if self.ci.is_none() {
                page.line(PLAIN, "`git discuss open FILE` starts a discussion.");
            }
            for step in &steps {
                page.line(PLAIN, step);
            }
        })
    }
}
