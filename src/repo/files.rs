//! Files of the work tree: naming, listing, reading and writing them.

use std::fs::{self, File};
use std::io::{ErrorKind, Read, Write};
use std::path::{Component, Path, PathBuf};

use super::lock::Lock;
use super::open::Repo;
use crate::document::record::place;
use crate::document::{MAX_FILE, check_size};
use crate::error::{Context, Error, Result};

const MARKDOWN: [&str; 5] = ["md", "markdown", "mdx", "mdown", "mkd"];

pub fn is_markdown(path: &str) -> bool {
    path.rsplit_once('.')
        .is_some_and(|(_, ending)| MARKDOWN.iter().any(|known| known.eq_ignore_ascii_case(ending)))
}

/// Reads UTF-8 text up to the size limit. The caller names the file in an error.
pub fn read_text(path: &Path) -> Result<String> {
    let unreadable = |error: std::io::Error| match error.kind() {
        ErrorKind::InvalidData => {
            Error::new("it is not UTF-8 text").hint("Save it as UTF-8, or convert it with `iconv -t UTF-8`.")
        }
        ErrorKind::NotFound => Error::not_found("there is no such file").hint("Check the path."),
        _ => Error::new(error.to_string()),
    };
    let file = File::open(path).map_err(unreadable)?;
    let size = usize::try_from(file.metadata().map_err(unreadable)?.len()).unwrap_or(usize::MAX);
    check_size(size)?;
    let mut text = String::with_capacity(size + 1);
    file.take(MAX_FILE as u64 + 1).read_to_string(&mut text).map_err(unreadable)?;
    check_size(text.len())?;
    Ok(text)
}

/// Puts `content` in `target`'s place whole or not at all, through the file `scratch`.
/// `still_wanted` has the last word, after the slow part.
fn write_atomically(
    target: &Path,
    scratch: &Path,
    content: &str,
    still_wanted: impl Fn() -> bool,
) -> std::io::Result<bool> {
    let attempt = || {
        let _ = fs::remove_file(scratch);
        let mut file = File::create_new(scratch)?;
        file.write_all(content.as_bytes())?;
        if let Ok(existing) = fs::metadata(target) {
            file.set_permissions(existing.permissions())?;
        }
        file.sync_data()?;
        if still_wanted() { fs::rename(scratch, target).map(|()| true) } else { Ok(false) }
    };
    let written = attempt();
    if !matches!(written, Ok(true)) {
        let _ = fs::remove_file(scratch);
    }
    written
}

impl Repo {
    /// A path as typed, made relative to the root with `/` between its parts. It need not exist.
    pub fn relative(&self, typed: &str) -> Result<String> {
        let outside = || {
            Error::new(format!("{typed} is outside the repository")).hint("Copy it into the work tree first.")
        };
        let mut absolute = PathBuf::new();
        for part in self.cwd.join(typed).components() {
            match part {
                Component::ParentDir => drop(absolute.pop()),
                part => absolute.push(part),
            }
        }
        // The root may be reached through a link. Below the root, links are not followed.
        let root = fs::canonicalize(&self.root).context("the work tree")?;
        let mut ancestors: Vec<&Path> = absolute.ancestors().collect();
        ancestors.reverse();
        let is_root = |folder: &&Path| {
            self.root == *folder
                || (folder.components().count() > 1
                    && fs::canonicalize(folder).is_ok_and(|real| real == root))
        };
        let top = if absolute.starts_with(&self.root) {
            &self.root
        } else {
            ancestors.into_iter().find(is_root).ok_or_else(outside)?
        };
        let parts: Vec<_> = absolute
            .strip_prefix(top)
            .map_err(|_| outside())?
            .iter()
            .map(|part| part.to_string_lossy())
            .collect();
        if parts.iter().any(|part| part.eq_ignore_ascii_case(".git")) {
            return Err(outside());
        }
        Ok(parts.join("/"))
    }

    /// How the user would type this path from their folder.
    pub fn as_typed(&self, path: &str) -> String {
        let here = self.relative(".").unwrap_or_default();
        let here: Vec<&str> = here.split('/').filter(|part| !part.is_empty()).collect();
        let shared = here.iter().zip(path.split('/')).take_while(|(a, b)| *a == b).count();
        let typed = "../".repeat(here.len() - shared) + path.splitn(shared + 1, '/').last().unwrap_or(path);
        if typed.starts_with(['-', '@']) { format!("./{typed}") } else { typed }
    }

    pub fn exists(&self, path: &str) -> bool {
        self.root.join(path).symlink_metadata().is_ok()
    }

