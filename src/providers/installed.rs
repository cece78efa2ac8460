//! Programs on the user's `PATH` that can answer with no key.

use std::path::{Path, PathBuf};
use std::time::Duration;

use tokio::process::Command;

use super::environment::Environment;
use super::model::{ModelId, Provider};
use super::{agents, process};
use crate::error::{Error, Result};

const KEYLESS: [Provider; 4] =
    [Provider::ClaudeCli, Provider::CodexCli, Provider::GeminiCli, Provider::Ollama];
const LIST_LIMIT: Duration = Duration::from_secs(20);

/// Each one's provider and path. None is run.
pub fn installed() -> Vec<(Provider, PathBuf)> {
    let find = |provider: Provider| {
        let name = agents::find(provider).map_or(provider.name(), |agent| agent.program);
        Some((provider, Environment::default().program(name)?))
    };
    KEYLESS.into_iter().filter_map(find).collect()
}

/// The models that Ollama can chat with on its own machine, the newest first. There is one at least.
pub async fn ollama_models(program: &Path) -> Result<Vec<ModelId>> {
    let mut command = Command::new(program);
    command.arg("list");
    let output = process::run(command, b"", LIST_LIMIT, 1 << 20).await?;
    if !output.status.success() {
        let words = Environment::default().quote(&String::from_utf8_lossy(&output.stderr));
        return Err(Error::new(format!("`ollama list` failed: {words}"))
            .hint("Start it with `ollama serve`, and run the command again."));
    }
    let model = |row: &str| match row.split_whitespace().collect::<Vec<_>>()[..] {
        // One with no size runs in Ollama's cloud.
        [name, _, size, ..] if size != "-" && !name.contains("embed") => {
            Some(ModelId { provider: Provider::Ollama, name: name.to_owned() })
        }
        _ => None,
    };
    let models: Vec<_> = String::from_utf8_lossy(&output.stdout).lines().skip(1).filter_map(model).collect();
    if models.is_empty() {
        return Err(Error::new("Ollama has no model to chat with")
            .hint("Fetch one, as with `ollama pull qwen3:8b`, and run the command again."));
    }
    Ok(models)
}
