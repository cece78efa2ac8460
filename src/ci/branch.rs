//! A pull request's commits, read as data: which documents it touches, and what they hold.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};

use super::config::Config;
use crate::document::record::place;
use crate::document::settings::FORMAT;
use crate::document::{Document, Entry, Settings, revision_of};
use crate::error::{Error, Result};
use crate::forge::{Job, Place};
use crate::repo::range::Range;
use crate::repo::scratch::Scratch;
use crate::repo::{Oid, Repo};
use crate::store::review;
use crate::text::secrets::mask;
use crate::text::{digest, one_line, short_id, yaml};

pub const FETCHED_HEAD: &str = "refs/head";

pub struct Branch<'a> {
    pub scratch: &'a Scratch,
    pub number: u64,
    /// What its code review is called, where the branch does not have that file yet.
    subject: String,
    /// As the base has it.
    pub config: Config,
    /// The one that the base names for its decision records.
    records_folder: Option<String>,
    pub base_name: String,
    pub base: Oid,
    pub head: Oid,
    /// The head's ref on the forge, and in the scratch repository.
    remote_ref: String,
    pub local_ref: String,
    merge_bases: RefCell<HashMap<Oid, Vec<String>>>,
}

impl<'a> Branch<'a> {
    pub fn fetch(scratch: &'a Scratch, job: &Job, base_name: &str, head_name: Option<&str>) -> Result<Self> {
        let base_ref = format!("refs/heads/{base_name}");
        // The forge updates its ref for a pull request some time after a push to the branch.
        let (remote_ref, local_ref) = match head_name.map(|name| format!("refs/heads/{name}")) {
            Some(own) => (own.clone(), own),
            None => (job.head_ref(), format!("refs/heads/pull-{}", job.number)),
        };
        scratch.fetch_branches([(&base_ref, &base_ref), (&remote_ref, FETCHED_HEAD)])?;
        let (base, head) = (scratch.repo.commit_id(&base_ref)?, scratch.repo.commit_id(FETCHED_HEAD)?);
        let on_base = scratch.repo.snapshot(Some(base))?;
        let config = Config::of(&on_base)?;
        let records_folder = on_base.text(place::FOLDER_FILE)?.as_deref().map(place::named_folder);
        scratch.start_at(&local_ref, head)?;
        let branch = Self {
            scratch,
            number: job.number,
            subject: String::new(),
            config,
            records_folder,
            base_name: base_name.to_owned(),
            base,
            head,
            remote_ref,
            local_ref,
            merge_bases: RefCell::default(),
        };
        // From here on, the history that the review needs is there.
        branch.merge_bases(head)?;
        Ok(branch)
    }

    /// Takes the pull request's title, unless that would make the review's settings unreadable.
    pub fn titled(self, title: &str) -> Self {
        let subject = one_line(&mask(title), 200);
        if yaml::parse::<String>(&yaml::scalar(&subject), 0).is_ok() {
            Self { subject, ..self }
        } else {
            self
        }
    }

