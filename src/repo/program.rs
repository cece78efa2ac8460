//! Running the `git` program.

use std::ffi::OsStr;
use std::process::{Command, Output, Stdio};

use super::open::Repo;
use crate::error::{Error, ErrorKind, Result};
use crate::text;

/// The first with `ls-files --sparse`.
const OLDEST_GIT: (u32, u32) = (2, 35);
/// Git's exit code for a command line that it does not understand.
const UNKNOWN_OPTION: i32 = 129;

impl Repo {
    /// An error if it is too old.
    pub fn git_version(&self) -> Result<String> {
        let version = self.git(["--version"])?.trim().to_owned();
        let mut numbers = version.split([' ', '.']).filter_map(|part| part.parse().ok());
        if numbers.next().zip(numbers.next()).is_some_and(|found| found < OLDEST_GIT) {
            return Err(Error::new(format!("{version} is too old")).hint(upgrade_git()));
        }
        Ok(version)
    }

    /// The shell command that git would run as its editor.
    pub fn editor(&self) -> Result<String> {
        Ok(self.git(["var", "GIT_EDITOR"])?.trim().to_owned())
    }

    /// The shell command that git would run as its pager.
    pub fn pager(&self) -> Result<String> {
        Ok(self.git(["var", "GIT_PAGER"])?.trim().to_owned())
    }

    /// The `git` program at the root of the work tree, with no input.
    pub(super) fn command(&self) -> Command {
        let mut command = Command::new("git");
        command.current_dir(&self.root).stdin(Stdio::null());
        for (name, value) in &self.env {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        command
    }

    /// Runs git, and returns what it printed.
    pub(super) fn git_bytes<S: AsRef<OsStr>>(&self, args: impl IntoIterator<Item = S>) -> Result<Vec<u8>> {
        run(self.command().args(args))
    }

    /// Runs git, and returns the paths that it lists for `-z`.
    pub(super) fn git_paths(&self, args: &[&str]) -> Result<Vec<String>> {
        Ok(self.git(args)?.split_terminator('\0').map(str::to_owned).collect())
    }

    pub(super) fn git<S: AsRef<OsStr>>(&self, args: impl IntoIterator<Item = S>) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.git_bytes(args)?).into_owned())
    }
}

/// A pathspec for exactly this path. The variable that does the same would also reach hooks.
pub(super) fn literal(path: &str) -> String {
    format!(":(top,literal){path}")
}

/// Runs a git command. Its failure is an error in git's own words.
pub(super) fn run(command: &mut Command) -> Result<Vec<u8>> {
    let output = spawn(command)?;
    judge(command, output)
}

pub(super) fn spawn(command: &mut Command) -> Result<Output> {
    command.output().map_err(|error| {
        Error::new(format!("cannot run git: {error}"))
            .of_kind(ErrorKind::Git)
            .hint("Install git, and put it on PATH.")
    })
}

pub(super) fn judge(command: &Command, output: Output) -> Result<Vec<u8>> {
    if output.status.success() {
        return Ok(output.stdout);
    }
    if was_interrupted(&output) {
        return Err(Error::interrupted());
    }
    let step = command
        .get_args()
        .filter_map(OsStr::to_str)
        .find(|arg| !arg.starts_with('-') && !arg.contains('='))
        .unwrap_or_default();
    let said = text::clean(&String::from_utf8_lossy(&[output.stderr, output.stdout].concat()));
    let said = if said.is_empty() { output.status.to_string() } else { said };
    let failed = |cause: &str| Error::new(format!("git {step} failed: {cause}")).of_kind(ErrorKind::Git);
    Err(match output.status.code() {
        // The cause is on the first line, and git's usage follows it.
        Some(UNKNOWN_OPTION) => failed(said.lines().next().unwrap_or_default()).hint(upgrade_git()),
        _ => failed(&said),
    })
}

fn upgrade_git() -> String {
    let (major, minor) = OLDEST_GIT;
    format!("Install git {major}.{minor} or later.")
}

#[cfg(unix)]
fn was_interrupted(output: &Output) -> bool {
    const SIGINT: i32 = 2;
    std::os::unix::process::ExitStatusExt::signal(&output.status) == Some(SIGINT)
}

#[cfg(windows)]
fn was_interrupted(output: &Output) -> bool {
    const STATUS_CONTROL_C_EXIT: i32 = 0xC000_013A_u32.cast_signed();
    output.status.code() == Some(STATUS_CONTROL_C_EXIT)
}
