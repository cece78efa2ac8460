//! A private repository for one CI job. The branch's files stay in git's objects, so that its hooks,
//! attributes, links, `.mailmap` and programs have nothing to act on.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::fs;

use git2::Oid;

use super::open::Repo;
use super::program::run;
use crate::error::{Context, Result};

/// These outrank any `.gitattributes`: a file is committed as it was written.
const ATTRIBUTES: &str = "* -text -filter -ident !eol !working-tree-encoding\n";
/// The last is what `--unshallow` stands for. That flag fails where one commit is all there is.
const DEPTHS: [i32; 3] = [100, 2000, i32::MAX];
const SHA256_DIGITS: usize = 64;

/// The forge's repository, and how to sign in to it.
pub struct Origin<'a> {
    pub url: String,
    pub user: &'a str,
    /// The variable through which git gets the token.
    pub token_variable: &'a str,
    pub token: Option<&'a str>,
}

pub struct Scratch {
    pub repo: Repo,
    /// How many of [`DEPTHS`] have been fetched.
    deepened: Cell<usize>,
    _folder: tempfile::TempDir,
}

impl Scratch {
    pub fn new(origin: &Origin<'_>) -> Result<Self> {
        let folder = || tempfile::tempdir().context("a temporary folder");
        let first = folder()?;
        let usual = Self::connect(Repo::create(first.path())?, first, origin)?;
        // Git fetches only from a repository with the same kind of hash.
        if usual.repo.git(["ls-remote", "origin", "HEAD"])?.find('\t') != Some(SHA256_DIGITS) {
            return Ok(usual);
        }
        let second = folder()?;
        run(usual.repo.command().args(["init", "--template=", "--object-format=sha256"]).arg(second.path()))?;
        Self::connect(Repo::open(second.path())?, second, origin)
    }

    fn connect(mut repo: Repo, folder: tempfile::TempDir, origin: &Origin<'_>) -> Result<Self> {
        let git_dir = folder.path().join(".git");
        fs::create_dir_all(git_dir.join("info"))
            .and_then(|()| fs::write(git_dir.join("info/attributes"), ATTRIBUTES))
            .context("a temporary folder")?;

        // The helper reads the token from the environment, so it is in no file and no argument.
        let answer = format!("echo username={}; echo \"password=${}\"", origin.user, origin.token_variable);
        for (key, value) in [
            ("remote.origin.url", origin.url.clone()),
            ("user.name", "git-discuss".to_owned()),
            ("user.email", "git-discuss@noreply.invalid".to_owned()),
            ("core.hooksPath", git_dir.join("no-hooks").display().to_string()),
            ("maintenance.auto", "false".to_owned()),
            // The empty value drops the runner's own helpers, which might store the token.
            ("credential.helper", String::new()),
            (&format!("credential.{}.helper", origin.url), format!("!f() {{ {answer}; }}; f")),
        ] {
            repo.set_config(key, &value)?;
        }
        repo.env.push((origin.token_variable.into(), origin.token.map(Into::into)));
        repo.env.push(("GIT_TERMINAL_PROMPT".into(), Some("0".into())));
        Ok(Self { repo, deepened: Cell::new(0), _folder: folder })
    }

    /// Fetches refs to the local ones named, with their newest files, which the panel may search.
    pub fn fetch_branches(&self, refs: [(&str, &str); 2]) -> Result<()> {
        let refspecs = refs.map(|(remote, local)| format!("+{remote}:{local}"));
        let is_first = self.repo.commit_id(refs[0].1).is_err();
        self.fetch_with(if is_first { &["--depth=1"] } else { &[] }, &refspecs)
    }

    /// All merge bases of two commits. It fetches as much of the history of `refs` as it takes to
    /// know them, without its files, which git then gets when one is asked for.
    pub fn merge_bases(&self, one: Oid, other: Oid, refs: [&str; 2]) -> Result<Vec<String>> {
        let (one, other) = (one.to_string(), other.to_string());
        loop {
            let cut_off = self.repo.cut_off_commits();
            // Git fails where it finds none.
            let bases = self.repo.git(["merge-base", "--all", &one, &other]);
            let bases = bases.map(|bases| bases.lines().map(str::to_owned).collect::<Vec<_>>());
            // All that is missing then lies below the one base, and so cannot be a better one.
            let is_sure = || {
                let apart = self.repo.git(["rev-list", &format!("{one}...{other}")])?;
                Result::<_>::Ok(!apart.lines().any(|commit| cut_off.contains(commit)))
            };
            let Some(depth) = DEPTHS.get(self.deepened.get()).filter(|_| !cut_off.is_empty()) else {
                return bases;
            };
            if bases.as_ref().is_ok_and(|bases| bases.len() == 1) && is_sure()? {
                return bases;
            }
            self.deepened.update(|times| times + 1);
            self.fetch_with(&[&format!("--depth={depth}"), "--filter=blob:none"], &refs.map(str::to_owned))?;
        }
    }

