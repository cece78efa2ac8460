//! Sharing discussions through a remote: fetch, merge and push, again after a lost race, never by force.

use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};
use serde::Serialize;
use tokio_util::sync::CancellationToken;

use super::load::Store;
use super::merge::mend_locked;
use crate::error::{Error, Result};
use crate::repo::remote::Upstream;
use crate::repo::{Lock, Oid};
use crate::text::safe::inert;

const MAX_RACES: usize = 200;
/// A push can also fail because another holds the branch's lock, before anything new can be fetched.
const MAX_REFUSALS: usize = 3;

const SETTLE: &str = "Your commits are kept here. Run `git pull --no-rebase` and `git discuss merge`, settle \
    those lines, commit and push.";

#[derive(Debug, Clone, Serialize)]
pub struct Synced {
    pub upstream: String,
    /// How many times the remote had moved on.
    pub merges: usize,
    /// The remote lacked some of this branch's commits.
    pub pushed: bool,
    pub commit: String,
}

/// Takes in the remote's commits, then pushes.
pub fn sync(store: &Store, upstream: &Upstream, cancel: &CancellationToken) -> Result<Synced> {
    store.repo.check_idle()?;
    let Pulled { theirs, has_merged } = pull(store, upstream, &mut None)?;
    let synced = push_past(store, upstream, theirs, cancel)?;
    Ok(Synced { merges: synced.merges + usize::from(has_merged), ..synced })
}

/// Pushes, and takes in the remote's commits only where it has to.
pub fn push(store: &Store, upstream: &Upstream, cancel: &CancellationToken) -> Result<Synced> {
    push_past(store, upstream, None, cancel)
}

/// `theirs` is the remote branch's commit, if that has been fetched.
fn push_past(
    store: &Store,
    upstream: &Upstream,
    mut theirs: Option<Oid>,
    cancel: &CancellationToken,
) -> Result<Synced> {
    let pauses = ExponentialBuilder::new()
        .with_min_delay(Duration::from_millis(10))
        .with_max_delay(Duration::from_millis(400))
        .with_jitter();
    let mut pauses = pauses.with_max_times(MAX_RACES).build();
    let mut merges = 0;
    let mut refusals = 0;
    let mut own_merge = None;
    let kept = "Your commits are kept here. Mend the cause, then run `git discuss sync`.";
    while let Err(error) = store.repo.push(upstream) {
        let pause = pauses
            .next()
            .filter(|_| !error.is_interrupted() && refusals < MAX_REFUSALS)
            .ok_or_else(|| error.clone().hint(kept))?;
        if cancel.is_cancelled() {
            return Err(Error::interrupted().hint(kept));
        }
        std::thread::sleep(pause);
        let pulled = pull(store, upstream, &mut own_merge)
            .map_err(|error| if error.hint.is_some() { error } else { error.hint(kept) })?;
        theirs = pulled.theirs;
        (merges, refusals) = if pulled.has_merged { (merges + 1, 0) } else { (merges, refusals + 1) };
    }
    let head = store.repo.commit_id("HEAD")?;
    Ok(Synced {
        upstream: upstream.to_string(),
        merges,
        pushed: theirs != Some(head),
        commit: head.to_string(),
    })
}

#[derive(Default)]
struct Pulled {
    /// The remote branch's commit; None if there is no such branch.
    theirs: Option<Oid>,
    has_merged: bool,
}

/// Merges the remote branch, if it has anything new. `own_merge` is the merge that the last lost
/// race made. It is replaced, so that a push adds one merge at most.
fn pull(store: &Store, upstream: &Upstream, own_merge: &mut Option<Oid>) -> Result<Pulled> {
    let lock = store.repo.lock()?;
    let Some(theirs) = store.repo.fetch(upstream)? else { return Ok(Pulled::default()) };
    if store.repo.has_merged(theirs)? {
        return Ok(Pulled { theirs: Some(theirs), has_merged: false });
    }
    store.repo.check_idle()?;
    if *own_merge == Some(store.repo.commit_id("HEAD")?) {
        // Git refuses this where it would touch an unsaved change, and then that merge stays.
        let _ = store.repo.drop_last_commit(&lock);
    }
    merge_commit(store, &lock, upstream, theirs)?;
    *own_merge = Some(store.repo.commit_id("HEAD")?).filter(|head| *head != theirs);
    Ok(Pulled { theirs: Some(theirs), has_merged: true })
}

/// A merge that needs a person is undone.
fn merge_commit(store: &Store, lock: &Lock, upstream: &Upstream, theirs: Oid) -> Result<()> {
    let message = format!("chore(discuss): merge {}", inert(&upstream.branch, 48));
    let Err(refusal) = store.repo.merge(lock, theirs, &message) else { return Ok(()) };
    if store.repo.check_idle().is_ok() {
        let in_the_way = "Commit or stash what is in the way, then run `git discuss sync`. Text typed \
                into a thread is committed by `git discuss turn`.";
        return Err(if refusal.message.contains("overwritten") { refusal.hint(in_the_way) } else { refusal });
    }
    let finish = || {
        mend_locked(store, lock, &[])?;
        let left: Vec<String> = store.repo.conflicts()?.into_keys().collect();
        if !left.is_empty() {
            return Err(Error::new(format!("{upstream} has changed the same lines of {}", left.join(", ")))
                .hint(SETTLE));
        }
        store.repo.conclude_merge(lock, &message)
    };
    finish().inspect_err(|_| store.repo.abort_merge(lock))
}
