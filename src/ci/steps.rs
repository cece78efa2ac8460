//! Takes one discussion through a job: what people have said, then the panel's turns.

use std::collections::{BTreeMap, HashSet};

use super::acts::{Act, Acts, PostedCommand, Said, Source};
use super::cards;
use super::commands::{self, Asked};
use super::gate::raised_with;
use super::lock::JobLock;
use super::remarks::{Remarks, is_put_to};
use super::trust::Ledger;
use crate::actions::{Action, Command, Relayed, Report, Runner, Target, TurnOptions};
use crate::document::{Author, Entry, Id, Vote};
use crate::error::{Error, Result};
use crate::forge::{Comment, Review, ReviewState};
use crate::panel::Failure;
use crate::rules::run::{Move, next_move};
use crate::text::secrets::mask;

pub struct Steps<'a> {
    pub runner: Runner<'a>,
    pub remarks: Remarks<'a>,
    pub ledger: &'a Ledger,
    pub acts: &'a Acts,
    pub lock: &'a JobLock<'a>,
    /// The panel may read a new text unasked.
    pub may_call: bool,
    pub may_push: bool,
    /// A text is no longer the one that the head has.
    pub is_revised: bool,
    /// What came of each command in each discussion, by its key.
    pub results: BTreeMap<String, Vec<Result<String>>>,
}

