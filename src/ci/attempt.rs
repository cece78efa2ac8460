//! One attempt at one head of a pull request: all that waits is done, and added to the record.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use tokio_util::sync::CancellationToken;

use super::acts::{Acts, PostedCommand};
use super::branch::Branch;
use super::gate::{Gate, Verdict};
use super::guarded::Guard;
use super::log::log_progress;
use super::record::{Record, Thread};
use super::steps::{Steps, person};
use super::trust::{Ledger, Trusted};
use crate::actions::slash::in_slash_words;
use crate::actions::{Action, Command, Comment, Listener, Runner};
use crate::catalog::Catalog;
use crate::document::merge::merge;
use crate::document::{Document, Vote};
use crate::error::{Error, Result};
use crate::forge::{self, User};
use crate::panel::CallOptions;
use crate::store::{Policy, Store};
use crate::text::one_line;

const NOTES: usize = 5;
const MICRO: f64 = 1e6;

pub struct Attempt<'a> {
    pub branch: &'a Branch<'a>,
    pub acts: &'a Acts,
    pub host: &'a str,
    /// Whose approval does not do.
    pub proposer: Option<&'a User>,
    pub may_call: bool,
    pub may_push: bool,
    pub cancel: &'a CancellationToken,
    /// What an earlier attempt has revised and could not push: each file before and after.
    pub revised: &'a BTreeMap<String, [String; 2]>,
}

#[derive(Default)]
pub struct Attempted {
    pub gate: Gate,
    /// Each discussion as it now stands.
    pub copies: BTreeMap<String, String>,
    pub revised: BTreeMap<String, [String; 2]>,
}