    pub fn repo(&self) -> &'a Repo {
        &self.scratch.repo
    }

    pub fn newest_head(&self) -> Result<Oid> {
        self.scratch.fetch(&self.remote_ref, FETCHED_HEAD)
    }

    pub fn push(&self, commit: Oid) -> Result<()> {
        self.repo().push_commit(commit, &self.remote_ref, None)
    }

    pub fn merge_bases(&self, commit: Oid) -> Result<Vec<String>> {
        if let Some(known) = self.merge_bases.borrow().get(&commit) {
            return Ok(known.clone());
        }
        let refs = [&*format!("refs/heads/{}", self.base_name), &self.remote_ref];
        let bases = self.scratch.merge_bases(self.base, commit, refs)?;
        Ok(self.merge_bases.borrow_mut().entry(commit).or_insert(bases).clone())
    }

    /// Against every merge base, as a branch can have several and choose what each holds.
    pub fn changed_paths(&self, commit: Oid) -> Result<BTreeSet<String>> {
        let mut paths = BTreeSet::new();
        for start in self.merge_bases(commit)? {
            paths.extend(self.scratch.changed_paths(&start, commit)?);
        }
        Ok(paths)
    }

    pub fn is_record(&self, path: &str) -> bool {
        place::is_record(path, self.records_folder.as_deref())
    }

    pub fn text(&self, commit: Oid, path: &str) -> Result<Option<String>> {
        self.repo().snapshot(Some(commit))?.text(path)
    }

    pub fn discussion_text(&self, commit: Oid, path: &str) -> Result<Option<String>> {
        Ok(self.text(commit, path)?.filter(|text| Document::is_discussion(text)))
    }

    /// None also where it is broken, so that a pull request can mend it.
    pub fn on_base(&self, path: &str) -> Result<Option<Document>> {
        let text = self.discussion_text(self.base, path)?.filter(|_| path != self.review_path());
        Ok(text.and_then(|text| Document::parse(&text).ok()))
    }

    /// The file as a discussion, which a plain document is made. None if there is no such file.
    pub fn document(&self, commit: Oid, path: &str) -> Result<Option<Document>> {
        let text = match self.text(commit, path)? {
            Some(text) => text,
            None if path.contains(char::REPLACEMENT_CHARACTER)
                || !self.scratch.tree_entry(commit, path)?.is_empty() =>
            {
                let cause = "it is not a regular file with a name and a text in UTF-8, of 16 MiB at most";
                return Err(Error::new(cause).hint("Make it one, so that the panel can read it."));
            }
            None if path == self.review_path() && self.config.review_code => {
                format!(
                    "# Review of pull request {}\n\n{}",
                    self.number,
                    review::files_section(&self.diff(commit)?)
                )
            }
            None => return Ok(None),
        };
        if Document::is_discussion(&text) {
            let mut document = Document::parse(&text)?;
            if self.is_review(path, &document.settings)? {
                // As each write would, so that an approval of this commit is one of the text that results.
                review::update_files(&mut document, &self.diff(commit)?)?;
            }
            return Ok(Some(document));
        }
        // The same in each job, since a fork's file is adopted anew by each.
        let thread = short_id(&digest(&[path, &self.number.to_string(), &revision_of(&text)]));
        let mut settings = Settings { format: FORMAT, thread, ..Document::preset(&text)? };
        if path == self.review_path() {
            settings.subject.clone_from(&self.subject);
        }
        Document::adopt(&text, settings).map(Some)
    }

    /// The file with the lines that the forge shows, which adopting it would move.
    pub fn as_written(&self, commit: Oid, path: &str) -> Option<Document> {
        let text = self.text(commit, path).ok()??;
        if Document::is_discussion(&text) { Document::parse(&text).ok() } else { Document::plain(&text).ok() }
    }

    /// The commit that has the line of an inline comment.
    pub fn version_at(&self, place: &Place) -> Option<Oid> {
        let commit = self.scratch.find(place.commit.as_deref()?)?;
        if place.is_old {
            self.repo().commit_id(self.merge_bases(commit).ok()?.first()?).ok()
        } else {
            Some(commit)
        }
    }

    /// The revision that someone read who looked at this commit. A code review gives its trusted entries.
    pub fn revision(&self, commit: Oid, path: &str, review: Option<&[Entry]>) -> Option<String> {
        let document = self.document(commit, path).ok()??;
        let Some(entries) = review else { return Some(document.revision) };
        let fingerprint = review::fingerprint(self.repo(), &self.diff(commit).ok()?, entries).ok()?;
        Some(review::revision_with(&document, &fingerprint))
    }

    pub fn diff(&self, commit: Oid) -> Result<Range> {
        self.merge_bases(commit)?;
        // libgit2 reads where the history is cut off only when it opens a repository.
        self.repo().reopener()()?.range(&format!("{}...{commit}", self.base))
    }

    /// Whether this file, with the settings that it asks for, is about the pull request's code.
    pub fn is_review(&self, path: &str, wanted: &Settings) -> Result<bool> {
        Ok(path == self.review_path()
            || (!wanted.range.is_empty()
                && self.config.rule_for(path).is_none()
                && self.on_base(path)?.is_none()))
    }

    /// The same for a file that may be broken.
    pub fn reads_as_review(&self, path: &str, document: &Result<Document>) -> bool {
        let wanted = document.as_ref().map(|document| document.settings.clone()).unwrap_or_default();
        self.is_review(path, &wanted) == Ok(true)
    }

    /// Where the code's discussion goes.
    pub fn review_path(&self) -> String {
        review_path(self.number)
    }

    /// The head goes by its full name: a short one such as `heads/main` could mean another ref.
    pub fn range(&self) -> String {
        format!("{}...{}", self.base_name, self.local_ref)
    }
}

pub fn review_path(number: u64) -> String {
    format!("discussions/review-pull-{number}.md")
}
