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