impl Attempt<'_> {
    pub fn run(&self, record: &mut Record) -> Result<Attempted> {
        let branch = self.branch;
        let ledger = Ledger::default();
        let store = self.store(&ledger)?;
        let mut steps = self.steps(&store, &ledger, record.spent);
        let threads = record.threads.entry(branch.base_name.clone()).or_default();
        let (paths, documents) = self.documents(threads)?;

        let mut attempted = Attempted::default();
        for (path, document) in documents {
            let verdict = document.and_then(|document| {
                let thread = threads.get(&path).cloned().unwrap_or_default();
                self.judge(&mut steps, &path, document, thread, &mut attempted)
            });
            let verdict = verdict.unwrap_or_else(|error| Verdict::broken(&path, &error));
            // Also after an error, what was paid for is kept.
            if let Some(thread) = ledger.with(&path, |trusted| trusted.thread.clone()) {
                let shown = Some(verdict.details.revision.clone()).filter(|revision| !revision.is_empty());
                threads.insert(path, Thread { shown, ..thread });
            }
            attempted.gate.verdicts.push(verdict);
        }
        record.threads.retain(|_, threads| !threads.is_empty());
        record.spent += (steps.runner.panel.spent_after(0).cost.unwrap_or(0.0) * MICRO).ceil() as u64;
        for posted in &self.acts.commands {
            self.note(record, posted, steps.results.remove(&posted.comment.id).unwrap_or_default());
        }

        let unvoted = attempted.gate.verdicts.iter().filter(|verdict| verdict.details.is_unvoted);
        let unvoted = unvoted.map(|verdict| verdict.path.clone()).collect();
        attempted.gate.unapproved =
            self.unapproved(record, &Guard { branch, ledger: &ledger, paths: &paths, unvoted })?;
        attempted.gate.notes = record.notes.clone();
        Ok(attempted)
    }

    /// The base's templates and personas, and only the entries that can be attributed.
    fn store(&self, ledger: &Ledger) -> Result<Store> {
        let repo = self.branch.repo();
        let policy = Policy {
            catalog: Some(Catalog::at_commit(repo, self.branch.base)?),
            proposer: self.proposer.and_then(|user| person(user, self.host).email),
            overseer: Some(Box::new(ledger.clone())),
            ..Policy::default()
        };
        Ok(Store::with_policy(repo.reopener()()?, policy))
    }

    /// `spent` is what earlier jobs have taken of the budget.
    fn steps<'s>(&'s self, store: &'s Store, ledger: &'s Ledger, spent: u64) -> Steps<'s> {
        let Self { branch, acts, host, may_call, may_push, .. } = *self;
        let budget = Some((branch.config.budget - spent as f64 / MICRO).max(0.0));
        let listener =
            Listener { progress: Arc::new(log_progress), consent: None, cancel: self.cancel.clone() };
        let runner = Runner::new(store, CallOptions { budget, ..CallOptions::default() }, listener);
        Steps { runner, branch, ledger, acts, host, may_call, may_push, results: BTreeMap::new() }
    }

    /// Every path that is or was a discussion of this pull request, and the files that are there.
    fn documents(&self, threads: &mut BTreeMap<String, Thread>) -> Result<(BTreeSet<String>, Vec<Read>)> {
        let branch = self.branch;
        let (mut paths, needs_review) = branch.subjects()?;
        paths.extend(threads.keys().cloned());
        let read = |path: &String| Some((path.clone(), branch.document(branch.head, path).transpose()?));
        let mut documents: Vec<Read> = paths.iter().filter_map(read).collect();
        let is_review = |(path, document): &Read| {
            let wanted = document.as_ref().map(|document| document.settings.clone()).unwrap_or_default();
            branch.is_review(path, &wanted) == Ok(true)
        };
        self.follow_moves(&paths, &documents, threads)?;
        let is_reviewed = documents.iter().any(|read| {
            is_review(read) && threads.get(&read.0).is_none_or(|thread| thread.moved_from.is_none())
        });
        if needs_review && !is_reviewed {
            documents.extend(read(&branch.review_path()));
            paths.insert(branch.review_path());
        }
        // The diff under review holds the other discussions' revisions, so it comes last.
        documents.sort_by_cached_key(is_review);
        Ok((paths, documents))
    }

    /// A new file with the thread of one that is gone takes over its votes, if the same rules apply.
    fn follow_moves(
        &self,
        paths: &BTreeSet<String>,
        documents: &[Read],
        threads: &mut BTreeMap<String, Thread>,
    ) -> Result<()> {
        let rule = |path: &str| self.branch.config.rule_for(path).map(std::ptr::from_ref);
        for old in paths.iter().filter(|old| documents.iter().all(|(path, _)| path != *old)) {
            let on_base = self
                .branch
                .on_base(old)?
                .map(|base| Thread { id: base.settings.thread, ..Thread::default() });
            let Some(thread) = threads.get(old).cloned().or(on_base) else { continue };
            for (path, document) in documents {
                let is_same = document.as_ref().is_ok_and(|document| document.settings.thread == thread.id);
                let is_new = !threads.contains_key(path) && *path != self.branch.review_path();
                if is_same && is_new && rule(old) == rule(path) && self.branch.on_base(path)?.is_none() {
                    let moved_from = thread.moved_from.clone().or_else(|| Some(old.clone()));
                    threads.insert(path.clone(), Thread { moved_from, ..thread.clone() });
                }
            }
        }
        Ok(())
    }

    fn judge(
        &self,
        steps: &mut Steps<'_>,
        path: &str,
        mut document: Document,
        thread: Thread,
        attempted: &mut Attempted,
    ) -> Result<Verdict> {
        let before = document.render()?;
        let revision = document.revision.clone();
        // Where the branch has changed the same lines meanwhile, its text wins.
        if let Some([old, revised]) = self.revised.get(path)
            && let Ok(Some(merged)) = merge(old, &before, revised, |_| None)
            && !merged.conflicted
        {
            document.set_proposal(merged.document.proposal())?;
        }
        let mut trusted =
            Trusted::new(self.branch, &steps.runner.store.catalog, path, &document.settings, thread)?;
        let standing = self.acts.standing();
        trusted.withdraw(|reviewer| !standing.contains(&reviewer));
        document.settings = trusted.settings(&document.settings);
        steps.ledger.0.borrow_mut().insert(path.to_owned(), trusted);

        let failures = steps.take(path, &document)?;
        let after = steps.runner.store.repo.read(path)?;
        if Document::parse(&after)?.revision != revision {
            attempted.revised.insert(path.to_owned(), [before, after.clone()]);
        }
        attempted.copies.insert(path.to_owned(), after);
        let discussion = steps.runner.store.load(path)?;
        // A settled copy in the base would have the review pass for a merged one, whatever code follows.
        if discussion.range.is_none()
            && self.branch.is_review(path, &discussion.document.settings)?
            && !self.branch.diff(self.branch.repo().commit_id("HEAD")?)?.changes.is_empty()
        {
            return Err(Error::new("the base has a settled review under this name")
                .hint("Remove that file from the base, or open another pull request."));
        }
        Ok(Verdict::of(&discussion, &steps.runner.store.catalog, failures, self.may_call))
    }

    /// Marks a command as dealt with. One that fits any of the discussions is not an error.
    fn note(&self, record: &mut Record, posted: &PostedCommand, results: Vec<Result<String>>) {
        let user = &posted.comment.author;
        if let Ok(Command::Act(Action::Comment(Comment { vote: Some(vote), .. }), _)) = &posted.command {
            record
                .approvals
                .insert(user.id, if *vote == Vote::Ready { record.shown.clone() } else { BTreeSet::new() });
        }
        let result = posted.command.clone().and_then(|_| {
            results
                .into_iter()
                .reduce(Result::or)
                .unwrap_or_else(|| Ok("It applies to no discussion.".to_owned()))
        });
        let said = result.unwrap_or_else(|error| format!("Refused: {error}"));
        record.notes.push(format!(
            "{}, {}: {}",
            user.login,
            one_line(&posted.comment.body, 60),
            in_slash_words(&said)
        ));
        record.notes.drain(..record.notes.len().saturating_sub(NOTES));
        record.last_comment = record.last_comment.max(posted.comment.id);
    }

    fn unapproved(&self, record: &mut Record, guard: &Guard<'_>) -> Result<BTreeSet<String>> {
        let merged = if self.may_push { self.branch.repo().commit_id("HEAD")? } else { self.branch.head };
        let mut changes = guard.changes(merged)?;
        record.shown = changes.iter().map(|change| change.identity.clone()).collect();
        let may_approve = |user: i64| self.proposer.is_none_or(|proposer| proposer.id != user);
        let voted = record.approvals.iter().filter(|(user, _)| may_approve(**user));
        changes.retain(|change| !voted.clone().any(|(_, shown)| shown.contains(&change.identity)));
        for review in
            self.acts.reviews.iter().filter(|review| {
                review.state == forge::ReviewState::Approved && may_approve(review.author.id)
            })
        {
            if !changes.is_empty()
                && let Some(commit) =
                    review.commit.as_deref().and_then(|commit| self.branch.scratch.find(commit))
            {
                let seen: BTreeSet<String> =
                    guard.changes(commit)?.into_iter().map(|change| change.identity).collect();
                changes.retain(|change| !seen.contains(&change.identity));
            }
        }
        Ok(changes.into_iter().map(|change| change.what).collect())
    }
}

/// A path, with its discussion or why it cannot be one.
type Read = (String, Result<Document>);
