//! Adopting a folder of documents that were written, and mostly decided, before this tool came.

use super::plan::{Setup, create, plan_with};
use super::report::Report;
use super::session::Session;
use super::subject::Subject;
use crate::document::{Document, Entry, Event};
use crate::error::{Error, Result};
use crate::repo::Repo;
use crate::rules::State;
use crate::rules::concerns::labelled_lines;
use crate::rules::template::{CLOSED_STATUSES, RECORDED};
use crate::store::Discussion;
use crate::text::lines::headings;
use crate::text::{one_line, plural};

/// A folder's own pages, which are no proposals.
const NOT_PROPOSALS: [&str; 2] = ["readme", "index"];
const UNDECIDED: [&str; 5] = ["proposed", "draft", "open", "provisional", "review"];

/// The folder that this names, if it is written as a path. A bare word is a title.
pub fn folder_named(repo: &Repo, typed: &str) -> Option<String> {
    repo.relative(typed).ok().filter(|path| typed.contains(['/', '\\']) && repo.root().join(path).is_dir())
}

/// Adopts each tracked document that is no discussion yet, with a commit each. If one cannot
/// be adopted, none is.
pub fn adopt(session: &Session<'_>, folder: &str, setup: &Setup) -> Result<Report> {
    let is_proposal = |path: &String| {
        let name =
            std::path::Path::new(path).file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
        std::path::Path::new(path).starts_with(folder)
            && !path.starts_with(".discuss/")
            && !NOT_PROPOSALS.contains(&name.as_str())
            && !name.ends_with("template")
    };
    let head = session.store.repo.head()?;
    let mut plans = Vec::new();
    for path in session.store.repo.markdown_files()?.into_iter().filter(is_proposal) {
        if !head.text(&path)?.is_some_and(|committed| Document::is_discussion(&committed)) {
            let as_history = |new: &Discussion| record_of(session, &new.document, &new.state());
            plans.push(plan_with(session, &Subject::Document(path), setup, as_history)?);
        }
    }
    let adopt_one = |plan| {
        let report = create(session, plan)?;
        Ok(Report {
            notes: vec![format!("{}: {}", report.path, report.status)],
            voting: false,
            next: None,
            ..report
        })
    };
    let none = || {
        Error::new(format!("{folder}/ has no tracked markdown document left to adopt"))
            .hint("Add new ones with `git add` first.")
    };
    let reports = plans.iter().map(adopt_one).collect::<Result<Vec<_>>>()?;
    let is_any_recorded = reports.iter().any(|report| report.status == RECORDED);
    let mut report = reports.into_iter().reduce(Report::then).ok_or_else(none)?;
    let each = if session.store.commits() && plans.len() > 1 { ", each in a commit" } else { "" };
    let meaning = if is_any_recorded { " A recorded one was decided before, with no vote here." } else { "" };
    report.notes.push(format!("Adopted {}{each}.{meaning}", plural(plans.len(), "document")));
    Ok(Report { is_of_folder: true, ..report })
}

/// The event that files a document as settled without a vote, unless it calls itself undecided.
fn record_of(session: &Session<'_>, document: &Document, state: &State<'_>) -> Result<Option<Entry>> {
    let own = own_status(document).map(|status| one_line(&status, 120)).filter(|status| !status.is_empty());
    let first_word = own
        .as_deref()
        .and_then(|status| status.split(|c: char| !c.is_alphabetic()).find(|word| !word.is_empty()))
        .unwrap_or_default()
        .to_lowercase();
    if UNDECIDED.contains(&first_word.as_str()) {
        return Ok(None);
    }
    // One that no longer holds must not be shown to later reviews as a precedent.
    let status =
        if CLOSED_STATUSES.contains(&first_word.as_str()) { first_word } else { RECORDED.to_owned() };
    let reason = format!(
        "Adopted as history, with no vote on record.{}",
        own.map(|status| format!(" Its own status: {status}")).unwrap_or_default()
    );
    Ok(Some(state.entry_by(session.writer.caller()?).with_body(&reason).with_event(Event::Closed { status })))
}

/// ADRs keep their status in the front matter, on a line `Status: …`, or below a heading.
fn own_status(document: &Document) -> Option<String> {
    let text = document.proposal();
    let below_heading = || {
        let (start, _) = headings(text).find(|(_, heading)| heading.eq_ignore_ascii_case("status"))?;
        text[start..].lines().skip(1).find(|line| line.contains(char::is_alphabetic))
    };
    document
        .key("status")
        .or_else(|| labelled_lines(text, "status").next().or_else(below_heading).map(str::to_owned))
}
