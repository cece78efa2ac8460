//! Bringing the turns of a branch's pull request into a clone, for `git discuss sync`.

use std::collections::HashSet;

use super::branch::review_path;
use super::record::{self, Kept, Record, Thread};
use super::turns::Backlog;
use crate::document::Document;
use crate::error::{Error, Result};
use crate::repo::Snapshot;
use crate::repo::remote::Upstream;
use crate::store::Store;

/// Commits what the record has and this branch lacks, and tells whether there was any.
///
/// No token is at hand to check the record's seal. So it is trusted as far as the remote's branches
/// are, and the next job sets aside any entry that is not its own.
pub fn bring_in(store: &Store, upstream: &Upstream) -> Result<bool> {
    let (repo, name) = (&store.repo, record::alias(&upstream.branch));
    let Some(commit) = repo.fetch_lone(&upstream.remote, &name)? else { return Ok(false) };
    repo.forget_ref(&name)?;
    let (record, kept) = (Record::at(repo, commit)?, repo.snapshot(Some(commit))?);
    let before = repo.commit_id("HEAD")?;
    for (path, thread) in record.threads.get(&record.base).into_iter().flatten() {
        let Some(backlog) =
            backlog(store, &record, &kept, path, thread).map_err(|error| error.about(path))?
        else {
            continue;
        };
        let as_lines = |text: Option<String>| text.map(|text| text.replace("\r\n", "\n"));
        if as_lines(repo.read_if_there(path)?) != as_lines(repo.head()?.text(path)?) {
            return Err(Error::refused(format!(
                "{path} has uncommitted changes, and its pull request has new turns"
            ))
            .hint("Commit or stash them, and run `git discuss sync` again."));
        }
        backlog.commit(repo)?;
    }
    Ok(repo.commit_id("HEAD")? != before)
}

fn backlog(
    store: &Store,
    record: &Record,
    kept: &Snapshot<'_>,
    path: &str,
    thread: &Thread,
) -> Result<Option<Backlog>> {
    let repo = &store.repo;
    let copy = kept.text(&format!("{}/{path}", record::COPIES))?;
    let Some(copy) = copy.and_then(|text| Document::parse(&text).ok()) else { return Ok(None) };
    // The record may be that of an earlier branch with this name.
    let is_this_branch = || repo.commit_id(&record.head).and_then(|head| repo.has_merged(head)) == Ok(true);
    let own = match repo.head()?.text(path)? {
        Some(text) if Document::is_discussion(&text) => Document::parse(&text)?,
        Some(text) if is_this_branch() => Document::adopt(&text, copy.settings.clone())?,
        None if path == review_path(record.number) && is_this_branch() => copy.without_log(),
        _ => return Ok(None),
    };
    if own.settings.thread != copy.settings.thread {
        return Ok(None);
    }
    let present: HashSet<u128> = own.entries.iter().map(|entry| entry.id.nonce()).collect();
    let mut whole = own.clone();
    whole
        .entries
        .extend(thread.entries.iter().map(Kept::entry).filter(|entry| !present.contains(&entry.id.nonce())));
    whole.entries.sort_by_key(|entry| entry.id);
    Ok(Backlog::of(store.resolve_unvetted(path, whole)?, &own, &thread.turns))
}
