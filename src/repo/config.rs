//! Git's configuration, as git itself would see it.

use std::str::FromStr;

use super::Repo;
use crate::error::{Error, Result};

#[derive(Debug, Clone, Default)]
pub struct Config {
    /// In order of rising precedence.
    entries: Vec<(String, String)>,
}

impl Repo {
    /// Sets a key in the repository's own file.
    pub fn set_config(&self, key: &str, value: &str) -> Result<()> {
        Ok(self.git.config()?.open_level(git2::ConfigLevel::Local)?.set_str(key, value)?)
    }
}

impl Config {
    pub(super) fn of(repo: &Repo) -> Result<Self> {
        let mut entries = Vec::new();
        repo.git.config()?.entries(None)?.for_each(|entry| {
            let value = if entry.has_value() {
                String::from_utf8_lossy(entry.value_bytes()).into_owned()
            } else {
                "true".to_owned()
            };
            entries.push((
                entry.level() as i32,
                String::from_utf8_lossy(entry.name_bytes()).into_owned(),
                value,
            ));
        })?;
        entries.sort_by_key(|(level, ..)| *level);
        // libgit2 spares a process, but knows neither `git -c` nor includes by remote.
        let overridden =
            ["GIT_CONFIG_PARAMETERS", "GIT_CONFIG_COUNT"].iter().any(|name| std::env::var_os(name).is_some());
        if overridden || entries.iter().any(|(_, key, _)| key.starts_with("includeif.hasconfig:")) {
            return Ok(Self::listed(&repo.git_bytes(["config", "--list", "-z"])?));
        }
        Ok(Self { entries: entries.into_iter().map(|(_, key, value)| (key, value)).collect() })
    }

    fn listed(output: &[u8]) -> Self {
        let output = String::from_utf8_lossy(output);
        let pairs =
            output.split_terminator('\0').map(|entry| entry.split_once('\n').unwrap_or((entry, "true")));
        Self { entries: pairs.map(|(key, value)| (key.to_owned(), value.to_owned())).collect() }
    }

    pub fn all<'a>(&'a self, key: &str) -> impl Iterator<Item = &'a str> {
        self.entries
            .iter()
            .filter(move |(name, _)| name.eq_ignore_ascii_case(key))
            .map(|(_, value)| value.as_str())
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.all(key).last()
    }

    pub fn number<T: FromStr>(&self, key: &str) -> Result<Option<T>> {
        let invalid = |value: &str| {
            Error::new(format!("git config {key} is `{value}`, which is not a number"))
                .hint(format!("Change it with `git config {key} NUMBER`."))
        };
        self.get(key).map(|value| value.trim().parse().map_err(|_| invalid(value))).transpose()
    }
}
