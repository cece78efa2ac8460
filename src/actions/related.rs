//! The decisions that a discussion is started about: those that it supersedes, or is reviewed against.

use super::session::Session;
use crate::archive::find::no_such_file;
use crate::document::Settings;
use crate::error::{Error, Result};
use crate::repo::is_markdown;
use crate::store::Discussion;
use crate::store::succession::{self, Other};

/// Each as the user gave it: a path, or a unique part of a discussion's name.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Related {
    pub supersedes: Vec<String>,
    pub against: Vec<String>,
}

impl Related {
    /// Checks them, and adds them to the settings. Tells whether any is new there.
    pub(super) fn add_to(&self, session: &Session<'_>, discussion: &mut Discussion) -> Result<bool> {
        let before = discussion.document.settings.clone();
        for typed in &self.supersedes {
            let old = path_of(session, typed)?;
            if !discussion.document.settings.supersedes.contains(&old) {
                check_replaces(session, discussion, &old)?;
                discussion.document.settings.supersedes.push(old);
            }
        }
        for typed in &self.against {
            let path = path_of(session, typed)?;
            if !discussion.document.settings.against.contains(&path) {
                succession::check_not_ended(&Other::decision(session.store, &path)?.discussion)?;
                discussion.document.settings.against.push(path);
            }
        }
        Ok(discussion.document.settings != before)
    }
}

/// Gives `settings` the decisions that a plan has.
pub(super) fn take_over(settings: &mut Settings, planned: &Discussion) {
    settings.supersedes.clone_from(&planned.document.settings.supersedes);
    settings.against.clone_from(&planned.document.settings.against);
}

/// The path of a markdown file, which a CI job has not checked out, or of a discussion by its name.
pub(super) fn path_of(session: &Session<'_>, typed: &str) -> Result<String> {
    let repo = &session.store.repo;
    let path = repo.relative(typed)?;
    if !is_markdown(&path) {
        return session.archive().find(Some(typed));
    }
    if repo.exists(&path) || repo.head()?.blob(&path).is_some() {
        return Ok(path);
    }
    Err(no_such_file(typed, &path, &repo.markdown_files()?, "Check the path."))
}

fn check_replaces(session: &Session<'_>, new: &Discussion, old: &str) -> Result<()> {
    let (path, state) = (&new.path, new.state());
    let by_hand = format!("`git discuss close {old} --by {path}` supersedes it by hand.");
    succession::check(session.store, &Other::decision(session.store, old)?.discussion, path)?;
    if state.is_over() {
        return Err(Error::refused(format!("{path} is {} already", state.status())).hint(by_hand));
    }
    if !new.template.phases.last().is_some_and(|phase| phase.voting) {
        return Err(Error::new(format!(
            "{path}: its template ends with no vote, so nothing would accept it"
        ))
        .hint(format!("Choose another, such as adr. {by_hand}")));
    }
    let has_voted = state.log.entries.iter().any(|entry| entry.author.is_person() && entry.vote.is_some());
    if has_voted && !session.writer.caller()?.is_person() {
        return Err(Error::refused(format!(
            "{path}: people have voted, so only a person changes what it supersedes"
        ))
        .hint("Ask one to run the command."));
    }
    Ok(())
}
