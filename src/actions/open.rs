//! Starting a discussion unless it exists, and taking a turn. `review` is this for a range of commits.

use super::plan::{Setup, create, first_turn, plan};
use super::progress::Progress;
use super::report::Report;
use super::session::Session;
use super::subject::Topic;
use super::{calls, people, related, turn};
use crate::error::Result;

const ONLY_A_TITLE: &str = "That title was the whole proposal. Write more into the file, then take a turn. \
    `git discuss new TITLE` starts one without a call.";

pub fn open(session: &Session<'_>, topic: &Topic, setup: &Setup) -> Result<Report> {
    let subject = topic.subject(&session.store.repo)?;
    let plan = plan(session, &subject, setup)?;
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
    report.notes.extend((!plan.exists && subject.is_bare_title()).then(|| ONLY_A_TITLE.to_owned()));
    Ok(report)
}
