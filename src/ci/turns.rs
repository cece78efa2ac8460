//! The turns that the record holds and the branch lacks, made commits again on today's text.

use std::collections::HashSet;

use super::record::Turn;
use crate::document::Document;
use crate::error::Result;
use crate::repo::scratch::Scratch;
use crate::repo::{Oid, Repo};
use crate::store::Discussion;

pub struct Backlog {
    /// With the entries of all of them.
    discussion: Discussion,
    turns: Vec<Turn>,
    /// The nonces of the entries that the branch has.
    present: HashSet<u128>,
}

impl Backlog {
    /// None if `on_branch` lacks no turn that `discussion` has.
    pub fn of(discussion: Discussion, on_branch: &Document, turns: &[Turn]) -> Option<Self> {
        let nonces = |document: &Document| document.entries.iter().map(|entry| entry.id.nonce()).collect();
        let [all, present]: [HashSet<u128>; 2] = [&discussion.document, on_branch].map(nonces);
        let is_missing =
            |turn: &&Turn| all.contains(&turn.last.nonce()) && !present.contains(&turn.last.nonce());
        let turns: Vec<Turn> = turns.iter().filter(is_missing).cloned().collect();
        (!turns.is_empty()).then_some(Self { discussion, turns, present })
    }

    pub fn commit(&self, repo: &Repo) -> Result<()> {
        self.turns.iter().try_for_each(|turn| self.commit_turn(repo, turn))
    }

    fn commit_turn(&self, repo: &Repo, turn: &Turn) -> Result<()> {
        let mut then = self.discussion.clone();
        then.document
            .entries
            .retain(|entry| entry.id <= turn.last || self.present.contains(&entry.id.nonce()));
        then.derive_header()?;
        commit(repo, &[(then.path, then.document.render()?)], &turn.message)
    }
}

/// Makes HEAD's commits since `head` anew, with a commit for each turn in place of each one that
/// caught up on a backlog. The files end up the same.
pub fn unfold(scratch: &Scratch, branch: &str, head: Oid, backlogs: &[(Oid, Backlog)]) -> Result<()> {
    let commits = scratch.commits_since(head)?;
    scratch.start_at(branch, head)?;
    for (id, mut message) in commits {
        let backlog = backlogs.iter().find(|(caught_up, _)| *caught_up == id);
        if let Some((_, backlog)) = backlog
            && let Some((last, earlier)) = backlog.turns.split_last()
        {
            earlier.iter().try_for_each(|turn| backlog.commit_turn(&scratch.repo, turn))?;
            message.clone_from(&last.message);
        }
        let read = |path: String| scratch.repo.file_in(id, &path).map(|text| (path, text));
        let files = scratch.changed_paths(&format!("{id}^"), id)?.into_iter().map(read);
        commit(&scratch.repo, &files.collect::<Result<Vec<_>>>()?, &message)?;
    }
    Ok(())
}

fn commit(repo: &Repo, files: &[(String, String)], message: &str) -> Result<()> {
    let lock = repo.lock()?;
    let mut changed = Vec::new();
    for (path, text) in files {
        let committed = repo.head()?.text(path)?;
        if committed.as_ref() != Some(text) {
            repo.replace(&lock, path, repo.read_if_there(path)?.as_deref(), text)?;
            if committed.is_none() {
                repo.stage(&lock, path)?;
            }
            changed.push(path.as_str());
        }
    }
    if changed.is_empty() { Ok(()) } else { repo.commit_files(&lock, &changed, message).map(drop) }
}
