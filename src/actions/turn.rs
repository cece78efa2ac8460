//! A turn, in its seven steps.

use super::act::{Action, act};
use super::calls::{self, TurnOptions};
use super::comment::Comment;
use super::people;
use super::reopen::how_to_reopen;
use super::report::Report;
use super::session::Session;
use crate::document::Entry;
use crate::document::record::Standing;
use crate::error::Result;
use crate::panel::{Briefing, Replies};
use crate::rules::route::Call;
use crate::store::{CallLock, Discussion, Draft};

pub fn take(session: &Session<'_>, path: &str, options: &TurnOptions) -> Result<Report> {
    // A person among the names is asked in the comment, and nobody is called in their place.
    match people::in_message(session, path, options)? {
        Some(TurnOptions { names, message: Some(text), .. }) if names.is_empty() => {
            act(session, path, &Action::Comment(Comment::default()), &text)
        }
        others => take_steps(session, path, others.as_ref().unwrap_or(options)),
    }
}

fn take_steps(session: &Session<'_>, path: &str, options: &TurnOptions) -> Result<Report> {
    // 1. Parse, and refuse all that can be refused before a call is paid for.
    let (discussion, _lock) = parse(session, path, options)?;

    // 2. Route the mentions, and find who else is due.
    let due = calls::route(session, &discussion, options)?;

    // 3. Call them in parallel, and have the concerns that repeat each other grouped.
    let mut replies = call(session, &discussion, due, options)?;
    let grouping = group(session, &mut replies, || session.writer.draft(path))?;
    let is_idle = replies.answered.is_empty() && replies.failures.is_empty();

    // 4. Append their replies. 5. Count. 6. Promote. 7. Commit. Every write ends in the last three.
    let mut report = session.write(path, |draft| {
        draft.append_replies(&replies.answered)?;
        grouping.clone().map_or(Ok(()), |event| draft.append(event))
    })?;

    report = report.after_calls(replies.failures, replies.notes);
    report.notes.extend(is_idle.then(|| why_idle(&report)));
    Ok(report)
}

/// A turn that calls whoever is due waits for another that does, and then reads the file again.
fn parse(session: &Session<'_>, path: &str, options: &TurnOptions) -> Result<(Discussion, Option<CallLock>)> {
    let check = |discussion: &Discussion| calls::check(session, discussion, options);
    let mut discussion = calls::ready_for_calls(session, path, options.message.as_deref(), check)?;
    let lock = options.names.is_empty().then(|| session.lock_calls(path)).transpose()?;
    if lock.as_ref().is_some_and(|lock| lock.has_waited) {
        discussion = calls::ready_for_calls(session, path, None, check)?;
    }
    Ok((discussion, lock))
}

/// Each reply is saved as it arrives, and whoever has answered the same in an unfinished turn is not called again.
fn call(
    session: &Session<'_>,
    discussion: &Discussion,
    mut due: Vec<Call>,
    options: &TurnOptions,
) -> Result<Replies> {
    let order: Vec<String> = due.iter().map(|call| call.name.clone()).collect();
    let journal = session.journal(discussion);
    let saved = journal.replies();
    let state = discussion.state();
    let saved_for = |call: &Call| saved.iter().find(|pending| pending.answers(call, &state));
    let unfinished_turn = due.iter().filter_map(saved_for).find_map(|pending| pending.reply.turn);
    due.retain(|call| saved_for(call).is_none());
    let mut replies = Replies::default();
    if !due.is_empty() {
        let briefing = Briefing::new(session.panel, discussion)?;
        let turn = unfinished_turn.unwrap_or(state.log.turn() + 1);
        let prepared = session.panel.prepare(&briefing, due, options.occasion())?;
        replies = session
            .panel
            .call(&briefing, &prepared, turn, |pending| journal.save(&pending.reply, pending))?;
    }
    replies.answered.splice(0..0, saved);
    replies.answered.sort_by_key(|pending| order.iter().position(|name| *name == pending.reply.author.name));
    Ok(replies)
}

/// If that fails, the concerns are shown as they came. `read` gives the discussion that they are for.
pub(super) fn group<'s>(
    session: &Session<'s>,
    replies: &mut Replies,
    read: impl FnOnce() -> Result<Draft<'s>>,
) -> Result<Option<Entry>> {
    let raising: Vec<&Entry> = replies
        .answered
        .iter()
        .map(|pending| &pending.reply)
        .filter(|reply| reply.model.is_some() && !reply.concerns.is_empty())
        .collect();
    if raising.is_empty() {
        return Ok(None);
    }
    let mut draft = read()?;
    // After a refused commit, the file has the replies and their grouping.
    if raising.iter().all(|reply| draft.discussion.document.holds(reply)) {
        return Ok(None);
    }
    draft.append_replies(&replies.answered)?;
    match session.panel.group(&draft.discussion, &raising) {
        Err(error) if !error.is_interrupted() => {
            replies
                .notes
                .push(format!("The concerns are not grouped, as the moderator failed: {}", error.message));
            Ok(None)
        }
        grouped => grouped,
    }
}

pub(super) fn why_idle(report: &Report) -> String {
    let logged = report.outcome.as_ref().map(|outcome| outcome.status.as_str());
    let is_ended_by_hand = logged != Some(&report.status) && Standing::of(&report.status).has_ended();
    let reason = if (logged.is_some() || is_ended_by_hand) && !report.should_promote {
        format!("the discussion is {}. {}", report.status, how_to_reopen(is_ended_by_hand))
    } else {
        "everyone has answered this text. Edit it, comment, or name someone to ask again.".to_owned()
    };
    format!("Nobody was called: {reason}")
}
