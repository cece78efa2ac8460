//! One attempt at one head of a pull request: all that waits is done, and added to the record.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use tokio_util::sync::CancellationToken;

use super::acts::{Acts, PostedCommand, Source};
use super::answers::{self, News};
use super::branch::Branch;
use super::gate::{Gate, Verdict};
use super::guarded::Guard;
use super::lock::JobLock;
use super::log::{log, log_progress};
use super::record::{Kept, Post, Record, Thread, Turn};
use super::remarks::Remarks;
use super::steps::Steps;
use super::subjects::Read;
use super::trust::{Ledger, Trusted};
use super::turns::Backlog;
use super::writers::Addresses;
use crate::actions::{Action, Command, Comment, Listener, Runner};
use crate::catalog::Catalog;
use crate::document::merge::merge;
use crate::document::{Document, Entry, Vote};
use crate::error::{Error, Result};
use crate::forge::{ReviewState, User};
use crate::panel::CallOptions;
use crate::repo::Oid;
use crate::store::succession::Other;
use crate::store::{Policy, Store, Writer, succession_message};
use crate::text::one_line;

const MICRO: f64 = 1e6;

pub struct Attempt<'a> {
    pub branch: &'a Branch<'a>,
    pub acts: &'a Acts,
    pub lock: &'a JobLock<'a>,
    pub addresses: Addresses<'a>,
    /// Whose approval does not do.
    pub proposer: Option<&'a User>,
    /// Why the panel reads no new text, if it does not.
    pub unasked: Option<&'a str>,
    pub may_push: bool,
    /// There is a summary already, whose edit nobody would notice.
    pub has_summary: bool,
    pub cancel: &'a CancellationToken,
    /// What an earlier attempt has revised and could not push: each file before and after.
    pub revised: &'a BTreeMap<String, [String; 2]>,
}

#[derive(Default)]
pub struct Attempted {
    pub gate: Gate,
    pub revised: BTreeMap<String, [String; 2]>,
    /// The branch shows a decision of CI's that has been taken back.
    pub is_undone: bool,
    /// The earlier jobs' turns, each discussion's with the one commit that stands for them.
    pub backlogs: Vec<(Oid, Backlog)>,
    posts: Vec<Post>,
}

