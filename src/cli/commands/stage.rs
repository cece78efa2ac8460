//! `git discuss stage`

use std::path::PathBuf;

use crate::actions::Runner;
use crate::actions::stage::{append_to, call_alone};
use crate::archive::Archive;
use crate::archive::status::Parsed;
use crate::cli::editor::read_stdin;
use crate::cli::exit::Exit;
use crate::cli::flags::CallFlags;
use crate::cli::output::{Output, print};
use crate::cli::progress::attend;
use crate::document::MAX_FILE;
use crate::document::settings::names;
use crate::error::{Error, Result};
use crate::repo::read_text;
use crate::rules::count::count;
use crate::rules::promote::promote;
use crate::store::Store;

/// Run one step of a turn, from stdin to stdout
#[derive(clap::Args)]
#[command(after_help = "Example:
  git discuss stage parse < docs/cache-api.md | git discuss stage count | git discuss stage promote")]
pub struct Args {
    /// The input's file, for its links and context
    #[arg(long, global = true, value_name = "FILE")]
    path: Option<String>,
    #[command(subcommand)]
    step: Step,
}

#[derive(clap::Subcommand)]
enum Step {
    /// Markdown to the JSON of `status`
    Parse,
    /// Parse's output to whom to call
    Route {
        /// Only these
        #[arg(value_name = "@NAME")]
        names: Vec<String>,
    },
    /// Markdown to one participant's reply
    Call {
        name: String,
        /// What it is asked [default: its mentions]
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        callout: Option<String>,
        #[command(flatten)]
        calls: CallFlags,
    },
    /// Markdown to markdown with replies
    Append {
        /// A JSON list of call's outputs
        #[arg(long, value_name = "PATH")]
        responses: PathBuf,
    },
    /// Parse's output to votes and consensus
    Count,
    /// Count's output to the new status
    Promote,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Exit> {
        let store = Store::anywhere()?;
        let path = self.path.map_or(Ok("stdin".to_owned()), |path| store.repo.relative(&path))?;
        // As JSON, a thread takes a few times the room.
        let json = || read_stdin(8 * MAX_FILE);
        let parsed = |store: &Store| {
            let parsed: Parsed = from_json(&json()?, "stdin is not the output of `stage parse`")?;
            parsed.into_discussion(Archive::of(store))
        };
        match self.step {
            Step::Parse => {
                let discussion = store.parse(&path, &read_stdin(MAX_FILE)?)?;
                out.print_json(&Archive::of(&store).status(&discussion).with_log(&discussion))
            }
            Step::Route { names: named } => {
                let discussion = parsed(&store)?;
                let calls = discussion.calls(&discussion.state(), &names(&named), &store.catalog);
                let callouts: serde_json::Map<_, _> = calls
                    .iter()
                    .filter_map(|call| Some((call.name.clone(), call.callout()?.into())))
                    .collect();
                let names: Vec<_> = calls.iter().map(|call| &call.name).collect();
                out.print_json(&serde_json::json!({"participants_to_call": names, "callouts": callouts}))
            }
            Step::Call { name, callout, calls } => {
                let discussion = store.parse(&path, &read_stdin(MAX_FILE)?)?;
                let (listener, live) = attend(&store.repo, true)?;
                let reply =
                    call_alone(&Runner::new(&store, calls.options(), listener), &discussion, &name, callout);
                live.finish();
                out.print_json(&reply?)
            }
            Step::Append { responses } => {
                let listed = read_text(&responses).map_err(|error| error.about(responses.display()))?;
                let replies = from_json(
                    listed.trim_start_matches('\u{feff}'),
                    format_args!("{} is not a list of `stage call`'s outputs", responses.display()),
                )?;
                print(&append_to(&store, &path, read_stdin(MAX_FILE)?, replies)?).map(|()| Exit::Done)
            }
            Step::Count => out.print_json(&count(&parsed(&store)?.state())),
            Step::Promote => {
                out.print_json(&promote(&from_json(&json()?, "stdin is not the output of `stage count`")?))
            }
        }
    }
}

fn from_json<T: serde::de::DeserializeOwned>(json: &str, complaint: impl std::fmt::Display) -> Result<T> {
    serde_json::from_str(json).map_err(|error| Error::new(error.to_string()).about(complaint))
}
