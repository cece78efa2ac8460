//! Commits that are on no branch, and the refs under which a remote keeps them.

use git2::{FileMode, Oid};

use super::open::Repo;
use crate::error::Result;

/// What such a commit holds under one name.
pub enum Part<'a> {
    File(&'a str),
    /// All the files of another commit, as a folder.
    FilesOf(Oid),
}

impl Repo {
    pub fn commit_apart(
        &self,
        parent: Option<Oid>,
        message: &str,
        parts: &[(&str, Part<'_>)],
    ) -> Result<Oid> {
        let mut tree = self.git.treebuilder(None)?;
        for (name, part) in parts {
            match part {
                Part::File(text) => tree.insert(name, self.git.blob(text.as_bytes())?, FileMode::Blob.into()),
                Part::FilesOf(commit) => {
                    tree.insert(name, self.git.find_commit(*commit)?.tree_id(), FileMode::Tree.into())
                }
            }?;
        }
        let (tree, author) = (self.git.find_tree(tree.write()?)?, self.git.signature()?);
        let parent = parent.map(|parent| self.git.find_commit(parent)).transpose()?;
        Ok(self.git.commit(None, &author, &author, message, &tree, &Vec::from_iter(&parent))?)
    }

    /// A file of any size.
    pub fn file_in(&self, commit: Oid, path: &str) -> Result<String> {
        self.git(["cat-file", "blob", &format!("{commit}:{path}")])
    }

    /// A commit's message, and its time in seconds.
    pub fn message_and_time(&self, commit: Oid) -> Result<(String, i64)> {
        let commit = self.git.find_commit(commit)?;
        Ok((String::from_utf8_lossy(commit.message_bytes()).into_owned(), commit.time().seconds()))
    }

    /// Pushes to `origin`, never by force. Only the `alias` follows the commit wherever it was before.
    pub fn push_commit(&self, commit: Oid, name: &str, alias: Option<&str>) -> Result<()> {
        let mut push = ["push", "--quiet", "origin", &format!("{commit}:{name}")].map(str::to_owned).to_vec();
        push.extend(
            alias.into_iter().flat_map(|alias| ["--atomic".to_owned(), format!("+{commit}:{alias}")]),
        );
        self.git(push).map(drop)
    }

    /// Fetches a ref that has a folder to itself. None if the remote lacks it, which for a pattern is no error.
    pub fn fetch_lone(&self, remote: &str, name: &str) -> Result<Option<Oid>> {
        let folder = name.rsplit_once('/').map_or(name, |(folder, _)| folder);
        let quietly = ["fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head"];
        self.git(
            [&quietly[..], &["--prune", "--no-prune-tags", "--", remote, &format!("+{folder}/*:{folder}/*")]]
                .concat(),
        )?;
        Ok(self.commit_id(name).ok())
    }

    /// Removes a local ref, if it is there.
    pub fn forget_ref(&self, name: &str) -> Result<()> {
        self.git(["update-ref", "-d", name]).map(drop)
    }
}
