//! Starting a discussion without calling anyone.

use super::adopt;
use super::plan::{Setup, create, plan};
use super::report::Report;
use super::session::Session;
use super::subject::{Subject, file_or};
use crate::document::Document;
use crate::error::{Error, Result};

/// `typed` is a title, a markdown file or a folder.
pub fn start(session: &Session<'_>, typed: &str, setup: &Setup) -> Result<Report> {
    let repo = &session.store.repo;
    if let Some(folder) = adopt::folder_named(repo, typed) {
        return adopt::adopt(session, &folder, setup);
    }
    if setup.template.is_none() && session.store.catalog.template_names().contains(&typed) {
        return Err(Error::new(format!("`{typed}` is a template, and no title")).hint(format!(
            "`git discuss new TITLE --template {typed}` uses it. \
            `git discuss open FILE` has a document reviewed, and `git discuss review` a branch's code."
        )));
    }
    let subject = file_or(repo, typed, Subject::Title)?;
    let plan = plan(session, &subject, setup)?;
    let path = &plan.discussion.path;
    if plan.exists && repo.head()?.text(path)?.is_some_and(|committed| Document::is_discussion(&committed)) {
        return Err(Error::refused(format!("{path} is a discussion already")).hint(
            "`git discuss turn` goes on with it. Its roster is in its front matter. \
                To start a copy afresh, remove its `discuss:` key and its thread.",
        ));
    }
    let mut report = create(session, &plan)?;
    report.notes.extend(plan.changed_key());
    let roster = plan.discussion.document.settings.participants.join(", ");
    let write_first =
        if matches!(subject, Subject::Title(_)) { " Write the proposal into the file first." } else { "" };
    report.notes.push(format!("Started, with {roster}.{write_first}"));
    Ok(report)
}
