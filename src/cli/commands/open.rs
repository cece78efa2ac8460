//! `git discuss open`

use std::path::Path;

use crate::actions::{Command, Target, Topic};
use crate::archive::Archive;
use crate::cli::dry_run::TurnFlags;
use crate::cli::exit::Exit;
use crate::cli::flags::StartFlags;
use crate::cli::output::Output;
use crate::error::{ErrorKind, Result};
use crate::store::Store;

/// Have the panel review a document or a question
#[derive(clap::Args)]
#[command(after_help = "Examples:
  git discuss open docs/cache-api.md
  git discuss open \"Postgres or SQLite?\" @claude @gpt @gemini --template question")]
pub struct Args {
    /// A markdown file, or the whole proposal as text
    #[arg(value_name = "FILE|QUESTION", value_hint = clap::ValueHint::FilePath)]
    subject: String,
    #[command(flatten)]
    start: StartFlags,
    /// Print the review, and write nothing
    #[arg(long, conflicts_with_all = ["push", "no_commit"])]
    draft: bool,
    #[command(flatten)]
    turn: TurnFlags,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Exit> {
        let setup = self.start.setup()?;
        let topic = Topic::Text(by_name(&self.subject)?.unwrap_or(self.subject));
        self.turn.send(out, Target::Typed(None), &Command::open(topic, setup, self.draft))
    }
}

/// One word that names a discussion means it, as in every other command, and is no question to pay for.
fn by_name(typed: &str) -> Result<Option<String>> {
    if typed.is_empty() || !typed.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_')) {
        return Ok(None);
    }
    let store = Store::discover()?;
    match Archive::of(&store).find(Some(typed)) {
        Ok(path) => Ok(Some(store.repo.as_typed(&path))),
        Err(error) if error.kind != ErrorKind::NotFound => Err(error),
        Err(error) => {
            let is_named = |path: &String| Path::new(path).file_stem().is_some_and(|stem| stem == typed);
            let Some(path) = store.repo.markdown_files()?.into_iter().find(is_named) else { return Ok(None) };
            Err(error.hint(format!("Did you mean {}?", store.repo.as_typed(&path))))
        }
    }
}
