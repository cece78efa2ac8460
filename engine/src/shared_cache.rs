//! Finding a model that the hub's own tools have downloaded. Their cache is read and never written.

use std::fs;
use std::path::{Path, PathBuf};

use crate::source::{CHAT_TEMPLATE, Files, Remote, TOKENIZER_CONFIG, USUAL_GGUF, file_names, is_plain_name};

/// Those tools fetch single files, so the folder may hold only a part of the repository.
pub fn find(cache: &Path, remote: &Remote) -> Option<PathBuf> {
    let repository = cache.join(format!("models--{}--{}", remote.owner, remote.name));
    let commit = fs::read_to_string(repository.join("refs/main")).ok()?;
    let folder = repository.join("snapshots").join(Some(commit.trim()).filter(|name| is_plain_name(name))?);
    if let Some(file) = &remote.file {
        return Some(folder.join(file)).filter(|path| path.is_file());
    }
    let mut names = file_names(&folder).ok()?;
    // A link whose target has been deleted is no file.
    names.retain(|name| folder.join(name).is_file());
    match Files::choose(&names).ok()? {
        Files::Gguf(name) => name.to_ascii_uppercase().contains(USUAL_GGUF).then(|| folder.join(name)),
        Files::Safetensors { settings, weights } => {
            let has_template = settings.contains(&TOKENIZER_CONFIG) || settings.contains(&CHAT_TEMPLATE);
            (has_template && weights.iter().all(|name| parts(name) == weights.len())).then_some(folder)
        }
    }
}

/// 3 for `model-00001-of-00003.safetensors`.
fn parts(name: &str) -> usize {
    let count = name.trim_end_matches(".safetensors").rsplit_once("-of-");
    count.and_then(|(_, count)| count.parse().ok()).unwrap_or(1)
}
