//! A job with write access: attempts until one holds for the newest head, then the status and the posts.

use std::collections::{BTreeMap, BTreeSet};

use tokio_util::sync::CancellationToken;

use super::acts::{self, Acts, Reader, Source};
use super::attempt::{Attempt, Attempted};
use super::branch::{Branch, FETCHED_HEAD};
use super::config::Push;
use super::gate::{self, Gate};
use super::inline::Placer;
use super::lock::JobLock;
use super::log::log;
use super::marker::Posted;
use super::post::Poster;
use super::record::{self, Record, SealedRecord};
use super::summary::{self, Summary};
use super::writers::{self, Addresses, Writers};
use super::{answers, status, turns};
use crate::actions::Command;
use crate::document::Id;
use crate::error::{Error, Result};
use crate::forge::{Forge, Job, Pull, State, Talk};
use crate::repo::Oid;
use crate::repo::scratch::Scratch;

/// How often a push or another job may get in the way.
const ATTEMPTS: usize = 5;
/// Past so many, it is worth a write not to ask about these users again.
const OUTSIDERS: usize = 10;

pub struct Outcome {
    pub gate: Gate,
    /// The commit that was judged.
    pub commit: Oid,
    pub(super) summary: String,
}

struct WritingJob<'a> {
    job: &'a Job,
    forge: &'a dyn Forge,
    scratch: &'a Scratch,
    lock: &'a JobLock<'a>,
    cancel: &'a CancellationToken,
    pull: Pull,
    own_login: String,
    writers: Writers<'a>,
    /// A writer has given a command during this job, and whether that was `/run`.
    is_asked: bool,
    is_run: bool,
    /// The keys of the commands that have their reaction.
    acknowledged: BTreeSet<String>,
    may_push: bool,
    revised: BTreeMap<String, [String; 2]>,
}

pub fn run(
    job: &Job,
    forge: &dyn Forge,
    scratch: &Scratch,
    cancel: &CancellationToken,
) -> Result<Option<Outcome>> {
    let pull = forge.pull()?;
    if !pull.open {
        return Ok(None);
    }
    let lock = JobLock::new(&scratch.repo, job.number);
    let mut writing = WritingJob {
        job,
        forge,
        scratch,
        lock: &lock,
        cancel,
        may_push: pull.head_branch.is_some(),
        pull,
        own_login: forge.own_login()?,
        writers: Writers::new(forge),
        is_asked: false,
        is_run: false,
        acknowledged: BTreeSet::new(),
        revised: BTreeMap::new(),
    };
    let busy =
        || Err(Error::new("the pull request keeps changing").hint("Nothing is lost. Run the job again."));
    let attempt = |_| match lock.wait(cancel).and_then(|()| writing.attempt()) {
        _ if lock.is_lost() => None,
        attempted => attempted.transpose(),
    };
    let outcome = (0..ATTEMPTS).find_map(attempt).unwrap_or_else(busy);
    if let Err(error) = &outcome {
        // An earlier success on the same commit must not outlive a job that could not confirm it.
        let set =
            |head| status::set(job, forge, &writing.pull, head, (State::Error, &error.message), || Ok(()));
        let _ = scratch.fetch(&job.head_ref(), FETCHED_HEAD).and_then(set);
    }
    outcome.map(Some)
}

