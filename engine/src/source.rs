//! What a model's name stands for, and which files of a folder or repository make the model.

use std::fmt::{self, Display};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use sysinfo::System;

use crate::error::{Context, Error, Result};

pub const CONFIG: &str = "config.json";
pub const TOKENIZER: &str = "tokenizer.json";
pub const TOKENIZER_CONFIG: &str = "tokenizer_config.json";
pub const CHAT_TEMPLATE: &str = "chat_template.jinja";
/// In the name of the file that is taken where there are several.
pub const USUAL_GGUF: &str = "Q4_K_M";

static DEFAULT_MODEL: LazyLock<&str> = LazyLock::new(|| {
    let memory = System::new().map_or(0, |mut system| {
        system.refresh_memory();
        system.cgroup_limits().map_or(system.total_memory(), |limits| limits.total_memory)
    });
    if memory < 16_000_000_000 {
        "Qwen/Qwen3-1.7B-GGUF/Qwen3-1.7B-Q8_0.gguf"
    } else {
        "Qwen/Qwen3-4B-GGUF/Qwen3-4B-Q4_K_M.gguf"
    }
});

pub enum Source {
    /// A folder or a GGUF file.
    Path(PathBuf),
    Hub(Remote),
}

/// A repository on the hub. Each part is a [plain name](is_plain_name).
#[derive(Clone, PartialEq, Eq)]
pub struct Remote {
    pub owner: String,
    pub name: String,
    pub file: Option<String>,
}

impl Display for Remote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.owner, self.name)
    }
}

impl Source {
    pub fn of(name: &str) -> Result<Self> {
        // No shell expands a tilde that follows `local:`.
        let in_home = name.strip_prefix("~/").and_then(|rest| Some(dirs::home_dir()?.join(rest)));
        let path = in_home.unwrap_or_else(|| name.into());
        if path.exists() {
            return Ok(Self::Path(path));
        }
        let parts: Vec<_> = if name.is_empty() { *DEFAULT_MODEL } else { name }.split(['/', ':']).collect();
        let plain = parts.iter().all(|part| is_plain_name(part));
        let file = match parts[..] {
            [_, name] if plain && !is_gguf(name) => None,
            [_, _, file] if plain && is_gguf(file) => Some(file.to_owned()),
            _ => {
                return Err(Error::new(format!("{name:?} is neither a file, a folder nor a hub repository"))
                    .hint("Write local:OWNER/NAME, local:OWNER/NAME/FILE.gguf or local:PATH."));
            }
        };
        Ok(Self::Hub(Remote { owner: parts[0].to_owned(), name: parts[1].to_owned(), file }))
    }
}

/// Whether `name` is safe as one step of a path or of a URL.
pub fn is_plain_name(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphanumeric())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte))
}

pub fn file_names(folder: &Path) -> Result<Vec<String>> {
    let entries = fs::read_dir(folder).context("listing")?;
    Ok(entries.filter_map(|entry| entry.ok()?.file_name().into_string().ok()).collect())
}

pub fn is_gguf(name: &str) -> bool {
    name.ends_with(".gguf")
}

pub enum Files<'a> {
    Gguf(&'a str),
    Safetensors { settings: Vec<&'a str>, weights: Vec<&'a str> },
}

impl<'a> Files<'a> {
    /// Picks among plain names only, so a listing cannot lead out of its folder.
    pub fn choose(names: &'a [String]) -> Result<Self> {
        let named = |wanted: fn(&str) -> bool| -> Vec<&str> {
            names.iter().map(String::as_str).filter(|name| is_plain_name(name) && wanted(name)).collect()
        };
        let mut settings = named(|name| [CONFIG, TOKENIZER, TOKENIZER_CONFIG, CHAT_TEMPLATE].contains(&name));
        settings.sort_by_key(|name| *name != CONFIG);
        let weights = named(|name| name.starts_with("model") && name.ends_with(".safetensors"));
        if !weights.is_empty() && settings.contains(&CONFIG) && settings.contains(&TOKENIZER) {
            return Ok(Self::Safetensors { settings, weights });
        }
        let whole = named(|name| is_gguf(name) && !name.contains("-of-0") && !name.contains("mmproj"));
        let with = |mark: &str| whole.iter().filter(|name| name.to_ascii_uppercase().contains(mark)).min();
        match (&whole[..], with(USUAL_GGUF).or_else(|| with("Q8_0"))) {
            ([name], _) | (_, Some(name)) => Ok(Self::Gguf(name)),
            ([], None) => Err(Error::new("there is no model here").hint(
                "A model is one .gguf file, or model.safetensors with config.json and tokenizer.json.",
            )),
            _ => Err(Error::new(format!("there are several models here: {}", whole.join(", ")))
                .hint("Add a slash and one of these names to the model.")),
        }
    }

    /// Settings first, led by the configuration.
    pub fn names(&self) -> Vec<&'a str> {
        match self {
            Self::Gguf(name) => vec![name],
            Self::Safetensors { settings, weights } => [&settings[..], weights].concat(),
        }
    }
}
