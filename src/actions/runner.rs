//! The one place where a command is carried out.

use std::sync::Arc;

use tokio_util::sync::CancellationToken;

use super::command::{Command, Target};
use super::dry_run::{self, DryRun};
use super::plan::{Setup, plan};
use super::progress::{Listener, Progress};
use super::report::Report;
use super::session::Session;
use super::subject::Topic;
use super::{act, consensus, debate, draft, new, open, relay, revise, run, turn};
use crate::archive::Archive;
use crate::document::Author;
use crate::error::{Error, Result};
use crate::panel::{CallOptions, Panel};
use crate::store::{Discussion, Store};

/// Runs commands on one thread, each to its end. They share one budget.
pub struct Runner<'s> {
    pub store: &'s Store,
    pub panel: Panel<'s>,
    progress: Arc<dyn Fn(Progress) + Send + Sync>,
    cancel: CancellationToken,
}

impl<'s> Runner<'s> {
    pub fn new(store: &'s Store, options: CallOptions, listener: Listener) -> Self {
        let Listener { progress, consent, cancel } = listener;
        let tell = progress.clone();
        let on_call = Arc::new(move |event| tell(Progress::Call(event)));
        Self { store, panel: Panel::new(store, options, on_call, consent, cancel.clone()), progress, cancel }
    }

    /// In the name of the store's caller.
    pub fn run(&self, target: Target<'_>, command: &Command) -> Result<Report> {
        self.run_in(&self.session(None), target, command)
    }

    pub fn run_as(&self, caller: Author, target: Target<'_>, command: &Command) -> Result<Report> {
        self.run_in(&self.session(Some(caller)), target, command)
    }

    fn run_in(&self, session: &Session<'_>, target: Target<'_>, command: &Command) -> Result<Report> {
        let earlier_requests = self.panel.requests();
        let path = || command.find(Archive::of(self.store), target);
        let report = match command {
            Command::New { subject, setup } => new::start(session, subject, setup),
            Command::Open { topic, setup } => open::open(session, topic, setup),
            Command::Draft { topic, setup } => draft::review(session, topic, setup),
            Command::Turn(options) => turn::take(session, &path()?, options),
            Command::Run { may_revise } => run::run(session, &path()?, *may_revise, true),
            Command::CatchUp => run::run(session, &path()?, false, false),
            Command::Revise(options) => revise::revise(session, &path()?, options),
            Command::Debate(options) => match (target, &options.question) {
                (Target::Typed(None), Some(question)) => debate::start_about(session, question, options),
                _ => debate::start(session, &path()?, options),
            },
            Command::Next => debate::next_round(session, &path()?),
            Command::Stop => debate::stop(session, &path()?),
            Command::Consensus => consensus::sum_up(session, &path()?),
            Command::Relay(said) => relay::relay(session, &path()?, said),
            Command::Act(action, text) => act::act(session, &path()?, action, text),
            Command::ActOnSeen { revision, action, text } => {
                act::act_on(session, &path()?, action, text, Some(revision))
            }
            Command::Recount => session.write(&path()?, |draft| draft.lapse()),
        }?;
        Ok(Report { usage: self.panel.spent_after(earlier_requests), ..report })
    }

    /// What `open` or `turn` would send. It sends nothing and writes nothing.
    pub fn dry_run(&self, target: Target<'_>, command: &Command) -> Result<DryRun> {
        let session = self.session(None);
        match command {
            Command::Open { topic, setup } => dry_run::of_open(&session, topic, setup),
            Command::Draft { topic, setup } => dry_run::of_draft(&session, topic, setup),
            Command::Turn(options) => {
                dry_run::of_turn(&session, &command.find(Archive::of(self.store), target)?, options)
            }
            _ => Err(Error::new("only a turn has a dry run")),
        }
    }

    /// The discussion that `open` would start or go on with.
    pub fn preview(&self, topic: &Topic, setup: &Setup, is_draft: bool) -> Result<Discussion> {
        let session = self.session(None);
        if is_draft {
            return Ok(draft::plan(&session, topic, setup)?.discussion);
        }
        Ok(plan(&session, &topic.subject(&self.store.repo)?, setup)?.discussion)
    }

    fn session(&self, caller: Option<Author>) -> Session<'_> {
        Session::new(self.store, &self.panel, caller, &*self.progress, &self.cancel)
    }
}
