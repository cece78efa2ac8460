//! A job with write access: attempts until one holds for the newest head, then the comment and status.

use std::collections::BTreeMap;

use tokio_util::sync::CancellationToken;

use super::acts::{Acts, Writers};
use super::attempt::{Attempt, Attempted};
use super::branch::{Branch, FETCHED_HEAD};
use super::gate::Gate;
use super::log::log;
use super::record::{self, Record, SealedRecord};
use super::summary;
use crate::error::{Error, Result};
use crate::forge::{Comment, Forge, Job, Pull, State, Status};
use crate::repo::Oid;
use crate::repo::scratch::Scratch;
use crate::text::one_line;

const CONTEXT: &str = "git-discuss";
const DESCRIPTION_LIMIT: usize = 140;
/// How often a push or another job may get in the way.
const ATTEMPTS: usize = 5;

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
    cancel: &'a CancellationToken,
    pull: Pull,
    own_login: String,
    writers: Writers<'a>,
    /// A writer has given a command during this job.
    is_asked: bool,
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
    let (own_login, writers, may_push) =
        (forge.own_login()?, Writers::new(forge), pull.head_branch.is_some());
    let mut writing = WritingJob {
        job,
        forge,
        scratch,
        cancel,
        pull,
        own_login,
        writers,
        is_asked: false,
        may_push,
        revised: BTreeMap::new(),
    };
    let busy =
        || Err(Error::new("the pull request keeps changing").hint("Nothing is lost. Run the job again."));
    let outcome = (0..ATTEMPTS).find_map(|_| writing.attempt().transpose()).unwrap_or_else(busy);
    if let Err(error) = &outcome {
        // An earlier success on the same commit must not outlive a job that could not confirm it.
        let head = scratch.fetch(&job.head_ref(), FETCHED_HEAD);
        let _ = head.and_then(|head| writing.set_status(head, State::Error, &error.message));
    }
    outcome.map(Some)
}

impl WritingJob<'_> {
    /// None where the branch or the record has moved meanwhile.
    fn attempt(&mut self) -> Result<Option<Outcome>> {
        let branch =
            Branch::fetch(self.scratch, self.job, &self.pull.base_branch, self.pull.head_branch.as_deref())?;
        let mut kept_record = SealedRecord::open(self.scratch, self.forge, self.job.number, &self.own_login)?;
        let comments = self.forge.comments()?;
        let is_own = |comment: &&Comment| {
            comment.author.login == self.own_login && comment.body.starts_with(summary::MARKER)
        };
        let own_comment = comments.iter().find(is_own);
        let newest_comment = comments.iter().map(|comment| comment.id).max().unwrap_or(0);

        let saved = kept_record.sealed.as_ref().map(|(_, record)| record.clone()).unwrap_or_default();
        let mut record = saved.clone();
        if kept_record.sealed.is_none() && own_comment.is_some() {
            // With it went any REJECT, and what has been spent.
            (record.halted, record.last_comment) = (true, newest_comment);
        }
        let attempted = self.judge(&branch, &comments, &mut record)?;
        let has_news =
            record != saved || (kept_record.sealed.is_none() && !attempted.gate.verdicts.is_empty());
        // The record goes first: a pushed entry that it lacked would count for nothing.
        if has_news
            && !kept_record.save(&Record { last_comment: newest_comment, ..record }, &attempted.copies)?
        {
            return Ok(None);
        }
        self.revised = attempted.revised;
        let Some(commit) = self.push(&branch)? else { return Ok(None) };

        let files = kept_record
            .sealed
            .as_ref()
            .map(|(commit, _)| format!("{}{}/", self.job.files_url(&commit.to_string()), record::COPIES));
        let kept = format!(
            "The job cannot push to this branch. The discussions are kept in `{}`.",
            record::reference(self.job.number)
        );
        let summary = summary::write(&attempted.gate, files.as_deref(), (!self.may_push).then_some(&kept));
        let (state, reason) = attempted.gate.outcome();
        self.set_status(commit, state, &reason)?;
        if kept_record.sealed.is_some() && own_comment.is_none_or(|comment| comment.body.trim() != summary) {
            self.forge.write_comment(own_comment.map(|comment| comment.id), &summary)?;
        }
        Ok(Some(Outcome { gate: attempted.gate, commit, summary }))
    }

    fn judge(&mut self, branch: &Branch<'_>, comments: &[Comment], record: &mut Record) -> Result<Attempted> {
        let proposer = Some(&self.pull.author).filter(|_| !branch.config.author_may_approve);
        let proposer_id = proposer.map(|user| user.id);
        let acts = Acts::read(&mut self.writers, comments, record.last_comment, proposer_id)?;
        let commands = || acts.commands.iter().filter(|posted| posted.command.is_ok());
        record.halted &= commands().all(|posted| Some(posted.comment.author.id) == proposer_id);
        if record.halted {
            return Ok(Attempted { gate: Gate { halted: true, ..Gate::default() }, ..Attempted::default() });
        }
        // Only a writer can push to the repository's own branches. A stranger spends no money.
        self.is_asked |= commands().next().is_some();
        let may_call =
            self.is_asked || self.pull.head_branch.is_some() || self.writers.include(&self.pull.author)?;
        let url = reqwest::Url::parse(&self.job.web_url).ok();
        let host = url.as_ref().and_then(|url| url.domain()).unwrap_or("localhost");
        Attempt {
            branch,
            acts: &acts,
            host,
            proposer,
            may_call,
            may_push: self.may_push,
            cancel: self.cancel,
            revised: &self.revised,
        }
        .run(record)
    }

    /// Pushes the attempt's commits, and returns the pull request's head if the attempt holds for it.
    fn push(&mut self, branch: &Branch<'_>) -> Result<Option<Oid>> {
        let ours = if self.may_push { self.scratch.repo.commit_id("HEAD")? } else { branch.head };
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

    fn set_status(&self, commit: Oid, state: State, reason: &str) -> Result<()> {
        // A status belongs to a commit. One earned against a lax base must not open another's gate.
        let base = &self.pull.base_branch;
        let context = if *base == self.pull.default_branch {
            CONTEXT.to_owned()
        } else {
            format!("{CONTEXT}/into/{base}")
        };
        // GitHub refuses a description with a character of four bytes.
        let description = one_line(&reason.replace(|c: char| c.len_utf8() == 4, ""), DESCRIPTION_LIMIT);
        let posted = self.forge.statuses(&commit.to_string())?;
        let last = posted.iter().filter(|status| status.context == context).max_by_key(|status| status.id);
        if last
            .is_some_and(|last| last.description == description && last.success == (state == State::Success))
        {
            return Ok(());
        }
        let status = Status { context, state, description, url: self.job.run_url.clone(), reference: None };
        self.forge.post_status(&commit.to_string(), &status)
    }
}
