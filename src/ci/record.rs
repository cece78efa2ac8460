//! What CI itself has obtained for one pull request.
//!
//! It is a commit at `refs/discuss/pull/N`. Anyone with write access can push there, so a commit
//! counts only if it is sealed: the newest status that the job's own account gave the chain's
//! first commit names it. Statuses, unlike comments, can be neither edited nor deleted.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::document::{Entry, Id, read_entry};
use crate::error::{Context, Error, Result};
use crate::forge::{Forge, State, Status};
use crate::repo::apart::Part;
use crate::repo::scratch::Scratch;
use crate::repo::{Oid, Repo};
use crate::text::{digest, hex};

const FILE: &str = "record.json";
const SEAL: &str = "git-discuss/record";
/// The folder with the branch's files as CI last wrote them, for people to read. It has them all, so that links work.
pub const COPIES: &str = "files";
pub const PUSH_HINT: &str = "The job's token must be allowed to push to refs/discuss/.";

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    /// By base branch, then path: what was said under one branch's rules is void under another's.
    pub threads: BTreeMap<String, BTreeMap<String, Thread>>,
    /// The guarded changes that the summary last listed, which is what a comment's author saw.
    pub shown: BTreeSet<String>,
    /// Comments up to this id have been dealt with.
    pub last_comment: u64,
    /// For each user whose last `/vote` was READY, the guarded changes that they were shown.
    pub approvals: BTreeMap<i64, BTreeSet<String>>,
    /// The same for commands in reviews and conversations, and for what outsiders have said, by key.
    pub heard: BTreeSet<String>,
    /// What is to be posted. The forge shows which of it has been.
    pub outbox: Vec<Post>,
    /// The pull request, its base branch and its head at the last save.
    pub number: u64,
    pub base: String,
    pub head: String,
    /// Millionths of a dollar.
    pub spent: u64,
    /// An earlier record was lost, and nobody but the author has asked to start again.
    pub halted: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Thread {
    /// The discussion's `thread` setting, by which a renamed file is known.
    pub id: String,
    /// The template that it was first seen with. A decision under one is none under another.
    pub template: String,
    /// The path that it had before the pull request moved it.
    pub moved_from: Option<String>,
    /// The revision that the summary last named.
    pub shown: Option<String>,
    pub entries: Vec<Kept>,
    /// The READY votes that came from reviews, with the reviewer's id.
    pub approvals: BTreeMap<Id, i64>,
    /// Votes whose review was dismissed, and the promotions that rested on them.
    pub withdrawn: BTreeSet<Id>,
    /// The people whom the branch has put on the roster.
    pub reviewers: BTreeSet<String>,
    pub turns: Vec<Turn>,
}

/// One of CI's commits, from which it can be made again on a newer head.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Turn {
    /// The newest entry that it added.
    pub last: Id,
    pub message: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Post {
    /// Stands in the marker of the comment that has it.
    pub key: String,
    /// The first comment of its conversation. None for the page.
    pub under: Option<u64>,
    /// The id of that conversation's concern.
    pub on: Option<String>,
    /// As markdown that is safe to post.
    pub text: String,
    pub resolves: bool,
}

/// An entry, which the record holds as its text in the file.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(into = "KeptText", try_from = "KeptText")]
pub struct Kept(pub Entry);

#[derive(Serialize, Deserialize)]
struct KeptText {
    text: String,
}

impl From<Kept> for KeptText {
    fn from(kept: Kept) -> Self {
        Self { text: kept.0.raw }
    }
}

impl TryFrom<KeptText> for Kept {
    type Error = Error;

    fn try_from(kept: KeptText) -> Result<Self> {
        read_entry(&kept.text).map(Self)
    }
}

impl Kept {
    pub fn entry(&self) -> Entry {
        self.0.clone()
    }
}

impl Record {
    pub fn at(repo: &Repo, commit: Oid) -> Result<Self> {
        serde_json::from_str(&repo.file_in(commit, FILE)?).context("the pull request's record")
    }
}

