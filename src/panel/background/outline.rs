//! The repository's folders and files in a few lines, those near the subject first.

use std::collections::BTreeMap;

use crate::repo::Repo;
use crate::repo::corpus::File;
use crate::text::path::{file_name, folder_of, lies_in};
use crate::text::plural;

const MOST_FOLDERS: usize = 80;
const MOST_NAMES: usize = 300;
const MOST_IN_A_FOLDER: usize = 60;

/// A line for each folder that has files. `near` are the files that the review is about.
pub fn outline(repo: &Repo, files: &[&File], near: &[String]) -> Vec<String> {
    let mut folders: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for file in files {
        folders.entry(folder_of(&file.path)).or_default().push(&file.path);
    }
    let mut folders: Vec<(&str, Vec<&str>)> = folders.into_iter().collect();
    folders.sort_by_cached_key(|(folder, _)| {
        let is_near = folder.is_empty() || near.iter().any(|path| folder_of(path) == *folder);
        let is_above = near.iter().any(|path| lies_in(path, folder));
        (!is_near, !is_above, folder.starts_with('.'), folder.matches('/').count())
    });
    let mut names_left = MOST_NAMES;
    let line = |(folder, paths): &(&str, Vec<&str>)| {
        if !folder.is_empty() && repo.is_ignored(&format!("{folder}/")) {
            return None;
        }
        let tried = paths.len().min(MOST_IN_A_FOLDER).min(names_left);
        names_left -= tried;
        let sendable = paths[..tried].iter().filter(|path| !repo.is_ignored(path));
        let mut names: Vec<String> = sendable.map(|path| file_name(path).to_owned()).collect();
        names.extend(
            (tried < paths.len()).then(|| format!("({})", plural(paths.len() - tried, "unlisted file"))),
        );
        (!names.is_empty())
            .then(|| format!("{}/: {}", if folder.is_empty() { "." } else { folder }, names.join(" ")))
    };
    let mut lines: Vec<String> = folders.iter().take(MOST_FOLDERS).filter_map(line).collect();
    let more = folders.len().saturating_sub(MOST_FOLDERS);
    lines.extend((more > 0).then(|| format!("({})", plural(more, "unlisted folder"))));
    lines
}