impl Steps<'_> {
    /// Returns the calls that failed.
    pub fn take(&mut self, path: &str) -> Result<Vec<Failure>> {
        let mut failures = self.hear(path)?;
        if !self.may_call && failures.is_empty() {
            failures = self.answer_writers(path)?;
        }
        // A review counts once a phase votes, and may move the discussion on to another.
        while failures.is_empty() {
            let command = if self.is_due(path)? { Command::CatchUp } else { Command::Recount };
            failures.extend(self.runner.run(Target::Path(path), &command)?.failures);
            let counted = self.acts.reviews().map(|review| self.count_review(path, review));
            if !counted.collect::<Result<Vec<_>>>()?.contains(&true) {
                break;
            }
        }
        Ok(failures)
    }

    /// Records remarks and reviews, and obeys commands, in their order.
    fn hear(&mut self, path: &str) -> Result<Vec<Failure>> {
        let discussion = self.runner.store.load(path)?;
        let state = discussion.state();
        let known: HashSet<u128> = discussion.document.entries.iter().map(|entry| entry.id.nonce()).collect();
        let is_new = |said: &Said| {
            let as_vote = (said.source == Source::Review).then(|| vote_id(&said.comment, path));
            // After the decision only a concern is recorded, since each entry means another push.
            let raises = || {
                !Entry::new(Author::tool(), "", "")
                    .with_body(&said.comment.body)
                    .with_typed_concerns()
                    .concerns
                    .is_empty()
            };
            [said.id()].into_iter().chain(as_vote).all(|id| !known.contains(&id.nonce()))
                && (!state.is_over() || raises())
        };
        let mut failures = Vec::new();
        let mut waiting = Vec::new();
        for act in &self.acts.all {
            match act {
                Act::Remark(said) if is_new(said) && self.remarks.belongs(said, path, &state) => {
                    waiting.push(self.remarks.relayed(said, path))
                }
                Act::Review(review) => {
                    self.relay(path, &mut waiting)?;
                    self.count_review(path, review)?;
                }
                Act::Command(posted) if self.remarks.belongs(&posted.said, path, &state) => {
                    // Most resolved conversations are of concerns that were settled long ago.
                    let concern = posted
                        .said
                        .subject
                        .as_ref()
                        .and_then(|subject| state.concerns.get(subject.concern.as_ref()?));
                    if posted.is_written()
                        || concern.is_none_or(|concern| raised_with(&state, concern).any(|one| one.is_open()))
                    {
                        self.relay(path, &mut waiting)?;
                        failures.extend(self.obey(path, posted)?);
                    }
                }
                Act::Remark(_) | Act::Command(_) => {}
            }
        }
        self.relay(path, &mut waiting).map(|()| failures)
    }

    fn relay(&self, path: &str, waiting: &mut Vec<Relayed>) -> Result<()> {
        if !waiting.is_empty() {
            self.runner.run(Target::Path(path), &Command::Relay(std::mem::take(waiting)))?;
        }
        Ok(())
    }

    fn obey(&mut self, path: &str, posted: &PostedCommand) -> Result<Vec<Failure>> {
        let Asked::Command(command, file) = &posted.asked else { return Ok(Vec::new()) };
        if file.as_ref().is_some_and(|file| !std::path::Path::new(path).ends_with(file)) {
            return Ok(Vec::new());
        }
        self.lock.take()?;
        let mut failures = Vec::new();
        let result = self.try_command(path, posted, command).map(|report| {
            self.is_revised |= report.entries.iter().any(|entry| entry.revision_after() != entry.revision);
            failures = report.failures;
            let failed =
                failures.iter().map(|failure| format!("{} failed: {}", failure.participant, failure.error));
            failed.chain(report.notes).collect::<Vec<_>>().join(" ")
        });
        self.results.entry(posted.said.key.clone()).or_default().push(result);
        Ok(failures)
    }

    fn try_command(&self, path: &str, posted: &PostedCommand, command: &Command) -> Result<Report> {
        let discussion = self.runner.store.load(path)?;
        let state = discussion.state();
        let shown = self.ledger.with(path, |trusted| trusted.thread.shown.clone()).flatten();
        let author = self.remarks.addresses.person(&posted.said.comment.author);
        let subject = posted.said.subject.as_deref();
        let concern = subject.and_then(|subject| state.concerns.get(subject.concern.as_ref()?));
        let card = subject.and_then(|subject| subject.card.as_ref());
        let is_anothers = concern.is_some_and(|concern| concern.entry.author.voter() != author.voter());
        match command {
            Command::Act(Action::Resolve(..), _)
                if is_anothers && state.log.proposer == author.email.as_deref() =>
            {
                Err(commands::not_the_author("resolve another's concern"))
            }
            Command::Act(Action::Resolve(..), _)
                if concern.zip(card).is_some_and(|(concern, card)| !cards::states(card, concern)) =>
            {
                Err(Error::new("the comment above no longer states its concern")
                    .hint("Find its id in the summary, and post `/resolve ID REASON` there."))
            }
            Command::Act(action, _)
                if lets_pass(action) && shown.as_ref() != Some(&discussion.document.revision) =>
            {
                let again =
                    if posted.is_written() { "post the command again" } else { "reply `/resolve REASON`" };
                Err(Error::new("the text has changed, and this may be about an earlier one")
                    .hint(format!("Read it, and {again}.")))
            }
            Command::Revise(_) if !self.may_push => Err(Error::new("the job cannot push to this branch")
                .hint("Its author can run `git discuss revise`.")),
            _ => self.runner.run_as(author, Target::Path(path), command),
        }
    }

    /// Records a review as a vote on the revision that was reviewed, and tells whether it was new.
    fn count_review(&self, path: &str, review: &Review) -> Result<bool> {
        let vote = if review.state == ReviewState::Approved { Vote::Ready } else { Vote::Changes };
        let id = vote_id(&review.comment, path);
        let discussion = self.runner.store.load(path)?;
        let state = discussion.state();
        let document = &discussion.document;
        let is_known = document.entries.iter().any(|entry| entry.id.nonce() == id.nonce());
        let is_needless = vote == Vote::Ready && state.is_over();
        if is_known || is_needless || !state.is_voting() || state.is_closed() {
            return Ok(false);
        }
        let branch = self.remarks.branch;
        let entries = (!document.settings.range.is_empty()).then_some(&document.entries[..]);
        let seen = match review.commit.as_deref().and_then(|commit| branch.scratch.find(commit)) {
            // The job's own commits, which may have adopted a document in the diff, are not pushed yet.
            Some(commit) if commit == branch.head && !self.is_revised => Some(document.revision.clone()),
            commit => commit.and_then(|commit| branch.revision(commit, path, entries)),
        };
        // An approval needs a text that was seen. An objection stands in any case.
        let Some(revision) = seen.or((vote == Vote::Changes).then(|| document.revision.clone())) else {
            return Ok(false);
        };

        let Comment { author, body, .. } = &review.comment;
        let is_command = matches!(commands::read(body, None), Some(Asked::Command(..)));
        let text = if is_command { String::new() } else { mask(body) };
        let said = Relayed::new(id, self.remarks.addresses.person(author), text);
        self.relay(path, &mut vec![Relayed { vote: Some((vote, revision)), ..said }])?;
        let approvals = self.runner.store.load(path)?.document.entries.into_iter();
        let approvals = approvals.filter(|entry| vote == Vote::Ready && entry.id.nonce() == id.nonce());
        let approvals: Vec<_> = approvals.map(|entry| (entry.id, author.id)).collect();
        self.ledger.with(path, |trusted| trusted.thread.approvals.extend(approvals));
        Ok(true)
    }

    /// Where the panel waits to be asked, a writer's mention or reply still gets its answer.
    fn answer_writers(&self, path: &str) -> Result<Vec<Failure>> {
        let by_writers =
            self.acts.remarks().filter(|said| said.is_by_writer && said.source != Source::Description);
        let by_writers: HashSet<u128> = by_writers.map(|said| said.id().nonce()).collect();
        let discussion = self.runner.store.load(path)?;
        let state = discussion.state();
        let asked = discussion.calls(&state, &[], &self.runner.store.catalog).into_iter();
        let asked = asked.filter(|call| {
            let remarks = call.answers.iter().filter(|id| by_writers.contains(&id.nonce()));
            remarks.filter_map(|id| state.entry(*id)).any(|remark| is_put_to(remark, &call.name))
        });
        let names: Vec<String> = asked.map(|call| call.name).collect();
        if names.is_empty() {
            return Ok(Vec::new());
        }
        self.lock.take()?;
        let turn = Command::Turn(TurnOptions { names, ..TurnOptions::default() });
        Ok(self.runner.run(Target::Path(path), &turn)?.failures)
    }

    /// Whether the panel has something to do, for which this takes the lock. Between a debate's rounds
    /// the panel speaks only when asked to, or to a new text.
    fn is_due(&self, path: &str) -> Result<bool> {
        let (discussion, catalog) = (self.runner.store.load(path)?, &self.runner.store.catalog);
        let state = discussion.state();
        let is_asked = discussion.calls(&state, &[], catalog).iter().any(|call| call.is_due);
        let is_paused = state.debate.as_ref().is_some_and(|debate| debate.is_running()) && !is_asked;
        let is_done =
            matches!(next_move(&state, &|name| catalog.votes(name), false), Move::Stop(_) | Move::Rebut(_));
        if !self.may_call || is_paused || is_done {
            return Ok(false);
        }
        self.lock.take().map(|()| true)
    }
}

fn vote_id(review: &Comment, path: &str) -> Id {
    Id::derived(&["review", &review.id.to_string(), &review.created.to_string(), path])
}

/// Whether it brings a merge nearer, so that its author must have seen the text.
fn lets_pass(action: &Action) -> bool {
    match action {
        Action::Comment(comment) => comment.vote == Some(Vote::Ready),
        Action::Advance | Action::Reopen => false,
        _ => true,
    }
}
