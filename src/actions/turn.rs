//! A turn, and the commands that are built from its steps.

pub mod brief;
pub mod call;
mod debate;
pub mod decide;
pub mod doctor;
mod download;
pub mod draft;
pub mod dry_run;
mod floor;
mod import;
mod job;
pub mod merge;
mod message;
mod progress;
mod report;
mod revise;
mod run;
pub mod seat;
mod session;
pub mod slash;
pub mod stage;
pub mod start;
mod subject;
pub mod summary;
mod sync;
mod typed;
mod workspace;
mod write;

pub use debate::DebateOptions;
pub use progress::{Arriving, Callee, Progress};
pub use report::{Failure, RaisedConcern, Report, Response};
pub use start::Setup;
pub use subject::Subject;
pub use workspace::{Overseer, Workspace};

use brief::Briefing;
use call::Sitting;
use draft::Draft;

use crate::archive::Discussion;
use crate::document::Entry;
use crate::document::settings::{MAX_PARTICIPANTS, names};
use crate::error::{Error, Result};
use crate::participants::task::Occasion;
use crate::providers::mask_keys;
use crate::repo::journal::Journal;
use crate::rules::mentions::ALL;
use crate::rules::route::Call;
use crate::text::clean;

#[derive(Debug, Clone, Default)]
pub struct TurnOptions {
    /// Call these and only these. With none, whoever has something waiting.
    pub names: Vec<String>,
    /// The caller's comment, which goes first.
    pub message: Option<String>,
    /// The panel is asked to answer each other.
    pub is_rebuttal: bool,
}

impl TurnOptions {
    fn occasion(&self) -> Occasion {
        if self.is_rebuttal { Occasion::Rebuttal } else { Occasion::Turn }
    }
}

impl Workspace {
    pub fn turn(&self, path: &str, options: &TurnOptions) -> Result<Report> {
        // 1. Parse, and refuse all that can be refused before a call is paid for.
        let check = |discussion: &Discussion| self.check_calls(discussion, options);
        let mut discussion = self.open_turn(path, options.message.as_deref(), check)?;
        let floor = options.names.is_empty().then(|| self.take_floor(path)).transpose()?;
        if floor.as_ref().is_some_and(|floor| floor.was_taken) {
            discussion = self.open_turn(path, None, check)?;
        }
        let mut replies = self.saved_replies(&discussion);

        // 2. Route. Whoever has a saved reply from an unfinished turn is not called again.
        let mut calls = self.route(&discussion, options)?;
        let order: Vec<String> = calls.iter().map(|call| call.name.clone()).collect();
        calls.retain(|call| !replies.iter().any(|said| said.reply.author.name == call.name));
        let (is_idle, mut failures, mut notes) =
            (calls.is_empty() && replies.is_empty(), Vec::new(), Vec::new());

        // 3. Call, in parallel. Each reply is saved as it arrives.
        if !calls.is_empty() {
            let briefing = Briefing::new(self, &discussion)?;
            let journal = Journal::of(&self.repo, path, &discussion.document);
            let turn =
                replies.iter().find_map(|said| said.reply.turn).unwrap_or(briefing.state.log.turn() + 1);
            let prepared = self.prepare(&briefing, calls, options.occasion())?;
            let (fresh, failed) = self.call(
                &briefing,
                &prepared,
                &Sitting { occasion: options.occasion(), turn, opens: None, journal: Some(journal) },
            )?;
            replies.extend(fresh);
            (failures, notes) = (failed, briefing.notes());
        }

        // 4. Append in the order called. 5. Count. 6. Promote. 7. Commit.
        replies.sort_by_key(|said| order.iter().position(|name| *name == said.reply.author.name));
        let report = self.write(path, |draft| draft.append_replies(&replies))?;
        notes.extend(is_idle.then(|| why_idle(&report)));
        Ok(report.after_calls(failures, notes))
    }

    /// The discussion as participants will read it: with typed text and the caller's comment
    /// recorded, and a decision on another text reopened. Nothing is written unless `check` passes.
    fn open_turn(
        &self,
        path: &str,
        message: Option<&str>,
        check: impl Fn(&Discussion) -> Result<()>,
    ) -> Result<Discussion> {
        self.check_writable(path)?;
        if self.commits {
            self.repo.check_index_free()?;
        }
        let draft = self.preview_turn(path, message)?;
        if draft.appended == 0 {
            return Ok(draft.discussion);
        }
        check(&draft.discussion)?;
        self.write_ahead(path, |draft| draft.open_turn(message))
    }

    fn preview_turn(&self, path: &str, message: Option<&str>) -> Result<Draft<'_>> {
        let mut draft = Draft::load(self, path)?;
        draft.open_turn(message)?;
        Ok(draft)
    }

    fn route(&self, discussion: &Discussion, options: &TurnOptions) -> Result<Vec<Call>> {
        let named = self.known_names(&options.names)?;
        let calls = discussion.calls(&discussion.state(), &named, &self.catalog);
        if calls.len() > MAX_PARTICIPANTS {
            return Err(Error::new(format!(
                "{} participants would be called, and the limit is {MAX_PARTICIPANTS}",
                calls.len()
            ))
            .hint("Name those to call."));
        }
        Ok(calls)
    }

    /// Names as typed, each of which is a participant or `all`.
    fn known_names(&self, typed: &[String]) -> Result<Vec<String>> {
        let names = names(typed);
        names
            .iter()
            .filter(|name| *name != ALL)
            .try_for_each(|name| self.catalog.participant(name).map(drop))?;
        Ok(names)
    }

    /// Goes through a turn up to the point of calling.
    fn check_calls(&self, discussion: &Discussion, options: &TurnOptions) -> Result<()> {
        let calls = self.route(discussion, options)?;
        if calls.is_empty() {
            return Ok(());
        }
        let prepared = self.prepare(&Briefing::new(self, discussion)?, calls, options.occasion())?;
        self.clear(prepared.iter().map(|call| &call.seat))
    }
}

impl Draft<'_> {
    fn open_turn(&mut self, message: Option<&str>) -> Result<()> {
        self.lapse()?;
        let Some(message) = message else { return Ok(()) };
        // A saved reply to this very comment means that this turn was cut short.
        let saved = self.workspace.saved_replies(&self.discussion);
        let is_answered = |entry: &&Entry| saved.iter().any(|said| said.reply.answers.contains(&entry.id));
        let (caller, said) = (self.workspace.caller()?, clean(&mask_keys(message)));
        let last_own =
            self.discussion.document.entries.iter().rfind(|entry| entry.author.voter() == caller.voter());
        if last_own.filter(is_answered).is_some_and(|entry| entry.body == said) {
            return Ok(());
        }
        self.act(|state, caller| decide::comment(state, caller, message, None))
    }
}

fn why_idle(report: &Report) -> String {
    let reason = match report.outcome.as_ref().filter(|_| !report.should_promote) {
        Some(outcome) => {
            format!("the discussion is {}. `git discuss reopen` takes it up again.", outcome.status)
        }
        None => "everyone has answered this text. Edit it, comment, or name someone to ask again.".to_owned(),
    };
    format!("Nobody was called: {reason}")
}
