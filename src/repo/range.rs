//! The commits that a code review is about, and the files that they change.

use git2::Oid;

use super::files::is_markdown;
use super::open::{DISCUSSIONS, Repo};
use crate::document::Document;
use crate::error::{Error, Result};
use crate::text::{digest, hex};

#[derive(Debug, Clone)]
pub struct Change {
    pub path: String,
    /// The blobs of a regular file before and after.
    pub old: Option<Oid>,
    pub new: Option<Oid>,
    /// Changes when the file does. A discussion's thread is no part of it.
    identity: String,
}

#[derive(Debug, Clone)]
pub struct Range {
    /// Where the branch left its base.
    pub start: Oid,
    pub head: Oid,
    pub changes: Vec<Change>,
}

impl Range {
    /// Changes with the code, and not with any discussion's thread.
    pub fn fingerprint(&self) -> String {
        let parts: Vec<&str> =
            self.changes.iter().flat_map(|change| [change.path.as_str(), &change.identity]).collect();
        hex(&digest(&parts)[..16])
    }
}

impl Repo {
    /// Turns a typed range into `base...head`, in names that mean the same after more commits.
    pub fn lasting_range(&self, typed: Option<&str>) -> Result<String> {
        let typed = typed.unwrap_or_default();
        let (base, head) = typed
            .split_once("...")
            .or(typed.split_once(".."))
            .unwrap_or_else(|| if self.is_topic_seen_from_main(typed) { ("", typed) } else { (typed, "") });
        let lasting = |name: &str| {
            let is_ref = |name: &str| self.git.resolve_reference_from_short_name(name).is_ok();
            if !name.ends_with("HEAD")
                && !name.contains('@')
                && (is_ref(name) || is_ref(&format!("origin/{name}")))
            {
                return Ok(name.to_owned());
            }
            self.commit_id(name).map(|id| id.to_string())
        };
        let head = match head {
            // Its last few commits, and not all that it will ever get.
            "" | "HEAD"
                if self.is_on_main()
                    && ["HEAD~", "HEAD^", "@~", "@^"].iter().any(|near| base.starts_with(near)) =>
            {
                lasting("HEAD")?
            }
            "" | "HEAD" => self.branch().unwrap_or_else(|| "HEAD".to_owned()),
            head => lasting(head)?,
        };
        Ok(format!("{}...{head}", if base.is_empty() { self.default_branch()? } else { lasting(base)? }))
    }

    pub fn is_on_main(&self) -> bool {
        self.branch().is_some_and(|here| self.default_branch().is_ok_and(|main| names_branch(&main, &here)))
    }

    /// In another clone a branch may be known only as the remote's.
    pub fn tip_of(&self, name: &str) -> Result<Oid> {
        self.commit_id(name).or_else(|error| self.commit_id(&format!("origin/{name}")).map_err(|_| error))
    }

    /// On the main branch, a lone name with commits of its own is what to review, and not the base.
    fn is_topic_seen_from_main(&self, name: &str) -> bool {
        self.is_on_main()
            && self.branch().is_some_and(|here| !names_branch(name, &here))
            && self.tip_of(name).and_then(|tip| self.has_merged(tip)).is_ok_and(|has_merged| !has_merged)
    }

    pub fn default_branch(&self) -> Result<String> {
        let origin = self.git.find_reference("refs/remotes/origin/HEAD").ok();
        let origin =
            origin.as_ref().and_then(|head| head.symbolic_target().ok()??.strip_prefix("refs/remotes/"));
        let mut candidates = origin.into_iter().chain(["main", "master", "trunk"]);
        let found = candidates.find(|name| self.commit_id(name).is_ok());
        found.map(str::to_owned).ok_or_else(|| {
            Error::new("there is no main branch to compare with")
                .hint("Name the base: git discuss review BASE")
        })
    }

    /// The changes of `base...head`.
    pub fn range(&self, range: &str) -> Result<Range> {
        let (base, head) = ends_of(range)?;
        let (base, head) = (self.tip_of(base)?, self.tip_of(head)?);
        let unrelated = |_| {
            Error::new(format!("the two ends of {range} have no commit in common here"))
                .hint("In a shallow clone, run `git fetch --unshallow`.")
        };
        let start = self.fork_point(base, head).map_err(unrelated)?;
        let [old, new] = [start, head].map(|commit| self.git.find_commit(commit)?.tree());
        let mut changes = Vec::new();
        // With an index of its own, libgit2 does not read the repository's, which may be split.
        self.git.set_index(&mut git2::Index::new()?).ok();
        for delta in self.git.diff_tree_to_tree(Some(&old?), Some(&new?), None)?.deltas() {
            let (old, new) = (delta.old_file(), delta.new_file());
            let path = String::from_utf8_lossy(new.path_bytes().unwrap_or_default()).into_owned();
            let blob = |file: &git2::DiffFile<'_>| {
                super::snapshot::is_regular(file.mode().into()).then(|| file.id())
            };
            let discussion = |file: &git2::DiffFile<'_>| {
                let text =
                    blob(file).filter(|_| is_markdown(&path)).map(|id| self.blob_text(id)).transpose()?;
                Ok::<_, Error>(text.flatten().and_then(|text| Document::parse(&text).ok()))
            };
            let (before, after) = (discussion(&old)?, discussion(&new)?);
            let is_review = |after: &Document| {
                !after.settings.range.is_empty() && path.starts_with(DISCUSSIONS) && blob(&old).is_none()
            };
            let revision = after.as_ref().map(Document::authored_hash);
            if after.as_ref().is_some_and(is_review)
                || (revision.is_some() && revision == before.as_ref().map(Document::authored_hash))
            {
                continue;
            }
            let identity = revision.unwrap_or_else(|| format!("{} {} {:?}", old.id(), new.id(), new.mode()));
            changes.push(Change { path, old: blob(&old), new: blob(&new), identity });
        }
        Ok(Range { start, head, changes })
    }

    pub fn fork_point(&self, one: Oid, other: Oid) -> Result<Oid> {
        Ok(self.git.merge_base(one, other)?)
    }

    /// The subjects of a range's commits, oldest first, without the discussion's own.
    pub fn subjects(&self, range: &Range) -> Result<Vec<String>> {
        self.logged(range, "--format=%s")
    }

    /// Their whole messages.
    pub fn messages(&self, range: &Range) -> Result<Vec<String>> {
        self.logged(range, "--format=%B")
    }

    fn logged(&self, range: &Range, format: &str) -> Result<Vec<String>> {
        let commits = format!("{}..{}", range.start, range.head);
        let log = self.git([
            "log",
            "--reverse",
            "--no-merges",
            "--no-show-signature",
            "-z",
            format,
            "--invert-grep",
            "--grep=^Discussion: ",
            &commits,
        ])?;
        Ok(log.split_terminator('\0').map(str::to_owned).collect())
    }
}

/// The base and the head.
pub fn ends_of(range: &str) -> Result<(&str, &str)> {
    range
        .split_once("...")
        .ok_or_else(|| Error::new(format!("the range `{range}` is not written as base...head")))
}

/// Whether `name` is this branch, here or on a remote.
fn names_branch(name: &str, branch: &str) -> bool {
    name.strip_suffix(branch).is_some_and(|remote| remote.is_empty() || remote.ends_with('/'))
}
