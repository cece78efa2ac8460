//! What the pages of one site share, and what differs between a folder and a server.

use super::diagram::Drawing;
use super::links::forge_of;
use super::theme::Theme;
use crate::archive::{Exceptions, Files};
use crate::error::Result;
use crate::repo::{Oid, Repo};

/// Where pages are shown.
pub trait Host: Sync {
    /// The reader has the repository, and can act on it.
    fn is_live(&self) -> bool;
    /// Whether earlier texts of a proposal have pages.
    fn has_revisions(&self) -> bool {
        true
    }
    fn has_page(&self, repo: &Repo, path: &str) -> bool;
    /// The `src` of a raster image of the last commit.
    fn image(&self, path: &str, ending: &str, bytes: &[u8]) -> Result<String>;
    fn diagram(&self, source: &str) -> Drawing;
    /// What a file has held, newest first, where that is known without a walk through its history.
    fn known_versions(&self, _path: &str) -> &[Oid] {
        &[]
    }
}

pub struct Site<'a> {
    pub(super) host: &'a dyn Host,
    pub(super) theme: &'a Theme,
    pub(super) files: &'a Files,
    pub(super) exceptions: &'a Exceptions,
    /// What stands before a file's path in the URL of its page on the forge.
    pub(super) forge: Option<String>,
}

impl<'a> Site<'a> {
    pub fn new(
        repo: &Repo,
        host: &'a dyn Host,
        theme: &'a Theme,
        files: &'a Files,
        exceptions: &'a Exceptions,
    ) -> Self {
        Self { host, theme, files, exceptions, forge: forge_of(repo) }
    }
}
