//! Having the moderator sum up a discussion. That is never a vote.

use super::report::Report;
use super::session::Session;
use super::summary::{Summary, schema};
use crate::document::Event;
use crate::error::{Error, Result};
use crate::panel::{Assignment, Done, MODERATOR};

const TASK: &str = include_str!("../../templates/prompts/summary.md");

pub fn sum_up(session: &Session<'_>, path: &str) -> Result<Report> {
    session.writer.check_writable(path)?;
    let _lock = session.lock_calls(path)?;
    let discussion = session.writer.draft(path)?.discussion;
    if !discussion.document.entries.iter().any(|entry| entry.is_comment()) {
        return Err(Error::refused(format!("{path}: nobody has spoken yet, so there is nothing to sum up"))
            .hint("Run `git discuss turn` first."));
    }
    // With nothing said since, the last summary stands, unless another model's is asked for.
    let last =
        discussion.document.entries.last().filter(|last| last.revision == discussion.document.revision);
    if let Some(last) =
        last.filter(|last| last.event == Some(Event::Summary) && !session.panel.has_named_models())
    {
        let mut report = session.conclude(path)?;
        report.notes.push("Nothing has been said since this summary, so nobody was called.".to_owned());
        return Ok(Report {
            summary: Some(Summary::of_markdown(&last.body)),
            entries: vec![last.clone()],
            ..report
        });
    }
    let assignment = Assignment { name: MODERATOR, task: TASK, schema: schema() };
    let saved = session.saved_results(&discussion, MODERATOR, TASK);
    let done = saved.usable.map_or_else(|| session.assign(&discussion, assignment, Summary::parse), Ok)?;
    let entry = |done: &Done<Summary>| {
        done.entry.clone().with_body(&done.result.markdown()).with_event(Event::Summary)
    };
    let report = session.write(path, |draft| {
        saved.overtaken.iter().chain([&done]).try_for_each(|done| draft.append(entry(done)))
    })?;
    Ok(Report { summary: Some(done.result), notes: done.notes, ..report })
}