impl WritingJob<'_> {
    /// None where the branch or the record has moved meanwhile.
    fn attempt(&mut self) -> Result<Option<Outcome>> {
        // It may have changed while this job waited for another.
        self.pull = self.forge.pull()?;
        let head_branch = self.pull.head_branch.clone();
        let branch = Branch::fetch(self.scratch, self.job, &self.pull.base_branch, head_branch.as_deref())?
            .titled(&self.pull.title);
        let accounts = [std::slice::from_ref(&self.own_login), &branch.config.former_accounts].concat();
        let mut kept = SealedRecord::open(self.scratch, self.forge, self.job.number, &accounts)?;
        let talk = self.forge.talk()?;
        let posted = Posted::of(&talk, &accounts);

        let saved = kept.sealed.as_ref().map(|(_, record)| record.clone()).unwrap_or_default();
        let mut record = saved.clone();
        acts::forget_resolutions(&mut record, &talk);
        let acts = self.read(&branch, &talk, &posted, &record)?;
        let newest_comment = talk.comments.iter().map(|comment| comment.id).max().unwrap_or(0);
        // With the record went any REJECT, and what has been spent.
        let is_lost = kept.sealed.is_none() && (!posted.is_empty() || kept.other_account.is_some());
        if is_lost {
            record.halted = true;
            record.heard.extend(acts.commands().map(|posted| posted.said.done()));
        }
        let mut attempted = self.judge(&branch, &acts, &posted, &mut record, is_lost)?;
        attempted.gate.other_account = kept.other_account.clone();

        let has_news = record != saved
            || (kept.sealed.is_none() && !attempted.gate.verdicts.is_empty())
            || (kept.sealed.is_some()
                && self.writers.outsiders() > OUTSIDERS
                && !acts.passed_over.is_empty());
        // The record goes first: a pushed entry that it lacked would count for nothing.
        if has_news {
            record.heard.extend(acts.passed_over);
            record.outbox.retain(|post| !posted.has(&post.key));
            record.last_comment = record.last_comment.max(newest_comment);
            (record.number, record.base, record.head) =
                (self.job.number, branch.base_name.clone(), branch.head.to_string());
            self.lock.take()?;
            if !kept.save(&record, branch.head, head_branch.as_deref())? {
                return Ok(None);
            }
        }
        self.revised = std::mem::take(&mut attempted.revised);
        let Some(commit) = self.push(&branch, &attempted)? else { return Ok(None) };

        let gate = attempted.gate;
        let (state, reason) = gate.outcome();
        // With no record there is nothing for two jobs to differ on.
        let lock = || if kept.sealed.is_some() { self.lock.take() } else { Ok(()) };
        status::set(self.job, self.forge, &self.pull, commit, (state, &reason), lock)?;
        let placer = Placer { job: self.job, branch: &branch, commit };
        let summary = match &kept.sealed {
            Some(sealed) => self.publish(&placer, &gate, &talk, &accounts, sealed)?,
            None => Summary::plain(&gate, Vec::new()).write(),
        };
        Ok(Some(Outcome { gate, commit, summary }))
    }

    fn proposer(&self, branch: &Branch<'_>) -> Option<i64> {
        (!branch.config.author_may_approve).then_some(self.pull.author.id)
    }

    fn read(
        &mut self,
        branch: &Branch<'_>,
        talk: &Talk,
        posted: &Posted<'_>,
        record: &Record,
    ) -> Result<Acts> {
        let proposer = self.proposer(branch);
        let reader =
            Reader { writers: &mut self.writers, pull: &self.pull, record, proposer, acts: Acts::default() };
        reader.read(self.job.number, talk, posted)
    }

    /// Where the record `is_lost`, the commands so far were given to another, and count for nothing.
    fn judge(
        &mut self,
        branch: &Branch<'_>,
        acts: &Acts,
        posted: &Posted<'_>,
        record: &mut Record,
        is_lost: bool,
    ) -> Result<Attempted> {
        let proposer = self.proposer(branch);
        let commands = || acts.commands().filter(|posted| posted.is_written() && posted.command().is_some());
        record.halted &= is_lost || commands().all(|posted| Some(posted.said.comment.author.id) == proposer);
        if record.halted {
            let mut attempted = Attempted::default();
            attempted.gate.halted = true;
            return Ok(attempted);
        }
        self.acknowledge(acts)?;
        self.is_asked |= commands().next().is_some();
        self.is_run |= commands().any(|posted| matches!(posted.command(), Some(Command::Run { .. })));
        // Only a writer can push to the repository's own branches. A stranger spends no money.
        let may_call =
            self.is_asked || self.pull.head_branch.is_some() || self.writers.include(&self.pull.author)?;
        let url = reqwest::Url::parse(&self.job.web_url).ok();
        let host = url.as_ref().and_then(|url| url.domain()).unwrap_or("localhost");
        let people = writers::listed(&branch.config.people, record, &self.pull.author);
        Attempt {
            branch,
            acts,
            lock: self.lock,
            addresses: Addresses { host, listed: &people },
            proposer: proposer.map(|_| &self.pull.author),
            unasked: match may_call {
                false => Some(gate::ASK),
                true => (self.pull.is_draft && !self.is_run).then_some(gate::DRAFT),
            },
            may_push: self.may_push,
            has_summary: posted.summary.is_some(),
            cancel: self.cancel,
            revised: &self.revised,
        }
        .run(record)
    }

    /// Reacts to the newest commands, before any of them takes time.
    fn acknowledge(&mut self, acts: &Acts) -> Result<()> {
        const REACTIONS: usize = 10;
        let said = acts.commands().map(|posted| &posted.said);
        let said: Vec<_> = said.filter(|said| matches!(said.source, Source::Page | Source::Inline)).collect();
        for said in said.into_iter().rev().take(REACTIONS) {
            self.lock.take()?;
            if self.acknowledged.insert(said.key.clone()) {
                // GitLab refuses a second one, and the answer is what matters.
                let _ = self.forge.react(said.comment.id, said.source == Source::Inline);
            }
        }
        Ok(())
    }

    /// Pushes the attempt's commits if they are due, and returns the pull request's head if the attempt holds for it.
    fn push(&mut self, branch: &Branch<'_>, attempted: &Attempted) -> Result<Option<Oid>> {
        let is_due = branch.config.push == Push::Always
            || attempted.gate.outcome().0 == State::Success
            || attempted.is_undone
            || !self.revised.is_empty();
        let mut ours = branch.head;
        if self.may_push && is_due && self.scratch.repo.commit_id("HEAD")? != branch.head {
            self.lock.take()?;
            if !attempted.backlogs.is_empty() {
                turns::unfold(self.scratch, &branch.local_ref, branch.head, &attempted.backlogs)?;
            }
            ours = self.scratch.repo.commit_id("HEAD")?;
        }
        let refusal = if ours == branch.head { None } else { branch.push(ours).err() };
        let newest = branch.newest_head()?;
        match refusal {
            // As for a protected branch. The next attempt judges it as it would a fork.
            Some(refusal) if newest == branch.head => {
                log(&refusal.to_string());
                self.may_push = false;
                self.revised.clear();
            }
            Some(_) => {}
            None => self.revised.clear(),
        }
        Ok((newest == ours).then_some(ours))
    }

    /// Posts the concerns and answers, then the summary that links to them, and returns that.
    fn publish(
        &self,
        placer: &Placer<'_>,
        gate: &Gate,
        talk: &Talk,
        accounts: &[String],
        (sealed, record): &(Oid, Record),
    ) -> Result<String> {
        let posted = Posted::of(talk, accounts);
        let comments = placer.comments(gate, talk, &posted)?;
        let has_new_concerns = !comments.is_empty();
        let poster = Poster { forge: self.forge, lock: self.lock, talk, posted: &posted, placer };
        poster.post(&record.outbox, comments)?;
        let newer = has_new_concerns.then(|| self.forge.talk()).transpose()?;
        let posted = newer.as_ref().map_or(posted, |talk| Posted::of(talk, accounts));

        let conversations = talk.conversations.iter().map(|conversation| Some(conversation.first.id));
        let is_posted = |entry: Id| {
            let mut keys =
                conversations.clone().chain([None]).map(|under| answers::key(&entry.to_string(), under));
            keys.any(|key| posted.has(&key) || record.outbox.iter().any(|post| post.key == key))
        };
        let summary = Summary {
            gate,
            is_posted: &is_posted,
            login_of: &|address| placer.branch.config.login_of(address).map(str::to_owned),
            copies_url: Some(format!("{}{}/", self.job.files_url(&sealed.to_string()), record::COPIES)),
            url_of: &|path| placer.url_of(path),
            conversations: posted
                .conversations
                .iter()
                .map(|(id, conversation)| (*id, *conversation))
                .collect(),
            may_revise: self.may_push,
            notes: summary::notes(placer, self.forge, gate, self.may_push)?,
        }
        .write();
        if posted.summary.is_none_or(|comment| comment.body.trim() != summary) {
            self.lock.take()?;
            self.forge.write_comment(posted.summary.map(|comment| comment.id), &summary)?;
        }
        Ok(summary)
    }
}
