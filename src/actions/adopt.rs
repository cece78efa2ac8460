//! Adopting a folder of documents that were written, and mostly decided, before this tool came.

use super::plan::{Plan, Setup, plan_with};
use super::report::Report;
use super::session::Session;
use super::subject::Subject;
use crate::document::record::place;
use crate::document::{Document, Entry, Event, OPEN};
use crate::error::{Error, Result};
use crate::repo::{Repo, is_markdown};
use crate::rules::template::{AS_HISTORY, RECORDED, UNKNOWN};
use crate::store::own_status::status_without_vote;
use crate::store::{Discussion, Written, adoption_message};
use crate::text::path::{folder_of, lies_in};
use crate::text::plural;

/// The folder that this names, if it is written as a path. A bare word is a title.
pub fn folder_named(repo: &Repo, typed: &str) -> Option<String> {
    repo.relative(typed).ok().filter(|path| typed.contains(['/', '\\']) && repo.root().join(path).is_dir())
}

/// Adopts each tracked document that is no discussion yet, all in one commit, and names what it skips.
pub fn adopt(session: &Session<'_>, folder: &str, setup: &Setup) -> Result<Report> {
    if !setup.related.supersedes.is_empty() {
        return Err(Error::new(format!(
            "{folder}/ is a folder, and only one document can supersede another"
        ))
        .hint("Name that document."));
    }
    let Sorted { plans, skipped } = sort(session, folder, setup)?;
    for plan in plans.iter().filter(|plan| !plan.exists) {
        session.writer.create(&plan.discussion, plan.source.as_deref())?;
    }
    let paths: Vec<&str> = plans.iter().map(|plan| plan.discussion.path.as_str()).collect();
    let Some(last) = paths.last() else {
        let named: String =
            skipped.iter().take(5).map(|(path, reason)| format!("; {path}: {reason}")).collect();
        return Err(Error::new(format!("{folder}/ has no tracked markdown document left to adopt{named}"))
            .hint("Add new ones with `git add` first."));
    };
    let draft = session.writer.draft(last)?;
    let commit = session.writer.commit_together(&paths, &adoption_message(folder, paths.len(), &skipped))?;

    let mut notes: Vec<String> = plans.iter().map(|plan| note(&plan.discussion)).collect();
    notes.extend(skipped.iter().map(|(path, reason)| format!("{path}: skipped, {reason}")));
    let is_any_recorded = plans.iter().any(|plan| plan.discussion.state().status() == RECORDED);
    let meaning = if is_any_recorded { " A recorded one was decided before, with no vote here." } else { "" };
    notes.push(format!("Adopted {}.{meaning}", plural(plans.len(), "document")));
    let entries = plans.iter().flat_map(|plan| plan.discussion.document.entries.clone()).collect();
    let report = Report::of(Written { draft, commit });
    Ok(Report { notes, entries, voting: false, next: None, is_of_folder: true, ..report })
}

#[derive(Default)]
struct Sorted {
    plans: Vec<Plan>,
    /// Each path with the reason.
    skipped: Vec<(String, String)>,
}

fn sort(session: &Session<'_>, folder: &str, setup: &Setup) -> Result<Sorted> {
    let repo = &session.store.repo;
    let head = repo.head()?;
    let files = repo.tracked_files(|path| lies_in(path, folder) && !path.starts_with(".discuss/"))?;
    let is_tracked = |path: &String| files.binary_search(path).is_ok();
    let mut beside_records: Vec<String> = files.iter().filter_map(|path| place::beside(path)).collect();
    beside_records.retain(is_tracked);
    let mut sorted = Sorted::default();
    let mut first_error = None;
    for path in files.iter().filter(|path| !beside_records.contains(path)) {
        let is_part = beside_records.iter().any(|beside| lies_in(path, folder_of(beside)));
        let reason = if !is_markdown(path) {
            Some("not markdown")
        } else if is_part && !place::beside(path).is_some_and(|beside| is_tracked(&beside)) {
            Some("a part of the record in its folder")
        } else if head.text(path)?.is_some_and(|committed| Document::is_discussion(&committed)) {
            Some("a discussion already")
        } else {
            place::why_no_record(path)
        };
        if let Some(reason) = reason {
            sorted.skipped.push((path.clone(), reason.to_owned()));
            continue;
        }
        match plan_with(session, &Subject::Document(path.clone()), setup, |new| as_history(session, new)) {
            Ok(plan) => sorted.plans.push(plan),
            Err(error) => {
                let cause = error.message.trim_start_matches(&format!("{path}: "));
                sorted.skipped.push((path.clone(), cause.to_owned()));
                first_error.get_or_insert(error);
            }
        }
    }
    // What stops them all, such as an unknown template, is no fault of theirs.
    first_error.filter(|_| sorted.plans.is_empty()).map_or(Ok(sorted), Err)
}

/// The event that files a document as settled without a vote, unless it calls itself undecided.
fn as_history(session: &Session<'_>, new: &Discussion) -> Result<Option<Entry>> {
    let own = new.record().status();
    let status = match status_without_vote(own.as_ref().map(|own| own.standing)) {
        OPEN => return Ok(None),
        // It is shown as unknown for as long as its own words are.
        UNKNOWN => RECORDED,
        status => status,
    };
    let words = own.map(|own| format!(" Its own status: {}", own.words)).unwrap_or_default();
    let entry = new.state().entry_by(session.writer.caller()?);
    let reason = format!("{AS_HISTORY}, with no vote on record.{words}");
    Ok(Some(entry.with_body(&reason).with_event(Event::Closed { status: status.to_owned(), by: None })))
}

fn note(adopted: &Discussion) -> String {
    let path = &adopted.path;
    match (adopted.state().status(), adopted.record().status()) {
        (UNKNOWN, Some(own)) => format!("{path}: {UNKNOWN}, since its status “{}” cannot be read", own.words),
        (status, _) => format!("{path}: {status}"),
    }
}
