//! `git discuss demo`

use std::time::Instant;

use crate::actions::{Command, Listener, Runner, Setup, Target, Topic};
use crate::cli::exit::Exit;
use crate::cli::flags::CallFlags;
use crate::cli::output::{BOLD, Output, PLAIN, Page, YELLOW};
use crate::cli::progress::attend;
use crate::cli::writing::Outcome;
use crate::error::{Context, Result};
use crate::providers::ModelId;
use crate::repo::Repo;
use crate::store::Store;

const PROPOSAL: &str = "docs/cache-api.md";
const FILES: [(&str, &str); 2] = [
    (PROPOSAL, include_str!("../../../templates/demo/proposal.md")),
    ("src/cache.js", include_str!("../../../templates/demo/cache.txt")),
];
const SETTINGS: [(&str, &str); 4] = [
    ("user.name", "Demo"),
    ("user.email", "demo@example.com"),
    ("commit.gpgSign", "false"),
    ("core.hooksPath", ".git/hooks"),
];

/// Run a real turn in a scratch repository
#[derive(clap::Args)]
#[command(after_help = "With no key, it offers your agent programs or Ollama, or else downloads a model.

Example:
  git discuss demo")]
pub struct Args {
    #[command(flatten)]
    calls: CallFlags,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Exit> {
        let folder =
            tempfile::Builder::new().prefix("git-discuss-demo-").tempdir().context("a scratch folder")?;
        let store = Store::new(example_repository(folder.path())?);
        let (mut listener, live) = attend(&store.repo, out.json)?;
        let say = |write: &dyn Fn(&mut Page) -> &mut Page| {
            if out.json { Ok(()) } else { write(&mut Page::new(None)).print() }
        };
        let mut options = self.calls.options();
        // The user is asked about their own programs, but not about a download.
        let asking = Listener { consent: listener.consent.take(), ..Listener::default() };
        let Start { model, caveat, download } = Start::choose(&Runner::new(&store, options.clone(), asking))?;
        options.models.extend(model);
        caveat.iter().try_for_each(|caveat| say(&|page| page.line(YELLOW, caveat)))?;
        download.iter().try_for_each(|download| say(&|page| page.line(PLAIN, download)))?;

        let began = Instant::now();
        let open = Command::Open { topic: Topic::Text(PROPOSAL.to_owned()), setup: Setup::default() };
        let report = Runner::new(&store, options, listener).run(Target::Typed(None), &open);
        live.finish();
        let outcome = Outcome {
            extra: serde_json::json!({"repository": folder.path(), "caveat": caveat}),
            ..report?.into()
        };
        let exit = outcome.print(out, &store.repo, began)?;
        let commit = store.repo.show_last_commit()?;
        let folder = folder.keep();
        say(&|page| {
            page.end()
                .line(PLAIN, commit.trim_end())
                .gap()
                .add(PLAIN, "The repository is yours to go on in: ")
                .line(BOLD, format_args!("cd {}", shell_words::quote(&folder.to_string_lossy())))
        })?;
        Ok(exit)
    }
}

fn example_repository(folder: &std::path::Path) -> Result<Repo> {
    let repo = Repo::create(folder)?;
    SETTINGS.iter().try_for_each(|(key, value)| repo.set_config(key, value))?;
    FILES.iter().try_for_each(|(path, text)| repo.write(&repo.lock()?, path, None, text).map(drop))?;
    repo.commit_everything("Propose a response cache")?;
    Repo::open(folder)
}

/// The model that the demo names for itself, and what the user is told of it.
#[derive(Default)]
struct Start {
    model: Option<ModelId>,
    caveat: Option<String>,
    download: Option<String>,
}

impl Start {
    fn choose(runner: &Runner<'_>) -> Result<Self> {
        let choice = runner.panel.panelist("architect", &[])?.choice;
        match (runner.panel.accepted_offer(), choice) {
            (Some(model), _) => Ok(Self { model: Some(model.clone()), ..Self::default() }),
            #[cfg(feature = "local")]
            (None, Some(choice)) if choice.is_last_resort() => Self::embedded(runner, choice.model),
            _ => Ok(Self::default()),
        }
    }

    /// Where the hub refuses the default model, the demo alone makes do with the test model.
    #[cfg(feature = "local")]
    fn embedded(runner: &Runner<'_>, model: ModelId) -> Result<Self> {
        use crate::providers::local::{TEST_MODEL, pending_download};

        let (model, pending, caveat) = match runner.panel.wait_for(pending_download(&model))? {
            Ok(pending) => (model, pending, None),
            Err(refusal) => {
                let model = ModelId { name: TEST_MODEL.to_owned(), ..model };
                // For the commands that the user goes on with.
                runner.store.repo.set_config("discuss.model", &model.to_string())?;
                let caveat = format!(
                    "The default model cannot be had: {}.\nUsing the small test model {TEST_MODEL} instead. It shows how a turn works, but its judgement is not to be trusted.",
                    refusal.message.trim_end_matches('.')
                );
                let pending = runner.panel.wait_for(pending_download(&model))??;
                (model, pending, Some(caveat))
            }
        };
        let download = pending.map(|download| format!("Downloading {download} to run on this machine."));
        Ok(Self { model: Some(model), caveat, download })
    }
}
