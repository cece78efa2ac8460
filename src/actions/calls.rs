//! What comes before the calls of a turn, a debate and a dry run alike.

use super::comment;
use super::session::Session;
use crate::document::Entry;
use crate::document::settings::MAX_PARTICIPANTS;
use crate::error::{Error, Result};
use crate::panel::{Briefing, Occasion};
use crate::providers::mask_keys;
use crate::rules::route::Call;
use crate::store::{Discussion, Draft};
use crate::text::clean;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct TurnOptions {
    /// Call these and only these. With none, whoever has something waiting.
    pub names: Vec<String>,
    /// The caller's comment, which goes first.
    pub message: Option<String>,
    /// The panel is asked to answer each other.
    pub is_rebuttal: bool,
}

impl TurnOptions {
    pub(super) fn occasion(&self) -> Occasion {
        if self.is_rebuttal { Occasion::Rebuttal } else { Occasion::Turn }
    }
}

/// The discussion as participants will read it: with typed text and the caller's comment recorded,
/// and a decision on another text reopened. Nothing is written unless `check` passes.
pub fn ready_for_calls(
    session: &Session<'_>,
    path: &str,
    message: Option<&str>,
    check: impl Fn(&Discussion) -> Result<()>,
) -> Result<Discussion> {
    session.writer.check_writable(path)?;
    if session.store.commits() {
        session.store.repo.check_index_free()?;
    }
    let draft = preview(session, path, message)?;
    if draft.appended == 0 {
        return Ok(draft.discussion);
    }
    check(&draft.discussion)?;
    session.writer.write_ahead(path, |draft| record_message(session, draft, message))
}

/// The same in memory only.
pub fn preview<'a>(session: &Session<'a>, path: &str, message: Option<&str>) -> Result<Draft<'a>> {
    let mut draft = session.writer.draft(path)?;
    record_message(session, &mut draft, message)?;
    Ok(draft)
}

fn record_message(session: &Session<'_>, draft: &mut Draft<'_>, message: Option<&str>) -> Result<()> {
    draft.lapse()?;
    let Some(message) = message else { return Ok(()) };
    // A saved reply to this very comment means that this turn was cut short.
    let saved = session.journal(&draft.discussion).replies();
    let is_answered = |entry: &&Entry| saved.iter().any(|pending| pending.reply.answers.contains(&entry.id));
    let caller = draft.caller()?;
    let last_own =
        draft.discussion.document.entries.iter().rfind(|entry| entry.author.voter() == caller.voter());
    if last_own.filter(is_answered).is_some_and(|entry| entry.body == clean(&mask_keys(message))) {
        return Ok(());
    }
    draft.act(|state, caller| comment::entry(state, caller, message, None))
}

/// Whom the turn calls.
pub fn route(session: &Session<'_>, discussion: &Discussion, options: &TurnOptions) -> Result<Vec<Call>> {
    let catalog = &session.store.catalog;
    let calls = discussion.calls(&discussion.state(), &catalog.known_names(&options.names)?, catalog);
    if calls.len() > MAX_PARTICIPANTS {
        return Err(Error::new(format!(
            "{} participants would be called, and the limit is {MAX_PARTICIPANTS}",
            calls.len()
        ))
        .hint("Name those to call."));
    }
    Ok(calls)
}

/// Goes through a turn up to the point of calling.
pub fn check(session: &Session<'_>, discussion: &Discussion, options: &TurnOptions) -> Result<()> {
    let calls = route(session, discussion, options)?;
    if calls.is_empty() {
        return Ok(());
    }
    let panel = session.panel;
    let prepared = panel.prepare(&Briefing::new(panel, discussion)?, calls, options.occasion())?;
    panel.check_callable(&prepared.iter().map(|call| &call.panelist).collect::<Vec<_>>())
}