    fn fetch_with(&self, options: &[&str], refspecs: &[String]) -> Result<()> {
        let mut fetch = self.repo.command();
        fetch.args(["fetch", "--quiet", "--no-tags", "--update-head-ok"]).args(options);
        run(fetch.arg("origin").args(refspecs)).map(drop)
    }

    /// Fetches a ref to the local one named.
    pub fn fetch(&self, remote: &str, local: &str) -> Result<Oid> {
        self.fetch_with(&[], &[format!("+{remote}:{local}")])?;
        self.repo.commit_id(local)
    }

    /// Fetches a ref or a commit, without its history.
    pub fn fetch_tip(&self, remote: &str) -> Result<Oid> {
        self.fetch_with(&["--depth=1", "--filter=blob:none"], &[format!("+{remote}:refs/tip")])?;
        self.repo.commit_id("refs/tip")
    }

    pub fn remote_has(&self, name: &str) -> Result<bool> {
        let found = self.repo.git(["ls-remote", "origin", name])?;
        Ok(found.lines().any(|line| line.split('\t').nth(1) == Some(name)))
    }

    /// A commit by its id, which a forced push may have left on no branch.
    pub fn find(&self, id: &str) -> Option<Oid> {
        let is_id = id.len() >= 40 && id.bytes().all(|byte| byte.is_ascii_hexdigit());
        let find = || self.repo.commit_id(id).or_else(|_| self.fetch(id, "refs/found")).ok();
        is_id.then(find).flatten()
    }

    /// The paths that differ between two commits.
    pub fn changed_paths(&self, old: &str, new: Oid) -> Result<Vec<String>> {
        self.repo.git_paths(&["diff-tree", "-r", "-z", "--name-only", "--no-renames", old, &new.to_string()])
    }

    /// The mode and id of what the commit has at this path, a link too; empty if nothing.
    pub fn tree_entry(&self, commit: Oid, path: &str) -> Result<String> {
        self.repo.git(["--literal-pathspecs", "ls-tree", &commit.to_string(), "--", path])
    }

    /// The commit with which the history of `tip` begins.
    pub fn first_commit(&self, tip: Oid) -> Result<String> {
        let first = self.repo.git(["rev-list", "--first-parent", "--max-parents=0", &tip.to_string()])?;
        Ok(first.trim().to_owned())
    }

    /// Makes `commit` the HEAD of an empty work tree, on the branch with this full name.
    pub fn start_at(&self, branch: &str, commit: Oid) -> Result<()> {
        self.repo.git(["read-tree", "--empty"])?;
        self.repo.git(["clean", "-dffxq"])?;
        self.repo.git(["update-ref", branch, &commit.to_string()])?;
        self.repo.git(["symbolic-ref", "HEAD", branch])?;
        self.repo.git(["read-tree", "HEAD"]).map(drop)
    }

    /// The commits that HEAD has gained since `start`, oldest first, each with its message.
    pub fn commits_since(&self, start: Oid) -> Result<Vec<(Oid, String)>> {
        let mut commits = Vec::new();
        let mut next = self.repo.commit_id("HEAD")?;
        while next != start {
            let commit = self.repo.git.find_commit(next)?;
            commits.push((next, String::from_utf8_lossy(commit.message_bytes()).into_owned()));
            next = commit.parent_id(0)?;
        }
        commits.reverse();
        Ok(commits)
    }

    /// The old path of each file that was renamed between two commits, by its new one.
    pub fn renames(&self, old: &str, new: Oid) -> Result<BTreeMap<String, String>> {
        let options = ["diff-tree", "-r", "-z", "--name-status", "--find-renames", "--diff-filter=R"];
        let listed = self.repo.git_paths(&[&options[..], &[old, &new.to_string()]].concat())?;
        Ok(listed.chunks_exact(3).map(|rename| (rename[2].clone(), rename[1].clone())).collect())
    }
}
