//! After a review's branch is merged: is the code that went in the code that was read?

use super::scan::Archive;
use crate::document::{Document, Entry};
use crate::error::Result;
use crate::repo::fingerprint::lasting_part;
use crate::repo::range::{Range, ends_of, names_branch};
use crate::repo::{Oid, Repo, is_markdown};
use crate::store::{Discussion, review};

/// A branch that was merged without a merge commit is looked for among this many commits.
const LONGEST_BRANCH: usize = 300;

impl Archive<'_> {
    /// Says so if the accepted review at this path was merged with other code than it had read.
    pub fn merged_otherwise(&self, path: &str) -> Result<Option<String>> {
        let commit = self.other_merge(&self.parse(path, &self.repo.read(path)?)?)?;
        Ok(commit
            .map(|commit| format!("the code that went in up to {commit:.7} is not the code that it read.")))
    }

    fn other_merge(&self, discussion: &Discussion) -> Result<Option<Oid>> {
        let Some(read) = Read::of(self.repo, discussion) else { return Ok(None) };
        let (base, _) = ends_of(&discussion.document.settings.range)?;
        let tips = [
            self.repo.base_tip(base).ok(),
            self.repo.default_branch().and_then(|main| self.repo.tip_of(&main)).ok(),
            self.repo.commit_id("HEAD").ok().filter(|_| self.repo.is_on_main()),
        ];
        let is_kept_apart = !discussion.document.settings.kept_on.is_empty();
        let holding = tips.into_iter().flatten().filter(|tip| read.is_in(*tip, &discussion.path));
        let newest = holding.reduce(|one, other| if self.repo.contains(other, one) { other } else { one });
        match newest {
            Some(tip) if !is_kept_apart => read.arrived_with_its_code(tip, &discussion.path),
            Some(tip) if discussion.range.is_none() => read.arrived_before_its_code(tip, &discussion.path),
            _ => Ok(None),
        }
    }
}

/// What an accepted review has read.
struct Read<'a> {
    repo: &'a Repo,
    document: &'a Document,
    branch: &'a str,
    /// The lasting part of the patch's fingerprint.
    patch: &'a str,
    /// The first entry that was written on that patch.
    entry: &'a Entry,
}

impl<'a> Read<'a> {
    /// None where there is nothing to compare: no decision, no branch, or a review of release 0.1.0.
    fn of(repo: &'a Repo, discussion: &'a Discussion) -> Option<Self> {
        let document = &discussion.document;
        let (_, head) = ends_of(&document.settings.range).ok()?;
        let branch = head.strip_prefix("refs/heads/").unwrap_or(head);
        let is_fixed = repo.commit_id(head).is_ok_and(|commit| commit.to_string() == head);
        let is_main = repo.default_branch().is_ok_and(|main| names_branch(&main, branch));
        let state = discussion.state();
        if is_fixed || is_main || state.closed.is_some() || !state.is_over() {
            return None;
        }
        let fingerprint = review::fingerprint_in(&document.revision)?;
        let entry = document
            .entries
            .iter()
            .find(|entry| review::fingerprint_in(&entry.revision) == Some(fingerprint))?;
        Some(Self { repo, document, branch, patch: lasting_part(fingerprint)?, entry })
    }

    fn is_in(&self, commit: Oid, path: &str) -> bool {
        let text = self.repo.snapshot(Some(commit)).and_then(|snapshot| snapshot.text(path)).ok().flatten();
        text.and_then(|text| Document::parse(&text).ok()).is_some_and(|then| then.holds(self.entry))
    }

