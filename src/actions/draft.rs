//! The turn that `open` or `review` would take, with nothing written.

use super::plan::{Plan, Setup, first_turn, work_out};
use super::report::Report;
use super::session::Session;
use super::subject::{Subject, Topic, place};
use super::turn::{group, why_idle};
use super::{calls, related};
use crate::archive::concerns::Places;
use crate::document::Document;
use crate::error::{Error, Result};
use crate::panel::Briefing;
use crate::repo::range::ends_of;
use crate::store::{Discussion, Draft, Written};

pub fn review(session: &Session<'_>, topic: &Topic, setup: &Setup) -> Result<Report> {
    let plan = plan(session, topic, setup)?;
    let options = first_turn(session, &plan, setup)?;
    let due = calls::route(session, &plan.discussion, &options)?;
    let is_idle = due.is_empty();
    let briefing = Briefing::new(session.panel, &plan.discussion)?;
    let prepared = session.panel.prepare(&briefing, due, options.occasion())?;
    let mut replies = session.panel.call(&briefing, &prepared, briefing.state.log.turn() + 1, |_| ())?;

    let unwritten = || Draft::unwritten(session.store, plan.discussion.clone());
    let grouping = group(session, &mut replies, unwritten)?;
    let mut draft = unwritten()?;
    draft.append_replies(&replies.answered)?;
    grouping.map_or(Ok(()), |event| draft.append(event))?;
    let reviewed = draft.discussion.clone();
    let mut report = Report::of(Written { draft, commit: None }).after_calls(replies.failures, replies.notes);
    // The file has not gained the front matter, so its lines are counted without.
    if let Some(source) = &plan.source {
        let on_disk = Discussion { document: Document::plain(source)?, ..reviewed.clone() };
        let (places, state) = (Places::new(&session.store.repo, &on_disk), reviewed.state());
        report.open_concerns = state.concerns.open().map(|concern| places.concern(&state, concern)).collect();
        report.problems = places.open_problems(&state);
    }
    report.notes.extend(is_idle.then(|| why_idle(&report)));
    report.notes.push("This is a draft: nothing was written, and its votes decide nothing.".to_owned());
    // No file has these replies, so no command could act on them.
    Ok(Report { draft: true, next: None, ..report })
}

/// The discussion as the panel will read it. One that exists keeps its thread.
pub fn plan(session: &Session<'_>, topic: &Topic, setup: &Setup) -> Result<Plan> {
    let store = session.store;
    let committed = topic.subject(&store.repo)?;
    let (path, _) = place(store, &committed)?;
    if store.repo.exists(&path) && store.repo.head()?.blob(&path).is_none() && store.repo.is_ignored(&path) {
        return Err(Error::new(format!("{path} is ignored by git, so it is sent to nobody"))
            .hint("Move it, or change .gitignore."));
    }
    let subject = with_uncommitted(session, &committed)?;
    let known = if store.repo.exists(&path) { &committed } else { &subject };
    let mut plan = work_out(session, known, setup, |_| Ok(None))?;
    if plan.exists {
        let mut document = calls::preview(session, &path, None)?.discussion.document;
        related::take_over(&mut document.settings, &plan.discussion);
        if let Subject::Range(range) = subject {
            document.settings.range = range;
        }
        let mut draft = Draft::unwritten(store, store.resolve_unvetted(&path, document)?)?;
        draft.lapse()?;
        plan.discussion = draft.discussion;
    }
    plan.discussion.path = path;
    Ok(plan)
}

/// A range that ends with what is checked out goes on to the work tree.
fn with_uncommitted(session: &Session<'_>, subject: &Subject) -> Result<Subject> {
    let repo = &session.store.repo;
    let Subject::Range(range) = subject else { return Ok(subject.clone()) };
    let (base, head) = ends_of(range)?;
    let checked_out = repo.commit_id("HEAD")?;
    if repo.tip_of(head)? != checked_out {
        return Ok(subject.clone());
    }
    let work_tree = repo.work_tree_commit()?;
    Ok(if work_tree == checked_out {
        subject.clone()
    } else {
        Subject::Range(format!("{base}...{work_tree}"))
    })
}
