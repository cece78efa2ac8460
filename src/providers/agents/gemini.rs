//! Gemini CLI, headless. It has no flag for a schema, and none that turns `@path` off.

use std::path::Path;

use serde_json::Value;
use tokio::process::Command;

use super::agent::{Agent, Answer, transcript, write};
use crate::error::Result;
use crate::providers::request::{Request, Stop, Usage};
use crate::providers::schema;
use crate::providers::wire::count;

pub static AGENT: Agent = Agent {
    program: "gemini",
    variables: &["GEMINI_CLI_HOME", "GOOGLE_CLOUD_PROJECT", "GOOGLE_CLOUD_LOCATION", "GOOGLE_GENAI_USE_GCA"],
    prepare,
    read,
};

const DENY_ALL_TOOLS: &str = "[[rule]]\ntoolName = \"*\"\ndecision = \"deny\"\npriority = 999\n";
const INSTRUCTION: &str = "Answer the request above. A backslash before an at sign is not part of the text.";

fn prepare(command: &mut Command, request: &Request, folder: &Path) -> Result<String> {
    let policy = write(folder, "policy.toml", DENY_ALL_TOOLS)?;
    // It loads the first `.env` on the way up from here, and anyone can write one into /tmp.
    write(folder, ".env", "")?;
    command
        .args(["-p", INSTRUCTION, "--output-format", "json", "-e", "none"])
        .args(["--approval-mode", "default", "--skip-trust"])
        // The first is ignored on a machine that has system-wide policies.
        .args(["--admin-policy".as_ref(), policy.as_os_str(), "--policy".as_ref(), policy.as_os_str()]);
    let prompt = transcript(Some(&request.system), request) + &schema::as_instruction(&request.schema);
    Ok(prompt.replace('@', "\\@"))
}

fn read(values: &[Value]) -> Option<Result<Answer, String>> {
    let output = values.last()?;
    if let Some(words) = output["error"]["message"].as_str() {
        return Some(Err(words.into()));
    }
    let mut usage = Usage::default();
    for model in output["stats"]["models"].as_object().into_iter().flat_map(|models| models.values()) {
        let tokens = &model["tokens"];
        usage.input_tokens += count(&tokens["prompt"]);
        usage.cached_tokens += count(&tokens["cached"]);
        usage.output_tokens += count(&tokens["candidates"]) + count(&tokens["thoughts"]);
    }
    Some(Ok(Answer { text: output["response"].as_str()?.into(), stop: Stop::Done, usage }))
}
