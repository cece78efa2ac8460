//! The keys and values of git's configuration.

use std::str::FromStr;

use crate::error::{Error, Result};

#[derive(Debug, Clone, Default)]
pub struct Config {
    /// In order of rising precedence.
    pub(super) entries: Vec<(String, String)>,
}

impl Config {
    /// Reads what `git config --list -z` prints.
    pub(super) fn listed(output: &[u8]) -> Self {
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

    pub fn is_off(&self, key: &str) -> bool {
        self.get(key).is_some_and(|value| git2::Config::parse_bool(value).is_ok_and(|on| !on))
    }

    pub fn number<T: FromStr>(&self, key: &str) -> Result<Option<T>> {
        let invalid = |value: &str| {
            Error::new(format!("git config {key} is `{value}`, which is not a number"))
                .hint(format!("Change it with `git config {key} NUMBER`."))
        };
        self.get(key).map(|value| value.trim().parse().map_err(|_| invalid(value))).transpose()
    }
}
