//! Takes one discussion through a job: people's votes and commands, then the panel's turns.

use std::collections::BTreeMap;

use super::acts::{Acts, Order};
use super::branch::Branch;
use super::trust::Ledger;
use crate::document::{Author, Document, Id, Vote};
use crate::error::{Error, Result};
use crate::forge::{Review, User, Verdict};
use crate::turn::decide::Action;
use crate::turn::slash::Command;
use crate::turn::{Failure, Report, Workspace};

pub struct Panel<'a> {
    pub workspace: Workspace,
    pub branch: &'a Branch<'a>,
    pub ledger: &'a Ledger,
    pub acts: &'a Acts,
    /// The forge's host, for people's addresses.
    pub host: &'a str,
    pub may_call: bool,
    pub may_push: bool,
    /// What came of each command in each discussion, by the comment's id.
    pub results: BTreeMap<u64, Vec<Result<String>>>,
    /// Dollars.
    pub spent: f64,
}

/// By id, which unlike a login cannot be changed or passed on.
pub fn person(user: &User, host: &str) -> Author {
    Author::person(&user.login, &format!("{}@users.noreply.{host}", user.id))
}

impl Panel<'_> {
    /// Returns the calls that failed.
    pub fn sit(&mut self, path: &str, document: &Document) -> Result<Vec<Failure>> {
        let (repo, text) = (&self.workspace.repo, document.render()?);
        repo.write(&repo.lock()?, path, None, &text)?;

        let (acts, mut failures) = (self.acts, Vec::new());
        let mut reviews = acts.reviews.iter().peekable();
        for order in acts.orders.iter().filter(|order| order.is_for(path)) {
            while let Some(review) = reviews.next_if(|review| review.created < order.comment.created) {
                self.count_review(path, review)?;
            }
            let Ok(command) = &order.command else { continue };
            let result = self.obey(path, order, command).map(|report| {
                let said = if report.notes.is_empty() { "Done.".to_owned() } else { report.notes.join(" ") };
                failures.extend(self.account(report));
                said
            });
            self.results.entry(order.comment.id).or_default().push(result);
        }
        reviews.try_for_each(|review| self.count_review(path, review).map(drop))?;

        // A review counts once a phase votes, and may move the discussion on to another.
        while failures.is_empty() {
            let is_due = self.may_call && !self.is_debating(path)?;
            let report = if is_due {
                self.workspace.run(path, false)
            } else {
                self.workspace.write(path, |draft| draft.lapse())
            };
            failures.extend(self.account(report?));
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

    fn account(&mut self, report: Report) -> Vec<Failure> {
        self.spent += report.usage.cost.unwrap_or(0.0);
        report.failures
    }

    fn obey(&mut self, path: &str, order: &Order, command: &Command) -> Result<Report> {
        self.workspace.caller = Some(person(&order.comment.author, self.host));
        let current = self.workspace.load(path)?.document.revision;
        let shown = self.ledger.with(path, |trusted| trusted.thread.shown.clone()).flatten();
        match command {
            Command::Act(action, _) if lets_pass(action) && shown.as_ref() != Some(&current) => {
                Err(Error::new("the text has changed, and the comment may be about an earlier one")
                    .hint("Read it, and post the command again."))
            }
            Command::Revise if !self.may_push => Err(Error::new("the job cannot push to this branch")
                .hint("Its author can run `git discuss revise`.")),
            _ => command.run(&self.workspace, path),
        }
    }

    /// Records a review as a vote on the revision that was reviewed, and tells whether it was new.
    fn count_review(&mut self, path: &str, review: &Review) -> Result<bool> {
        let vote = match review.verdict {
            Verdict::Approved => Vote::Ready,
            Verdict::ChangesRequested => Vote::Changes,
            Verdict::Dismissed => return Ok(false),
        };
        let id = Id::derived(&["review", &review.id.to_string(), &review.created.to_string(), path]);
        let (discussion, reviewer) = (self.workspace.load(path)?, person(&review.author, self.host));
        let (state, document) = (discussion.state(), &discussion.document);
        let is_known = document.entries.iter().any(|entry| entry.id.nonce() == id.nonce());
        let is_needless = vote == Vote::Ready && state.is_over();
        if is_known || is_needless || !state.is_voting() || state.closed.is_some() {
            return Ok(false);
        }
        let commit = review.commit.as_deref().and_then(|commit| self.branch.scratch.find(commit));
        let seen =
            commit.and_then(|commit| self.branch.revision(commit, path, !document.settings.range.is_empty()));
        // An approval needs a text that was seen. An objection stands in any case.
        let Some(revision) = seen.or((vote == Vote::Changes).then(|| document.revision.clone())) else {
            return Ok(false);
        };

        self.workspace.caller = Some(reviewer);
        let report = self.workspace.vote_on(path, vote, &review.body, &revision, id)?;
        let approvals = self.workspace.load(path)?.document.entries.into_iter();
        let approvals = approvals.filter(|entry| vote == Vote::Ready && entry.id.nonce() == id.nonce());
        let approvals: Vec<_> = approvals.map(|entry| (entry.id, review.author.id)).collect();
        self.ledger.with(path, |trusted| trusted.thread.approvals.extend(approvals));
        self.account(report);
        Ok(true)
    }

    /// Between a debate's rounds the panel speaks only when asked to, or to a new text.
    fn is_debating(&self, path: &str) -> Result<bool> {
        let discussion = self.workspace.load(path)?;
        let state = discussion.state();
        let is_due = discussion.calls(&state, &[], &self.workspace.catalog).iter().any(|call| call.is_due);
        Ok(state.debate.as_ref().is_some_and(|debate| debate.is_running()) && !is_due)
    }
}

/// Whether it brings a merge nearer, so that its author must have seen the text.
fn lets_pass(action: &Action) -> bool {
    !matches!(
        action,
        Action::Comment(None | Some(Vote::Changes | Vote::Reject)) | Action::Advance | Action::Reopen
    )
}
