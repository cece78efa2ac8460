//! Paths from the repository's root, as text.

pub const GLOB_SIGNS: [char; 4] = ['*', '?', '[', '{'];

/// `path` from `folder` as a path from the root; None if it leaves the repository or is its root.
pub fn joined(folder: &str, path: &str) -> Option<String> {
    let mut parts: Vec<&str> = Vec::new();
    for part in folder.split('/').filter(|_| !path.starts_with('/')).chain(path.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            part => parts.push(part),
        }
    }
    (!parts.is_empty()).then(|| parts.join("/"))
}

pub fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// "" for a file in the root.
pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// Whether `inner` is somewhere below `folder`, where "" is the root.
pub fn lies_in(inner: &str, folder: &str) -> bool {
    folder.is_empty() || inner.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'))
}

/// The file at `to`, as a link in the file at `from` names it.
pub fn seen_from(from: &str, to: &str) -> String {
    let here: Vec<&str> = folder_of(from).split('/').filter(|part| !part.is_empty()).collect();
    let shared = here.iter().zip(folder_of(to).split('/')).take_while(|(one, other)| *one == other).count();
    "../".repeat(here.len() - shared) + to.splitn(shared + 1, '/').last().unwrap_or(to)
}
