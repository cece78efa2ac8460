//! The variables that keys and endpoints come from, and keeping those keys out of any text.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::LazyLock;

use super::vendor_table;
use crate::text::one_line;

const AGENT_KEYS: [&str; 2] = ["CLAUDE_CODE_OAUTH_TOKEN", "CODEX_API_KEY"];
/// In CI a program inherits these, and what it prints is committed and posted.
const FORGE_TOKENS: [&str; 4] = ["GIT_DISCUSS_TOKEN", "GITHUB_TOKEN", "GITEA_TOKEN", "CI_JOB_TOKEN"];
/// Shorter values are placeholders such as `x` or `EMPTY`, and masking them would garble prose.
const SHORTEST_KEY: usize = 8;
/// The most characters of another program's words that an error repeats.
const LONGEST_QUOTE: usize = 600;

/// The process's variables by default, or those collected into it. It has no `Debug`: it holds keys.
#[derive(Clone, Default)]
pub struct Environment {
    given: Option<HashMap<String, OsString>>,
}

impl<K: Into<String>, V: Into<OsString>> FromIterator<(K, V)> for Environment {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(pairs: I) -> Self {
        Self { given: Some(pairs.into_iter().map(|(name, value)| (name.into(), value.into())).collect()) }
    }
}

impl Environment {
    pub(super) fn raw(&self, name: &str) -> Option<OsString> {
        match &self.given {
            Some(given) => given.get(name).cloned(),
            None => std::env::var_os(name),
        }
    }

    /// An empty value counts as unset, which is how CI passes a secret that does not exist.
    pub(super) fn get(&self, name: &str) -> Option<String> {
        Some(self.raw(name)?.to_string_lossy().trim().to_owned()).filter(|value| !value.is_empty())
    }

    /// `PATH` without its relative folders, through which a stranger's repository could supply a program.
    pub fn absolute_path(&self) -> OsString {
        let path = self.raw("PATH").unwrap_or_default();
        std::env::join_paths(std::env::split_paths(&path).filter(|folder| folder.is_absolute()))
            .unwrap_or_default()
    }

    pub fn program(&self, name: &str) -> Option<PathBuf> {
        which::which_in_global(name, Some(self.absolute_path())).ok()?.next()
    }

    /// Each key with its variable's name, the longest first, as one may be a part of another.
    fn keys(&self) -> Vec<(&'static str, String)> {
        let mut keys: Vec<_> = vendor_table::key_variables()
            .chain(AGENT_KEYS)
            .chain(FORGE_TOKENS)
            .filter_map(|name| Some((name, self.get(name).filter(|key| key.len() >= SHORTEST_KEY)?)))
            .collect();
        keys.sort_by_key(|(_, key)| std::cmp::Reverse(key.len()));
        keys
    }

    /// Replaces each key's value by its variable's name.
    pub(super) fn mask(&self, text: &str) -> String {
        masked(text, &self.keys())
    }

    /// Another program's words as one short line. Masked first, since a cut could split a key.
    pub fn quote(&self, words: &str) -> String {
        one_line(&self.mask(words), LONGEST_QUOTE)
    }
}

/// Replaces the values of all vendors' key variables.
pub fn mask_keys(text: &str) -> String {
    static KEYS: LazyLock<Vec<(&str, String)>> = LazyLock::new(|| Environment::default().keys());
    masked(text, &KEYS)
}

fn masked(text: &str, keys: &[(&str, String)]) -> String {
    let held = keys.iter().filter(|(_, key)| text.contains(key));
    held.fold(text.to_owned(), |text, (name, key)| text.replace(key, &format!("[{name}]")))
}
