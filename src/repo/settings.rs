//! Reading and setting git's configuration, as git itself would.

use super::config::Config;
use super::open::Repo;
use crate::error::Result;

impl Repo {
    /// Sets a key in the repository's own file.
    pub fn set_config(&self, key: &str, value: &str) -> Result<()> {
        Ok(self.git.config()?.open_level(git2::ConfigLevel::Local)?.set_str(key, value)?)
    }

    /// Sets a key in the user's own file. This command goes on with the values that it has read.
    pub fn set_global_config(&self, key: &str, value: &str) -> Result<()> {
        self.git_bytes(["config", "--global", "--replace-all", key, value]).map(drop)
    }

    pub fn config(&self) -> Result<&Config> {
        if let Some(config) = self.config.get() {
            return Ok(config);
        }
        let config = self.read_config()?;
        Ok(self.config.get_or_init(|| config))
    }

    fn read_config(&self) -> Result<Config> {
        let mut entries = Vec::new();
        self.git.config()?.entries(None)?.for_each(|entry| {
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
            return Ok(Config::listed(&self.git_bytes(["config", "--list", "-z"])?));
        }
        Ok(Config { entries: entries.into_iter().map(|(_, key, value)| (key, value)).collect() })
    }
}
