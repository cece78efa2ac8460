//! `git discuss demo`

use std::time::Instant;

use crate::actions::{Command, Runner, Setup, Target, Topic};
use crate::cli::exit::Exit;
use crate::cli::flags::CallFlags;
use crate::cli::output::{BOLD, Output, PLAIN, Page, YELLOW};
use crate::cli::progress::attend;
use crate::cli::writing::Outcome;
use crate::error::{Context, Result};
use crate::panel::CallOptions;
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

/// Run a real turn on an example proposal, in a scratch repository
#[derive(clap::Args)]
#[command(after_help = "With no vendor's key set, it downloads a model and runs it on this machine.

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
        let json = out.json;
        listener.consent = Some(Box::new(move |question| {
            let statement = question.replacen("Download", "Downloading", 1).replace('?', ".");
            json || Page::new(None).line(PLAIN, statement).print().is_ok()
        }));
        let mut options = self.calls.options();
        let caveat = fall_back_to_test_model(&store, &mut options)?;
        caveat.iter().try_for_each(|caveat| say(&|page| page.line(YELLOW, caveat)))?;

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

/// Where the hub refuses the default local model, the demo alone makes do with the test model.
#[cfg(feature = "local")]
fn fall_back_to_test_model(store: &Store, options: &mut CallOptions) -> Result<Option<String>> {
    use crate::providers::{ModelId, Provider, local};

    let panel = Runner::new(store, options.clone(), Default::default()).panel;
    let choice = panel
        .panelist("architect", &[])?
        .choice
        .filter(|choice| choice.model.provider == Provider::Local && !choice.is_named);
    let Some(model) = choice.map(|choice| choice.model).filter(|model| !local::is_downloaded(model)) else {
        return Ok(None);
    };
    let Err(refusal) = panel.wait_for(local::pending_download(&model))? else { return Ok(None) };
    let test_model = ModelId { provider: Provider::Local, name: local::TEST_MODEL.to_owned() };
    // For the commands that the user goes on with.
    store.repo.set_config("discuss.model", &test_model.to_string())?;
    options.models = vec![test_model];
    Ok(Some(format!(
        "The default model cannot be had: {}.\nUsing the small test model {} instead. It shows how a turn works, but its judgement is not to be trusted.",
        refusal.message.trim_end_matches('.'),
        local::TEST_MODEL
    )))
}

#[cfg(not(feature = "local"))]
fn fall_back_to_test_model(_: &Store, _: &mut CallOptions) -> Result<Option<String>> {
    Ok(None)
}
