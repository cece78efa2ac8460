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
use crate::repo::Oid;
use crate::repo::scratch::Scratch;

const FILE: &str = "record.json";
const SEAL: &str = "git-discuss/record";
/// The folder with each discussion as CI last wrote it, for people to read.
pub const COPIES: &str = "files";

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
    /// What came of the latest commands.
    pub notes: Vec<String>,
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
}

/// An entry, which the record holds as its text in the file.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(into = "KeptText", try_from = "KeptText")]
pub struct Kept(Entry);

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
    pub fn of(entry: &Entry) -> Self {
        Self(entry.clone())
    }

    pub fn entry(&self) -> Entry {
        self.0.clone()
    }
}

pub struct SealedRecord<'a> {
    scratch: &'a Scratch,
    forge: &'a dyn Forge,
    number: u64,
    tip: Option<Oid>,
    /// The sealed commit, and what it holds.
    pub sealed: Option<(Oid, Record)>,
}

pub fn reference(number: u64) -> String {
    format!("refs/discuss/pull/{number}")
}

impl<'a> SealedRecord<'a> {
    pub fn open(scratch: &'a Scratch, forge: &'a dyn Forge, number: u64, own_login: &str) -> Result<Self> {
        let mut store = Self { scratch, forge, number, tip: None, sealed: None };
        store.tip = store.fetch()?;
        let Some(tip) = store.tip else { return Ok(store) };
        let statuses = forge.statuses(&scratch.first_commit(tip)?)?;
        let own = statuses
            .iter()
            .filter(|status| status.context == SEAL && status.creator.as_deref() == Some(own_login));
        let seals =
            own.filter_map(|seal| Some((seal.id, seal.description.strip_prefix(&store.seal_prefix())?)));
        if let Some(commit) = seals.max().and_then(|(_, commit)| scratch.find(commit)) {
            let text = scratch.file_in(commit, FILE)?;
            store.sealed = Some((commit, serde_json::from_str(&text).context(reference(number))?));
        }
        Ok(store)
    }

    /// False where another job has saved first.
    pub fn save(&mut self, record: &Record, copies: &BTreeMap<String, String>) -> Result<bool> {
        let copies = copies.iter().map(|(path, text)| (format!("{COPIES}/{path}"), text.clone()));
        let json = serde_json::to_string_pretty(record).context(FILE)?;
        let files = copies.chain([(FILE.to_owned(), json)]).collect();
        let message = format!("Record the panel's work on pull request {}", self.number);
        let commit = self.scratch.commit_apart(self.tip, &message, &files)?;
        if let Err(error) = self.scratch.push(commit, &reference(self.number)) {
            let refused = error.hint("The job's token must be allowed to push to refs/discuss/.");
            return if self.fetch()? == self.tip { Err(refused) } else { Ok(false) };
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
