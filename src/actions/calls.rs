//! What comes before the calls of a turn, a debate and a dry run alike.

use super::comment::Comment;
use super::session::Session;
use crate::document::Entry;
use crate::document::settings::MAX_PARTICIPANTS;
use crate::error::{Error, Result};
use crate::panel::{Briefing, Occasion};
use crate::providers::mask_keys;
use crate::rules::route::Call;
use crate::store::{Discussion, Draft, PendingReply};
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
    let saved = session.journal(&draft.discussion).replies();
    let message = match message {
        Some(message) if !is_repeated(draft, &saved, message)? => Some(message),
        _ => None,
    };
    // Replies to an earlier question go into the thread as they are, and whoever is due is asked anew.
    let is_overtaken = |pending: &PendingReply| {
        let state = draft.discussion.state();
        let name = std::slice::from_ref(&pending.reply.author.name);
        !draft
            .discussion
            .calls(&state, name, &session.store.catalog)
            .iter()
            .all(|call| pending.answers(call, &state))
    };
    if message.is_some() || saved.iter().any(is_overtaken) {
        draft.append_replies(&saved)?;
    }
    message
        .map_or(Ok(()), |message| draft.act(|state, caller| Comment::default().entry(state, caller, message)))
}

/// Whether this very comment began a turn that was cut short.
fn is_repeated(draft: &Draft<'_>, saved: &[PendingReply], message: &str) -> Result<bool> {
    let caller = draft.caller()?;
    let document = &draft.discussion.document;
    let last_own = document.entries.iter().rfind(|entry| entry.author.voter() == caller.voter());
    let is_unfinished = |entry: &&Entry| {
        saved.iter().any(|pending| draft.is_new(entry) || pending.reply.answers.contains(&entry.id))
    };
    Ok(last_own.filter(is_unfinished).is_some_and(|entry| entry.body == clean(&mask_keys(message))))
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
    if !calls.is_empty() && is_unwritten(discussion) {
        return Err(Error::refused(format!(
            "{}: the proposal is still the template's empty skeleton, so nobody was called",
            discussion.path
        ))
        .hint(
            "Write it into the file, above `## Discussion`. `git discuss open QUESTION` asks without one.",
        ));
    }
    Ok(calls)
}

/// Nothing but a title was added to the skeleton. Where nobody votes, a comment is question enough.
fn is_unwritten(discussion: &Discussion) -> bool {
    fn words(text: &str) -> impl Iterator<Item = &str> {
        let text = text.trim_start();
        text.strip_prefix("# ")
            .and_then(|title| title.split_once('\n'))
            .map_or(text, |(_, rest)| rest)
            .split_whitespace()
    }
    let Discussion { document, template, .. } = discussion;
    let is_asked = || {
        !discussion.state().is_voting()
            && document.entries.iter().any(|entry| entry.author.is_caller() && entry.is_comment())
    };
    words(&template.skeleton).next().is_some()
        && words(document.proposal()).eq(words(&template.skeleton))
        && !is_asked()
}

/// Goes through a turn up to the point of calling.
pub fn check(session: &Session<'_>, discussion: &Discussion, options: &TurnOptions) -> Result<()> {
    let calls = route(session, discussion, options)?;
    if calls.is_empty() {
        return Ok(());
    }
    let panel = session.panel;
    let briefing = Briefing::new(panel, discussion)?.without_background();
    let prepared = panel.prepare(&briefing, calls, options.occasion())?;
    panel.check_callable(&prepared.iter().map(|call| &call.panelist).collect::<Vec<_>>())
}