impl Attempt<'_> {
    pub fn run(&self, record: &mut Record) -> Result<Attempted> {
        let branch = self.branch;
        let ledger = Ledger::default();
        let store = self.store(&ledger)?;
        let threads = record.threads.entry(branch.base_name.clone()).or_default();
        let (paths, documents) = branch.documents(threads)?;
        let mut steps = self.steps(&store, &ledger, &documents, record.spent);

        let mut attempted = Attempted::default();
        for (path, document) in documents {
            // The diff under review has to hold the links.
            if steps.remarks.code_review.as_ref() == Some(&path) {
                link_back(&store, &ledger);
            }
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
        link_back(&store, &ledger);
        record.threads.retain(|_, threads| !threads.is_empty());
        record.spent += (steps.runner.panel.spent_after(0).cost.unwrap_or(0.0) * MICRO).ceil() as u64;
        for posted in self.acts.commands() {
            let results = steps.results.remove(&posted.said.key).unwrap_or_default();
            answer(record, &mut attempted.gate, posted, results);
        }
        record.outbox.append(&mut attempted.posts);

        let unvoted = attempted.gate.verdicts.iter().filter(|verdict| verdict.details.is_unvoted);
        let unvoted = unvoted.map(|verdict| verdict.path.clone()).collect();
        match self.unapproved(record, &Guard { branch, ledger: &ledger, paths: &paths, unvoted }) {
            Ok(changes) => attempted.gate.unapproved = changes,
            // As a verdict, so that the replies are saved all the same.
            Err(error) => attempted.gate.verdicts.push(Verdict::broken("The guarded changes", &error)),
        }
        Ok(attempted)
    }

    /// The base's templates and personas, and only the entries that can be attributed.
    fn store(&self, ledger: &Ledger) -> Result<Store> {
        let repo = self.branch.repo();
        let policy = Policy {
            catalog: Some(Catalog::at_commit(repo, self.branch.base)?),
            proposer: self.proposer.and_then(|user| self.addresses.person(user).email),
            overseer: Some(Box::new(ledger.clone())),
            ..Policy::default()
        };
        Ok(Store::with_policy(repo.reopener()()?, policy))
    }

    /// `spent` is what earlier jobs have taken of the budget.
    fn steps<'s>(
        &'s self,
        store: &'s Store,
        ledger: &'s Ledger,
        documents: &[Read],
        spent: u64,
    ) -> Steps<'s> {
        let Self { branch, acts, lock, addresses, may_push, .. } = *self;
        let budget = Some((branch.config.budget - spent as f64 / MICRO).max(0.0));
        let listener =
            Listener { progress: Arc::new(log_progress), consent: None, cancel: self.cancel.clone() };
        let is_review = |(path, document): &&Read| branch.reads_as_review(path, document);
        let code_review = documents.iter().find(is_review).map(|(path, _)| path.clone());
        let paths = documents.iter().map(|(path, _)| path.clone()).collect();
        Steps {
            runner: Runner::new(store, CallOptions { budget, ..CallOptions::default() }, listener),
            remarks: Remarks { branch, addresses, paths, code_review },
            ledger,
            acts,
            lock,
            may_call: self.unasked.is_none(),
            may_push,
            is_revised: !self.revised.is_empty(),
            results: BTreeMap::new(),
        }
    }

    fn judge(
        &self,
        steps: &mut Steps<'_>,
        path: &str,
        mut document: Document,
        thread: Thread,
        attempted: &mut Attempted,
    ) -> Result<Verdict> {
        let (store, ledger) = (steps.runner.store, steps.ledger);
        let before = document.render()?;
        let revision = document.revision.clone();
        let decided_on = own_outcome(&document, &thread).map(|entry| entry.revision.clone());
        // Where the branch has changed the same lines meanwhile, its text wins.
        if let Some([old, revised]) = self.revised.get(path)
            && let Ok(Some(merged)) = merge(old, &before, revised, |_| None)
            && !merged.conflicted
        {
            document.set_proposal(merged.document.proposal())?;
        }
        let mut trusted = Trusted::new(self.branch, &store.catalog, path, &document.settings, thread)?;
        trusted.withdraw(|reviewer| self.acts.reviews().all(|review| review.comment.author.id != reviewer));
        document.settings = trusted.settings(&document.settings);
        let (known, turns) = (trusted.thread.entries.len(), trusted.thread.turns.clone());
        ledger.0.borrow_mut().insert(path.to_owned(), trusted);

        store.repo.replace(
            &store.repo.lock()?,
            path,
            store.repo.read_if_there(path)?.as_deref(),
            &document.render()?,
        )?;
        if let Some(backlog) = Backlog::of(store.load(path)?, &document, &turns) {
            Writer::new(store, None).write(path, |_| Ok(()))?;
            attempted.backlogs.push((store.repo.commit_id("HEAD")?, backlog));
        }
        let start = store.repo.commit_id("HEAD")?;
        let failures = steps.take(path);

        let new = ledger
            .with(path, |trusted| Vec::from_iter(trusted.thread.entries[known..].iter().map(Kept::entry)));
        let new = new.unwrap_or_default();
        let turns = self.turns_since(start, path, &new)?;
        ledger.with(path, |trusted| trusted.thread.turns.extend(turns));
        let discussion = store.load(path)?;
        let state = discussion.state();
        let named = (steps.remarks.paths.len() > 1).then_some(path);
        let reports_turns = self.has_summary || self.acts.commands().next().is_some();
        attempted
            .posts
            .extend(News { acts: self.acts, state: &state, path: named, reports_turns }.posts(&new));
        attempted.is_undone |=
            decided_on.is_some_and(|revision| state.is_current(&revision) && !state.is_settled());

        let is_review = self.branch.is_review(path, &discussion.document.settings)?;
        let after = store.repo.read(path)?;
        if !is_review && Document::parse(&after)?.revision != revision {
            attempted.revised.insert(path.to_owned(), [before, after]);
        }
        // A settled copy in the base would have the review pass for a merged one, whatever code follows.
        if discussion.range.is_none()
            && is_review
            && !self.branch.diff(store.repo.commit_id("HEAD")?)?.changes.is_empty()
        {
            return Err(Error::new("the base has a settled review under this name")
                .hint("Remove that file from the base, or open another pull request."));
        }
        Ok(Verdict::of(&discussion, store, failures?, self.unasked))
    }

    /// The commits that have added any of these entries.
    fn turns_since(&self, start: Oid, path: &str, new: &[Entry]) -> Result<Vec<Turn>> {
        let mut turns = Vec::new();
        for (commit, message) in self.branch.scratch.commits_since(start)? {
            let last =
                self.branch.as_written(commit, path).and_then(|document| Some(document.entries.last()?.id));
            let last = last.filter(|last| new.iter().any(|entry| entry.id == *last));
            turns.extend(last.map(|last| Turn { last, message }));
        }
        Ok(turns)
    }

    fn unapproved(&self, record: &mut Record, guard: &Guard<'_>) -> Result<BTreeSet<String>> {
        let merged = if self.may_push { self.branch.repo().commit_id("HEAD")? } else { self.branch.head };
        let mut changes = guard.changes(merged)?;
        record.shown = changes.iter().map(|change| change.identity.clone()).collect();
        let may_approve = |user: i64| self.proposer.is_none_or(|proposer| proposer.id != user);
        let voted = record.approvals.iter().filter(|(user, _)| may_approve(**user));
        changes.retain(|change| !voted.clone().any(|(_, shown)| shown.contains(&change.identity)));
        let approvals = self.acts.reviews().filter(|review| review.state == ReviewState::Approved);
        for review in approvals.filter(|review| may_approve(review.comment.author.id)) {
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

/// Has each successor link to what was closed in its favour. The record holds the closing entry and
/// not the link, so each attempt makes that anew.
fn link_back(store: &Store, ledger: &Ledger) {
    for (old, new) in ledger.successions() {
        let link = || {
            let Some(rewrite) = Other::load(store, &new)?.superseding(&old)? else { return Ok(None) };
            Writer::new(store, None).rewrite(&[rewrite], &succession_message(&old, &new, ""))
        };
        if let Err(error) = link() {
            log(&format!("{new} gets no link to {old}: {error}"));
        }
    }
}

/// The entry that has settled the branch's file, if CI wrote it.
fn own_outcome<'d>(document: &'d Document, thread: &Thread) -> Option<&'d Entry> {
    let settled = &document.outcome.as_ref()?.entry;
    let entry = document.entries.iter().find(|entry| entry.id.to_string() == *settled)?;
    let is_own =
        thread.withdrawn.contains(&entry.id) || thread.entries.iter().any(|kept| kept.0.id == entry.id);
    is_own.then_some(entry)
}

