//! The tracked files of one commit, read through git's objects.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;

use git2::{ErrorCode, ObjectType, Oid, Tree, TreeWalkMode, TreeWalkResult};

use super::open::Repo;
use crate::document::MAX_FILE;
use crate::error::Result;
use crate::text::path::file_name;

/// libgit2 keeps smaller folders in its own cache.
const LARGE_FOLDER: usize = 100;

#[derive(Clone)]
pub struct Snapshot<'r> {
    repo: &'r Repo,
    /// None on an unborn branch.
    commit: Option<Oid>,
    tree: Option<Tree<'r>>,
    /// The paths of all files in the order of their bytes, and their blobs. Copies share the one walk.
    all: Rc<OnceCell<(Vec<String>, Vec<Oid>)>>,
    /// The blobs of the files listed so far. libgit2 would read a large folder anew for each of them.
    listed: RefCell<HashMap<String, Oid>>,
}

pub(super) fn is_regular(mode: i32) -> bool {
    mode & 0o170_000 == 0o100_000
}

impl Repo {
    pub fn head(&self) -> Result<Snapshot<'_>> {
        self.snapshot(self.commit_id("HEAD").ok())
    }

    pub fn snapshot(&self, commit: Option<Oid>) -> Result<Snapshot<'_>> {
        let tree = commit.map(|commit| self.git.find_commit(commit)?.tree()).transpose()?;
        Ok(Snapshot { repo: self, commit, tree, all: Rc::default(), listed: RefCell::default() })
    }

    pub fn snapshots(&self, commits: &[Oid]) -> Result<Vec<Snapshot<'_>>> {
        commits.iter().map(|commit| self.snapshot(Some(*commit))).collect()
    }

    /// None if it is past the size limit.
    pub fn blob_bytes(&self, id: Oid) -> Result<Option<Vec<u8>>> {
        match self.git.odb()?.read_header(id) {
            Ok((size, _)) if size > MAX_FILE => Ok(None),
            Ok(_) => Ok(Some(self.git.find_blob(id)?.content().to_vec())),
            // Only the program can fetch what a partial clone lacks.
            Err(error) if error.code() == ErrorCode::NotFound => {
                self.git_bytes(["cat-file", "blob", &id.to_string()]).map(Some)
            }
            Err(error) => Err(error.into()),
        }
    }

    /// None if it is binary or past the size limit.
    pub fn blob_text(&self, id: Oid) -> Result<Option<String>> {
        if let Some((_, text)) = self.last_text.borrow().as_ref().filter(|(last, _)| *last == id) {
            return Ok(text.clone());
        }
        let text = self
            .blob_bytes(id)?
            .and_then(|bytes| String::from_utf8(bytes).ok())
            .filter(|text| !text.contains('\0'));
        self.last_text.replace(Some((id, text.clone())));
        Ok(text)
    }
}

impl<'r> Snapshot<'r> {
    pub fn is_unborn(&self) -> bool {
        self.commit.is_none()
    }

    pub fn commit(&self) -> Option<Oid> {
        self.commit
    }

    pub fn repo(&self) -> &'r Repo {
        self.repo
    }

    /// The blob of a regular file: never a link's, or a submodule.
    pub fn blob(&self, path: &str) -> Option<Oid> {
        if let Some((paths, blobs)) = self.all.get()
            && let Ok(place) = paths.binary_search_by(|file| file.as_str().cmp(path))
        {
            return Some(blobs[place]);
        }
        if let Some(blob) = self.listed.borrow().get(path) {
            return Some(*blob);
        }
        let (parent, name) = path.split_at(path.len() - file_name(path).len());
        let folder = self.folder(parent)?;
        if folder.len() > LARGE_FOLDER {
            self.list(parent, &folder);
        }
        let entry = folder.get_path(Path::new(name)).ok()?;
        is_regular(entry.filemode()).then(|| entry.id())
    }

    /// Notes the blobs of a folder's own files, once. `parent` is its path with the last slash.
    fn list(&self, parent: &str, folder: &Tree<'_>) {
        let mut listed = self.listed.borrow_mut();
        let files = folder.iter().filter(|entry| is_regular(entry.filemode()));
        let mut files = files
            .filter_map(|entry| Some((format!("{parent}{}", entry.name().ok()?), entry.id())))
            .peekable();
        if files.peek().is_some_and(|(first, _)| !listed.contains_key(first)) {
            listed.extend(files);
        }
    }

    fn folder(&self, path: &str) -> Option<Tree<'r>> {
        let root = self.tree.as_ref()?;
        if path.is_empty() {
            return Some(root.clone());
        }
        self.repo.git.find_tree(root.get_path(Path::new(path)).ok()?.id()).ok()
    }

    pub fn text(&self, path: &str) -> Result<Option<String>> {
        self.blob(path).map_or(Ok(None), |blob| self.repo.blob_text(blob))
    }

    /// The same, but None where a partial clone would have to fetch it.
    pub fn text_at_hand(&self, path: &str) -> Option<String> {
        let blob = self.blob(path)?;
        self.repo.git.odb().ok()?.exists(blob).then(|| self.repo.blob_text(blob).ok()?)?
    }

    /// The regular files in a folder and below it; "" is the root.
    pub fn files_under(&self, folder: &str) -> Vec<String> {
        let mut paths = Vec::new();
        self.each_file(folder, |path, blob| {
            self.listed.borrow_mut().insert(path.clone(), blob);
            paths.push(path);
        });
        paths
    }

    fn each_file(&self, folder: &str, mut found: impl FnMut(String, Oid)) {
        let slash = if folder.is_empty() { "" } else { "/" };
        if let Some(tree) = self.folder(folder) {
            // A tree that a partial clone lacks ends the walk with what was found.
            let _ = tree.walk(TreeWalkMode::PreOrder, |parent, entry| {
                if entry.kind() == Some(ObjectType::Blob)
                    && is_regular(entry.filemode())
                    && let Ok(name) = entry.name()
                {
                    found(format!("{folder}{slash}{parent}{name}"), entry.id());
                }
                TreeWalkResult::Ok
            });
        }
    }

    /// In the order of their bytes.
    pub fn all_files(&self) -> &[String] {
        &self.all_with_blobs().0
    }

    pub(super) fn all_with_blobs(&self) -> &(Vec<String>, Vec<Oid>) {
        self.all.get_or_init(|| {
            let mut files = Vec::new();
            self.each_file("", |path, blob| files.push((path, blob)));
            files.sort();
            files.into_iter().unzip()
        })
    }

    /// The text files that hold this exact text, in any letter case.
    pub fn files_holding(&self, text: &str) -> Vec<String> {
        let Some(commit) = self.commit.map(|commit| commit.to_string()) else { return Vec::new() };
        // Git fails where nothing matches.
        let found = self
            .repo
            .git(["grep", "-lIiF", "-z", "--no-color", "--no-recurse-submodules", "-e", text, &commit])
            .unwrap_or_default();
        found
            .split('\0')
            .filter_map(|line| line.strip_prefix(&commit)?.strip_prefix(':'))
            .map(str::to_owned)
            .collect()
    }
}
