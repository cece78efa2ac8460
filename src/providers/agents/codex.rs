//! Codex, through `codex exec`.

use std::path::Path;

use serde_json::Value;
use tokio::process::Command;

use super::agent::{Agent, Answer, last_of_type, transcript, write};
use crate::error::Result;
use crate::providers::environment::Environment;
use crate::providers::request::{Request, Stop, Usage};
use crate::providers::schema;
use crate::providers::wire::count;

pub static AGENT: Agent =
    Agent { program: "codex", variables: &["CODEX_HOME", "CODEX_API_KEY"], prepare, read };

/// The read-only sandbox alone would still let the model read any file.
const DISABLED: [&str; 6] = ["hooks", "shell_tool", "unified_exec", "view_image", "apps", "plugins"];

/// As settings and not as `--disable`, which fails on a feature that a version lacks.
const ALSO_OFF: &str = "multi_agent multi_agent_v2 code_mode code_mode_host code_mode_only image_generation \
    memories browser_use computer_use";
const SETTINGS: [&str; 4] = [
    "project_doc_max_bytes=0",
    "web_search=\"disabled\"",
    "agents.enabled=false",
    // The user's config is ignored, and with it their choice of the keyring. This looks there, then in the file.
    "cli_auth_credentials_store=\"auto\"",
];

fn prepare(command: &mut Command, request: &Request, folder: &Path, _: &Environment) -> Result<String> {
    // Left to itself, it reasons at `low`.
    let effort = format!("model_reasoning_effort=\"{}\"", request.effort.unwrap_or_default());
    let features = ALSO_OFF.split_whitespace().map(|feature| format!("features.{feature}=false"));
    let settings = SETTINGS.map(String::from).into_iter().chain(features).chain([effort]);
    command
        .args(["exec", "--json", "--sandbox", "read-only", "--ephemeral", "--skip-git-repo-check"])
        .args(["--ignore-user-config", "--ignore-rules"])
        .args(DISABLED.iter().flat_map(|feature| ["--disable", feature]))
        .args(settings.flat_map(|setting| ["--config".to_owned(), setting]))
        .arg("--output-schema")
        .arg(write(folder, "schema.json", &schema::portable(&request.schema).to_string())?)
        .arg("-");
    Ok(transcript(Some(&request.system), request))
}

fn read(events: &[Value]) -> Option<Result<Answer, String>> {
    let Some(completed) = last_of_type(events, "turn.completed") else {
        // An `error` event before a completed turn is only a reconnection.
        let failed = last_of_type(events, "turn.failed").map(|event| &event["error"]);
        return Some(Err(failed.or(last_of_type(events, "error"))?["message"].as_str()?.into()));
    };
    let message = events
        .iter()
        .rfind(|event| event["type"] == "item.completed" && event["item"]["type"] == "agent_message")?;
    let counts = &completed["usage"];
    let usage = Usage {
        input_tokens: count(&counts["input_tokens"]),
        cached_tokens: count(&counts["cached_input_tokens"]),
        cache_write_tokens: count(&counts["cache_write_input_tokens"]),
        output_tokens: count(&counts["output_tokens"]),
        cost: None,
    };
    Some(Ok(Answer { text: message["item"]["text"].as_str()?.into(), stop: Stop::Done, usage }))
}