pub struct SealedRecord<'a> {
    scratch: &'a Scratch,
    forge: &'a dyn Forge,
    number: u64,
    tip: Option<Oid>,
    /// The sealed commit, and what it holds.
    pub sealed: Option<(Oid, Record)>,
    /// An account that has sealed it, and that is not known to be the tool's.
    pub other_account: Option<String>,
}

pub fn reference(number: u64) -> String {
    format!("refs/discuss/pull/{number}")
}

/// A second name for it, which a clone can work out from its branch.
pub fn alias(branch: &str) -> String {
    format!("refs/discuss/branch/{}/record", hex(&digest(&[branch])[..10]))
}

impl<'a> SealedRecord<'a> {
    /// `accounts` are the job's own and the earlier ones.
    pub fn open(
        scratch: &'a Scratch,
        forge: &'a dyn Forge,
        number: u64,
        accounts: &[String],
    ) -> Result<Self> {
        let mut store = Self { scratch, forge, number, tip: None, sealed: None, other_account: None };
        store.tip = store.fetch()?;
        let Some(tip) = store.tip else { return Ok(store) };
        let (statuses, prefix) = (forge.statuses(&scratch.first_commit(tip)?)?, store.seal_prefix());
        let seals = statuses.iter().filter(|status| status.context == SEAL);
        let mut seals: Vec<_> = seals
            .filter_map(|seal| {
                Some((seal.id, seal.creator.as_ref()?, seal.description.strip_prefix(&prefix)?))
            })
            .collect();
        seals.sort();
        let (own, others): (Vec<_>, Vec<_>) = seals
            .into_iter()
            .partition(|(_, creator, _)| accounts.iter().any(|login| login.eq_ignore_ascii_case(creator)));
        store.other_account = others.last().map(|(_, creator, _)| (*creator).clone());
        for (_, _, commit) in own.into_iter().rev() {
            let Some(commit) = scratch.find(commit) else { break };
            let record = Record::at(&scratch.repo, commit)?;
            // A job halts at an unknown account's record. Once that account is listed, its record goes on.
            let is_halted = record.halted;
            if !is_halted || store.sealed.is_none() {
                store.sealed = Some((commit, record));
            }
            if !is_halted {
                break;
            }
        }
        Ok(store)
    }

    /// Adds a commit for each of HEAD's since `head`, or else one. False where another job has saved first.
    pub fn save(&mut self, record: &Record, head: Oid, branch: Option<&str>) -> Result<bool> {
        let json = serde_json::to_string_pretty(record).context(FILE)?;
        let mut steps = self.scratch.commits_since(head)?;
        if steps.is_empty() {
            steps.push((head, format!("Record the panel's work on pull request {}", self.number)));
        }
        let repo = &self.scratch.repo;
        let mut tip = self.tip;
        for (files, message) in steps {
            let parts = [(FILE, Part::File(&json)), (COPIES, Part::FilesOf(files))];
            tip = Some(repo.commit_apart(tip, &message, &parts)?);
        }
        let commit = tip.unwrap_or(head);
        if let Err(error) = repo.push_commit(commit, &reference(self.number), branch.map(alias).as_deref()) {
            return if self.fetch()? == self.tip { Err(error.hint(PUSH_HINT)) } else { Ok(false) };
        }
        let seal = Status {
            context: SEAL.to_owned(),
            state: State::Success,
            description: format!("{}{commit}", self.seal_prefix()),
            url: None,
            reference: Some(format!("discuss/pull/{}", self.number)),
        };
        self.forge.post_status(&self.scratch.first_commit(commit)?, &seal)?;
        (self.tip, self.sealed) = (Some(commit), Some((commit, record.clone())));
        Ok(true)
    }

    fn fetch(&self) -> Result<Option<Oid>> {
        let name = reference(self.number);
        self.scratch.remote_has(&name)?.then(|| self.scratch.fetch(&name, &name)).transpose()
    }

    fn seal_prefix(&self) -> String {
        format!("Pull request {}: ", self.number)
    }
}
