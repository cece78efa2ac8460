//! The workflow files that `init --ci` writes.

use crate::error::{Error, Result};

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
pub enum Target {
    Github,
    Gitlab,
    Gitea,
}

pub fn write(_: &std::path::Path, _: Target, _: Option<&str>) -> Result<Vec<String>> {
    Err(Error::new("`init --ci` is not built yet"))
}

pub fn next_steps(_: Target, _: Option<&str>) -> Vec<String> {
    Vec::new()
}
