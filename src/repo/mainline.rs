//! A branch's own line of commits, and the traces that a merge without a merge commit leaves in it.

use git2::Oid;

use super::open::Repo;

/// One rebase writes its commits at most this many seconds apart.
const REBASE_PAUSE: i64 = 2;

impl Repo {
    /// None for a commit that a shallow clone has cut off.
    pub fn parents(&self, commit: Oid) -> Vec<Oid> {
        let parents = self.git.find_commit(commit).map(|commit| commit.parent_ids().collect::<Vec<_>>());
        parents.unwrap_or_default().into_iter().filter(|id| self.git.find_commit(*id).is_ok()).collect()
    }

    /// What git calls `tip~steps`.
    pub fn ancestor(&self, tip: Oid, steps: usize) -> Option<Oid> {
        let mut lines = self.mainlines.borrow_mut();
        let line = lines.entry(tip).or_insert_with(|| vec![tip]);
        while line.len() <= steps {
            line.push(*self.parents(*line.last()?).first()?);
        }
        Some(line[steps])
    }

    /// How many steps before `tip` something arrived that all later commits hold. None if `tip` lacks it.
    pub fn arrival(&self, tip: Oid, holds_it: impl Fn(Oid) -> bool) -> Option<usize> {
        // Strides grow and then halve, so that a recent arrival takes no walk through all history.
        let mut holding = 0;
        let mut lacking = usize::MAX;
        while holding < lacking {
            let steps = (2 * holding).min(holding + (lacking - holding) / 2);
            if self.ancestor(tip, steps).is_some_and(&holds_it) {
                holding = steps + 1;
            } else {
                lacking = steps;
            }
        }
        holding.checked_sub(1)
    }

    pub fn contains(&self, tip: Oid, commit: Oid) -> bool {
        tip == commit || self.git.graph_descendant_of(tip, commit).unwrap_or(false)
    }

    /// Where each `git merge BRANCH` in this clone has led, oldest first.
    pub fn merges_of(&self, branch: &str) -> Vec<Oid> {
        let Ok(log) = self.git.reflog("HEAD") else { return Vec::new() };
        let is_of_it = |message: &str| {
            let merged = message.strip_prefix("merge ").and_then(|rest| rest.split_once(':'));
            merged.is_some_and(|(name, _)| name == branch || name.strip_prefix("origin/") == Some(branch))
        };
        let merges = log.iter().rev().filter(|step| is_of_it(&message_of(step)));
        merges.map(|step| step.id_new()).collect()
    }

    /// A branch's tip, unless it was last moved there by other means than a commit, as when its name
    /// is used again or it is brought up to date.
    pub fn own_tip(&self, branch: &str) -> Option<Oid> {
        let log = self.git.reflog(&format!("refs/heads/{branch}")).ok()?;
        let is_own = log.get(0).is_none_or(|step| message_of(&step).starts_with("commit"));
        self.tip_of(branch).ok().filter(|_| is_own)
    }

    /// Whether one rebase wrote both: each was authored before, and one committer made them in a row.
    pub fn are_rebased_together(&self, parent: Oid, child: Oid) -> bool {
        let (Ok(parent), Ok(child)) = (self.git.find_commit(parent), self.git.find_commit(child)) else {
            return false;
        };
        let rebased_at = parent.time().seconds();
        [&parent, &child].iter().all(|commit| commit.author().when().seconds() < rebased_at)
            && child.parent_count() == 1
            && parent.committer().email_bytes() == child.committer().email_bytes()
            && (0..=REBASE_PAUSE).contains(&(child.time().seconds() - rebased_at))
    }
}

fn message_of(step: &git2::ReflogEntry<'_>) -> String {
    String::from_utf8_lossy(step.message_bytes().unwrap_or_default()).into_owned()
}
