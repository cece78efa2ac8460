//! The commits that a code review is about, and the files that they change.

use std::collections::HashMap;

use git2::{FileMode, Oid};

use super::files::is_markdown;
use super::open::{DISCUSSIONS, Repo};
use super::snapshot::is_regular;
use crate::document::Document;
use crate::error::{Error, Result};

/// What a path holds in one commit.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Version {
    pub id: Oid,
    pub mode: FileMode,
}

impl Version {
    pub fn exists(self) -> bool {
        self.mode != FileMode::Unreadable
    }

    /// The blob of a regular file: never a link's, or a submodule.
    pub fn regular(self) -> Option<Oid> {
        is_regular(self.mode.into()).then_some(self.id)
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Change {
    pub path: String,
    /// The path as git has it, which need not be UTF-8.
    pub(super) name: Vec<u8>,
    pub old: Version,
    pub new: Version,
    /// Where a file was moved unchanged: the place of the other end among the changes.
    pub moved: Option<usize>,
    /// For a discussion, a hash of what its author wrote.
    pub(super) authored: Option<String>,
}

#[derive(Debug, Clone)]
pub struct Range {
    /// Where the branch left its base.
    pub start: Oid,
    pub head: Oid,
    pub changes: Vec<Change>,
    /// The other changed files: new reviews, and discussions whose proposal is as it was.
    pub records: Vec<String>,
}

impl Repo {
    /// Turns a typed range into `base...head`, in names that mean the same after more commits.
    pub fn lasting_range(&self, typed: Option<&str>) -> Result<String> {
        let typed = typed.unwrap_or_default();
        let (base, head) = typed
            .split_once("...")
            .or(typed.split_once(".."))
            .unwrap_or_else(|| if self.is_to_be_reviewed(typed) { ("", typed) } else { (typed, "") });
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

    /// Whether a name that stands alone is the branch to review, and not its base.
    fn is_to_be_reviewed(&self, name: &str) -> bool {
        self.is_topic_seen_from_main(name) || (!self.is_on_main() && self.branch().as_deref() == Some(name))
    }

    pub fn is_on_main(&self) -> bool {
        self.branch().is_some_and(|here| self.default_branch().is_ok_and(|main| names_branch(&main, &here)))
    }

    /// In another clone a branch may be known only as a remote's.
    pub fn tip_of(&self, name: &str) -> Result<Oid> {
        self.commit_id(name).or_else(|error| self.on_a_remote(name).ok_or(error))
    }

    fn on_a_remote(&self, branch: &str) -> Option<Oid> {
        let on = |remote: &str| self.commit_id(&format!("{remote}/{branch}")).ok();
        on("origin").or_else(|| {
            self.git.remotes().ok()?.iter_bytes().find_map(|remote| on(&String::from_utf8_lossy(remote)))
        })
    }

    /// A base such as `origin/main` outlives that name for its remote.
    pub fn base_tip(&self, name: &str) -> Result<Oid> {
        self.tip_of(name).or_else(|error| {
            let (_, branch) = name.split_once('/').ok_or_else(|| error.clone())?;
            self.on_a_remote(branch).or_else(|| self.commit_id(branch).ok()).ok_or(error)
        })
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
        let (base, head) = (self.base_tip(base)?, self.tip_of(head)?);
        let unrelated = |_| {
            Error::new(format!("the two ends of {range} have no commit in common here"))
                .hint("In a shallow clone, run `git fetch --unshallow`.")
        };
        self.changes_between(self.fork_point(base, head).map_err(unrelated)?, head)
    }

    pub fn changes_between(&self, start: Oid, head: Oid) -> Result<Range> {
        let [old, new] = [start, head].map(|commit| self.git.find_commit(commit)?.tree());
        let mut range = Range { start, head, changes: Vec::new(), records: Vec::new() };
        // With an index of its own, libgit2 does not read the repository's, which may be split.
        self.git.set_index(&mut git2::Index::new()?).ok();
        for delta in self.git.diff_tree_to_tree(Some(&old?), Some(&new?), None)?.deltas() {
            let name = delta.new_file().path_bytes().unwrap_or_default().to_vec();
            let path = String::from_utf8_lossy(&name).into_owned();
            let [old, new] =
                [delta.old_file(), delta.new_file()].map(|file| Version { id: file.id(), mode: file.mode() });
            let after = self.discussion_in(&path, new)?;
            let authored = after.as_ref().map(Document::authored_hash);
            let is_new_review = after.is_some_and(|after| !after.settings.range.is_empty())
                && path.starts_with(DISCUSSIONS)
                && old.regular().is_none();
            let is_as_it_was = authored.is_some()
                && authored == self.discussion_in(&path, old)?.as_ref().map(Document::authored_hash);
            if is_new_review || is_as_it_was {
                range.records.push(path);
            } else {
                range.changes.push(Change { path, name, old, new, moved: None, authored });
            }
        }
        pair_moves(&mut range.changes);
        Ok(range)
    }

    fn discussion_in(&self, path: &str, version: Version) -> Result<Option<Document>> {
        let Some(blob) = version.regular().filter(|_| is_markdown(path)) else { return Ok(None) };
        Ok(self.blob_text(blob)?.and_then(|text| Document::parse(&text).ok()))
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

/// Pairs each new file with a deleted one that had the same content.
fn pair_moves(changes: &mut [Change]) {
    let mut deleted: HashMap<Oid, Vec<usize>> = HashMap::new();
    for (place, change) in changes.iter().enumerate().rev().filter(|(_, change)| !change.new.exists()) {
        if let Some(blob) = change.old.regular() {
            deleted.entry(blob).or_default().push(place);
        }
    }
    for to in 0..changes.len() {
        let added = changes[to].new.regular().filter(|_| !changes[to].old.exists());
        if let Some(from) = added.and_then(|blob| deleted.get_mut(&blob)?.pop()) {
            changes[to].moved = Some(from);
            changes[from].moved = Some(to);
        }
    }
}

/// The base and the head.
pub fn ends_of(range: &str) -> Result<(&str, &str)> {
    range
        .split_once("...")
        .ok_or_else(|| Error::new(format!("the range `{range}` is not written as base...head")))
}

/// Whether `name` is this branch, here or on a remote.
pub fn names_branch(name: &str, branch: &str) -> bool {
    name.strip_suffix(branch).is_some_and(|remote| remote.is_empty() || remote.ends_with('/'))
}
