//! Starting a discussion unless it exists, and taking a turn. `review` is this for a range of commits.

use super::plan::{Setup, create, first_turn, plan};
use super::progress::Progress;
use super::report::Report;
use super::session::Session;
use super::subject::Topic;
use super::{calls, people, related, turn};
use crate::error::Result;

pub fn open(session: &Session<'_>, topic: &Topic, setup: &Setup) -> Result<Report> {
    let plan = plan(session, &topic.subject(&session.store.repo)?, setup)?;
    let options = first_turn(session, &plan, setup)?;
    if plan.exists {
        people::add_reviewers(session, &plan.discussion.path, &setup.people())?;
    } else {
        calls::check(session, &plan.discussion, &options)?;
        create(session, &plan)?;
    }
    let path = &plan.discussion.path;
    if plan.is_amended {
        session.write(path, |draft| {
            related::take_over(&mut draft.discussion.document.settings, &plan.discussion);
            draft.is_edited = true;
            Ok(())
        })?;
    }
    (session.progress)(Progress::Opened(path.clone()));
    let mut report = turn::take(session, path, &options)?;
    report.notes.extend(plan.changed_key());
    Ok(report)
}
