//! Finding the executables named `discussion-<name>`.

use std::path::PathBuf;

use crate::providers::Environment;

const PREFIX: &str = "discussion-";

pub fn find(name: &str) -> Option<PathBuf> {
    Environment::default().program(&format!("{PREFIX}{name}"))
}

/// The names of all such programs, in order.
pub fn names() -> Vec<String> {
    let path = Environment::default().absolute_path();
    let files =
        std::env::split_paths(&path).filter_map(|folder| std::fs::read_dir(folder).ok()).flatten().flatten();
    let names =
        files.filter_map(|file| Some(file.path().file_stem()?.to_str()?.strip_prefix(PREFIX)?.to_owned()));
    let mut names: Vec<String> = names.filter(|name| find(name).is_some()).collect();
    names.sort();
    names
}
