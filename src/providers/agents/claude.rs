//! Claude Code, in print mode.

use std::path::Path;

use serde_json::{Value, json};
use tokio::process::Command;

use super::agent::{Agent, Answer, last_of_type, transcript, write};
use crate::error::Result;
use crate::providers::environment::Environment;
use crate::providers::request::{Request, Stop, Usage};
use crate::providers::schema;
use crate::providers::wire::read_anthropic_usage;

pub static AGENT: Agent = Agent {
    program: "claude",
    variables: &["CLAUDE_CONFIG_DIR", "CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CODE_GIT_BASH_PATH"],
    prepare,
    read,
};

fn prepare(command: &mut Command, request: &Request, folder: &Path, _: &Environment) -> Result<String> {
    command
        .args(["-p", "--restricted", "--safe-mode", "--strict-mcp-config", "--tools", ""])
        .args(["--disable-slash-commands", "--permission-mode", "dontAsk", "--no-session-persistence"])
        .args(["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"])
        .args(["--json-schema", &schema::portable(&request.schema).to_string()])
        .args(request.effort.iter().flat_map(|effort| ["--effort", effort.name()]))
        .arg("--system-prompt-file")
        .arg(write(folder, "system.txt", &request.system)?)
        // For versions before 2.1.248, which ignore `client_composed`.
        .env("CLAUDE_CODE_DISABLE_ATTACHMENTS", "1");
    let message = json!({"role": "user", "content": transcript(None, request)});
    // `client_composed` keeps `@/some/path` in the text from attaching that file.
    Ok(format!("{}\n", json!({"type": "user", "message": message, "client_composed": true})))
}

fn read(events: &[Value]) -> Option<Result<Answer, String>> {
    let result = last_of_type(events, "result")?;
    let said = result["result"].as_str();
    let stop = match result["stop_reason"].as_str() {
        Some("refusal") => Stop::Refused(said.unwrap_or("the model declined to answer").into()),
        Some("max_tokens" | "model_context_window_exceeded") => Stop::CutOff,
        _ if result["is_error"] == true => {
            let words = [&result["result"], &result["errors"][0], &result["subtype"]].map(Value::as_str);
            return Some(Err(words.into_iter().flatten().find(|words| !words.is_empty())?.into()));
        }
        _ => Stop::Done,
    };
    let text = match &result["structured_output"] {
        Value::Null => said.unwrap_or_default().into(),
        object => object.to_string(),
    };
    // `total_cost_usd` is what the API would have charged, which a subscriber does not pay.
    let mut usage = Usage::default();
    read_anthropic_usage(&result["usage"], &mut usage);
    Some(Ok(Answer { text, stop, usage }))
}