    /// The review was committed on its branch, so the commit that brings it marks the merge.
    fn arrived_with_its_code(&self, tip: Oid, path: &str) -> Result<Option<Oid>> {
        let Some((steps, arrival)) = self.arrival(tip, path) else { return Ok(None) };
        let parents = self.repo.parents(arrival);
        let Some(parent) = parents.first() else { return Ok(None) };
        let brought = self.repo.changes_between(*parent, arrival)?;
        let mut paths = brought.changes.iter().map(|change| &change.path);
        if let Some(former) = paths.find(|former| is_markdown(former) && self.is_in(*parent, former)) {
            return self.arrived_with_its_code(*parent, former);
        }
        // A later turn also brings the review's list of files in step.
        if brought.changes.iter().all(|change| change.path == path) {
            let end = self.known_end(tip, arrival).unwrap_or_else(|| self.end_of_rebase(tip, steps));
            let is_cut_off =
                !self.repo.cut_off_commits().is_empty() && self.repo.ancestor(end, LONGEST_BRANCH).is_none();
            return Ok((!self.ends_at(end, None)? && !is_cut_off).then_some(end));
        }
        if self.is_patch(&brought)? {
            return Ok(None);
        }
        // It may have been merged into a third branch, which then brought much else.
        for side in &parents[1..] {
            if let Some((_, earlier)) = self.arrival(*side, path)
                && let Some(before) = self.repo.parents(earlier).first()
                && self.is_patch(&self.repo.changes_between(*before, earlier)?)?
            {
                return Ok(None);
            }
        }
        Ok(Some(arrival))
    }

    /// The review was committed on the base, so its code is among the later commits to its files.
    fn arrived_before_its_code(&self, tip: Oid, path: &str) -> Result<Option<Oid>> {
        let Some((steps, arrival)) = self.arrival(tip, path) else { return Ok(None) };
        if let Some(end) = self.known_end(tip, arrival) {
            return Ok((!self.ends_at(end, Some(arrival))?).then_some(end));
        }
        let mut first = None;
        for steps in (0..steps).rev().take(LONGEST_BRANCH) {
            let (Some(end), Some(parent)) =
                (self.repo.ancestor(tip, steps), self.repo.ancestor(tip, steps + 1))
            else {
                continue;
            };
            let changes = self.repo.changes_between(parent, end)?.changes;
            if changes.iter().any(|change| review::lists(self.document, &change.path)) {
                if self.ends_at(end, Some(arrival))? {
                    return Ok(None);
                }
                first.get_or_insert(end);
            }
        }
        Ok(first)
    }

    fn arrival(&self, tip: Oid, path: &str) -> Option<(usize, Oid)> {
        let steps = self.repo.arrival(tip, |commit| self.is_in(commit, path))?;
        Some((steps, self.repo.ancestor(tip, steps)?))
    }

    /// The last commit that came with the branch, where this clone merged it or still has it.
    fn known_end(&self, tip: Oid, arrival: Oid) -> Option<Oid> {
        let mut ends = self.repo.merges_of(self.branch).into_iter().chain(self.repo.own_tip(self.branch));
        ends.find(|end| self.repo.contains(*end, arrival) && self.repo.contains(tip, *end))
    }

    /// The last commit of the rebase that wrote the one so many steps before `tip`.
    fn end_of_rebase(&self, tip: Oid, steps: usize) -> Oid {
        let mut later = (0..=steps).rev().filter_map(|steps| self.repo.ancestor(tip, steps));
        let mut end = later.next().unwrap_or(tip);
        for child in later {
            if !self.repo.are_rebased_together(end, child) {
                break;
            }
            end = child;
        }
        end
    }

    /// Whether the commits up to `end`, from some start that is not before `earliest`, make the patch.
    fn ends_at(&self, end: Oid, earliest: Option<Oid>) -> Result<bool> {
        let commits = (0..LONGEST_BRANCH).map_while(|steps| self.repo.ancestor(end, steps));
        // Where the base was merged into the branch, the start is that merge's other parent.
        let starts =
            commits.take_while(|commit| Some(*commit) != earliest).flat_map(|at| self.repo.parents(at));
        for start in starts {
            let range = self.repo.changes_between(start, end)?;
            // Comparing the names spares reading the files.
            if review::is_listed(self.document, &range) && self.is_patch(&range)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn is_patch(&self, range: &Range) -> Result<bool> {
        Ok(lasting_part(&self.repo.fingerprint(range)?) == Some(self.patch))
    }
}