    /// The file's place on disk, where neither it nor a folder above it is a symbolic link.
    pub fn unlinked(&self, path: &str) -> Result<PathBuf> {
        let mut place = self.root.clone();
        for part in path.split('/') {
            place.push(part);
            if place.is_symlink() {
                return Err(Error::new(format!(
                    "{path}: `{part}` is a symbolic link, and links are not followed"
                ))
                .hint("Name the real file."));
            }
        }
        Ok(place)
    }

    pub fn read(&self, path: &str) -> Result<String> {
        read_text(&self.unlinked(path)?).map_err(|error| error.about(path))
    }

    pub fn read_if_there(&self, path: &str) -> Result<Option<String>> {
        self.exists(path).then(|| self.read(path)).transpose()
    }

    /// As [`Self::write`], where a change meanwhile is an error.
    pub fn replace(&self, held: &Lock, path: &str, expected: Option<&str>, content: &str) -> Result<()> {
        let changed = || Error::busy(format!("{path} has just changed")).hint("Run the same command again.");
        self.write(held, path, expected, content)?.then_some(()).ok_or_else(changed)
    }

    /// Writes the file if it still holds `expected` (None: if there is none), and tells whether it did.
    pub fn write(&self, _held: &Lock, path: &str, expected: Option<&str>, content: &str) -> Result<bool> {
        let target = self.unlinked(path)?;
        let unchanged = || fs::read(&target).ok().as_deref() == expected.map(str::as_bytes);
        let write = || {
            fs::create_dir_all(target.parent().unwrap_or(&self.root))?;
            // Under the git directory, a killed write leaves nothing in the work tree.
            match write_atomically(&target, &self.state_dir().join("next"), content, unchanged) {
                Err(error) if error.kind() == ErrorKind::CrossesDevices => {
                    write_atomically(&target, &target.with_extension("discuss-next"), content, unchanged)
                }
                written => written,
            }
        };
        write().map_err(|error| {
            Error::new(format!("cannot write {path}: {error}"))
                .of_kind(crate::error::ErrorKind::System)
                .hint("The file is as it was. Mend the cause and run the same command again.")
        })
    }

    /// The tracked markdown files that are no links, in git's order.
    pub fn markdown_files(&self) -> Result<Vec<String>> {
        self.tracked_files(is_markdown)
    }

    /// The wanted ones among the tracked files that are no links, in the order of their bytes.
    pub fn tracked_files(&self, is_wanted: impl Fn(&str) -> bool) -> Result<Vec<String>> {
        let listing = self.git(["ls-files", "-z", "--stage", "--sparse"])?;
        let regular = listing
            .split('\0')
            .filter(|line| line.starts_with("100"))
            .filter_map(|line| line.split_once('\t'));
        let mut paths: Vec<String> =
            regular.map(|(_, path)| path).filter(|path| is_wanted(path)).map(str::to_owned).collect();
        paths.dedup();
        Ok(paths)
    }

    /// Whether a file is a decision record by where it lies or what it is called.
    pub fn is_record(&self, path: &str) -> bool {
        let named = || Some(place::named_folder(&self.read_or_committed(place::FOLDER_FILE)?));
        place::is_record(path, self.records_folder.get_or_init(named).as_deref())
    }

    /// The text of the file beside a record that holds its title, status and date, if it has one.
    pub fn beside_record(&self, path: &str) -> Option<String> {
        self.read_or_committed(&place::beside(path)?)
    }

    /// A sparse checkout may leave a file out, and a CI job leaves out all.
    fn read_or_committed(&self, path: &str) -> Option<String> {
        if self.exists(path) { self.read(path).ok() } else { self.head().ok()?.text(path).ok()? }
    }

    /// The files that the second commit has, and the first lacks.
    pub fn added_between(&self, old: git2::Oid, new: git2::Oid) -> Result<Vec<String>> {
        let [old, new] = [old, new].map(|commit| commit.to_string());
        self.git_paths(&[
            "diff-tree",
            "-r",
            "-z",
            "--name-only",
            "--no-renames",
            "--diff-filter=A",
            &old,
            &new,
        ])
    }

    /// The files of a commit that the work tree may have otherwise, or lacks.
    pub fn changed_since(&self, commit: git2::Oid) -> Result<Vec<String>> {
        self.git_paths(&["diff-index", "--name-only", "-z", "--diff-filter=a", &commit.to_string(), "--"])
    }

    pub fn is_ignored(&self, path: &str) -> bool {
        self.git.is_path_ignored(path).unwrap_or(true)
    }
}
