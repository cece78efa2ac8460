//! Takes one discussion through a job: people's votes and commands, then the panel's turns.

use std::collections::BTreeMap;

use super::acts::{Acts, PostedCommand};
use super::branch::Branch;
use super::trust::Ledger;
use crate::actions::{Action, Command, Relayed, Report, Runner, Target};
use crate::document::{Author, Document, Id, Vote};
use crate::error::{Error, Result};
use crate::forge::{Review, ReviewState, User};
use crate::panel::Failure;

pub struct Steps<'a> {
    pub runner: Runner<'a>,
    pub branch: &'a Branch<'a>,
    pub ledger: &'a Ledger,
    pub acts: &'a Acts,
    /// The forge's host, for people's addresses.
    pub host: &'a str,
    pub may_call: bool,
    pub may_push: bool,
    /// What came of each command in each discussion, by the comment's id.
    pub results: BTreeMap<u64, Vec<Result<String>>>,
}

/// By id, which unlike a login cannot be changed or attempted on.
pub fn person(user: &User, host: &str) -> Author {
    Author::person(&user.login, &format!("{}@users.noreply.{host}", user.id))
}

impl Steps<'_> {
    /// Returns the calls that failed.
    pub fn take(&mut self, path: &str, document: &Document) -> Result<Vec<Failure>> {
        let repo = &self.runner.store.repo;
        repo.write(&repo.lock()?, path, None, &document.render()?)?;

        let acts = self.acts;
        let mut failures = Vec::new();
        let mut reviews = acts.reviews.iter().peekable();
        for posted in acts.commands.iter().filter(|posted| posted.is_for(path)) {
            while let Some(review) = reviews.next_if(|review| review.created < posted.comment.created) {
                self.count_review(path, review)?;
            }
            let Ok(command) = &posted.command else { continue };
            let result = self.obey(path, posted, command).map(|report| {
                let said = if report.notes.is_empty() { "Done.".to_owned() } else { report.notes.join(" ") };
                failures.extend(report.failures);
                said
            });
            self.results.entry(posted.comment.id).or_default().push(result);
        }
        reviews.try_for_each(|review| self.count_review(path, review).map(drop))?;

        // A review counts once a phase votes, and may move the discussion on to another.
        while failures.is_empty() {
            let is_due = self.may_call && !self.is_debating(path)?;
            let command = if is_due { Command::Run { may_revise: false } } else { Command::Recount };
            failures.extend(self.runner.run(Target::Path(path), &command)?.failures);
            let counted = acts
                .reviews
                .iter()
                .map(|review| self.count_review(path, review))
                .collect::<Result<Vec<_>>>()?;
            if !counted.contains(&true) {
                break;
            }
        }
        Ok(failures)
    }

    fn obey(&self, path: &str, posted: &PostedCommand, command: &Command) -> Result<Report> {
        let current = self.runner.store.load(path)?.document.revision;
        let shown = self.ledger.with(path, |trusted| trusted.thread.shown.clone()).flatten();
        match command {
            Command::Act(action, _) if lets_pass(action) && shown.as_ref() != Some(&current) => {
                Err(Error::new("the text has changed, and the comment may be about an earlier one")
                    .hint("Read it, and post the command again."))
            }
            Command::Revise(_) if !self.may_push => Err(Error::new("the job cannot push to this branch")
                .hint("Its author can run `git discuss revise`.")),
            _ => self.runner.run_as(person(&posted.comment.author, self.host), Target::Path(path), command),
        }
    }

    /// Records a review as a vote on the revision that was reviewed, and tells whether it was new.
    fn count_review(&self, path: &str, review: &Review) -> Result<bool> {
        let vote = match review.state {
            ReviewState::Approved => Vote::Ready,
            ReviewState::ChangesRequested => Vote::Changes,
            ReviewState::Dismissed => return Ok(false),
        };
        let id = Id::derived(&["review", &review.id.to_string(), &review.created.to_string(), path]);
        let discussion = self.runner.store.load(path)?;
        let state = discussion.state();
        let document = &discussion.document;
        let is_known = document.entries.iter().any(|entry| entry.id.nonce() == id.nonce());
        let is_needless = vote == Vote::Ready && state.is_over();
        if is_known || is_needless || !state.is_voting() || state.is_closed() {
            return Ok(false);
        }
        let commit = review.commit.as_deref().and_then(|commit| self.branch.scratch.find(commit));
        let entries = (!document.settings.range.is_empty()).then_some(&document.entries[..]);
        let seen = commit.and_then(|commit| self.branch.revision(commit, path, entries));
        // An approval needs a text that was seen. An objection stands in any case.
        let Some(revision) = seen.or((vote == Vote::Changes).then(|| document.revision.clone())) else {
            return Ok(false);
        };

        let said = Relayed::new(id, person(&review.author, self.host), review.body.clone());
        let command = Command::Relay(vec![Relayed { vote: Some((vote, revision)), ..said }]);
        self.runner.run(Target::Path(path), &command)?;
        let approvals = self.runner.store.load(path)?.document.entries.into_iter();
        let approvals = approvals.filter(|entry| vote == Vote::Ready && entry.id.nonce() == id.nonce());
        let approvals: Vec<_> = approvals.map(|entry| (entry.id, review.author.id)).collect();
        self.ledger.with(path, |trusted| trusted.thread.approvals.extend(approvals));
        Ok(true)
    }

    /// Between a debate's rounds the panel speaks only when asked to, or to a new text.
    fn is_debating(&self, path: &str) -> Result<bool> {
        let discussion = self.runner.store.load(path)?;
        let state = discussion.state();
        let is_due = discussion.calls(&state, &[], &self.runner.store.catalog).iter().any(|call| call.is_due);
        Ok(state.debate.as_ref().is_some_and(|debate| debate.is_running()) && !is_due)
    }
}

/// Whether it brings a merge nearer, so that its author must have seen the text.
fn lets_pass(action: &Action) -> bool {
    match action {
        Action::Comment(comment) => comment.vote == Some(Vote::Ready),
        Action::Advance | Action::Reopen => false,
        _ => true,
    }
}