/// Marks a command as dealt with, and puts its answer in the outbox.
fn answer(record: &mut Record, gate: &mut Gate, posted: &PostedCommand, results: Vec<Result<String>>) {
    let said = &posted.said;
    if !posted.is_written() && results.is_empty() {
        return;
    }
    if let Some(Command::Act(Action::Comment(Comment { vote: Some(vote), .. }), _)) = posted.command() {
        let approved = if *vote == Vote::Ready { record.shown.clone() } else { BTreeSet::new() };
        record.approvals.insert(said.comment.author.id, approved);
    }
    match said.source {
        Source::Page => record.last_comment = record.last_comment.max(said.comment.id),
        _ => drop(record.heard.insert(said.done())),
    }
    let result = answers::result(posted, results);
    // A conversation shows by itself that its concern is settled.
    let concern = said.subject.as_ref().and_then(|subject| subject.concern.as_ref());
    let is_open =
        concern.is_some_and(|id| gate.problems().any(|(_, problem)| problem.status.ids.contains(id)));
    let is_settling = matches!(posted.command(), Some(Command::Act(Action::Resolve(..), _)));
    let is_evident = is_settling && concern.is_some() && !is_open && (result.is_ok() || !posted.is_written());
    if !is_evident {
        record.outbox.push(answers::to_command(posted, &result));
    }
    let asked = if posted.is_written() {
        one_line(&said.comment.body, 60)
    } else {
        "resolved a conversation".to_owned()
    };
    gate.notes.push(format!("{}, {asked}: {}", said.comment.author.login, answers::in_words(&result)));
}
