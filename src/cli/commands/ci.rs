//! `git discuss ci`

use serde_json::json;
use tokio_util::sync::CancellationToken;

use crate::ci::{self, defuse};
use crate::cli::exit::Exit;
use crate::cli::interrupt;
use crate::cli::output::{Output, print};
use crate::error::{Error, Result};
use crate::forge::State;

/// Review a pull request from a CI job, and set its status
///
/// `git discuss init --ci` writes a workflow that runs this.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  git discuss ci\n  git discuss ci --check")]
pub struct Args {
    /// Exit with 1 until the pull request may merge
    #[arg(long)]
    check: bool,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Exit> {
        let cancel = CancellationToken::new();
        interrupt::cancel_on_signal(cancel.clone())?;
        let defused = |error: Error| Error {
            message: defuse::for_log(&error.message),
            hint: error.hint.as_deref().map(defuse::for_log),
            ..error
        };
        let Some(outcome) = ci::run(&cancel).map_err(defused)? else {
            ci::log("This job is not for an open pull request.");
            return if out.json { out.print_json(&json!(null)) } else { Ok(Exit::Done) };
        };
        let (state, reason) = outcome.gate.outcome();
        if out.json {
            let (commit, discussions) = (outcome.commit.to_string(), &outcome.gate.verdicts);
            let value =
                json!({ "state": state, "reason": reason, "commit": commit, "discussions": discussions });
            print(&defuse::json_for_log(&value))?;
        } else {
            print(&(defuse::for_log(&outcome.gate.plain()) + "\n"))?;
        }
        Ok(match state {
            _ if cancel.is_cancelled() => Exit::Interrupted,
            State::Error => Exit::Error,
            _ if outcome.gate.has_failed_calls() => Exit::Partial,
            State::Pending | State::Failure if self.check => Exit::No,
            _ => Exit::Done,
        })
    }
}
