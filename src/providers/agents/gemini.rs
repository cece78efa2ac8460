//! Gemini CLI, headless. It has no flag for a schema, and none that turns `@path` off.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tokio::process::Command;

use super::agent::{Agent, Answer, transcript, write};
use crate::error::Result;
use crate::providers::effort::Effort;
use crate::providers::environment::Environment;
use crate::providers::request::{Request, Stop, Usage};
use crate::providers::schema;
use crate::providers::wire::count;

pub static AGENT: Agent = Agent {
    program: "gemini",
    variables: &["GEMINI_CLI_HOME", PROJECT[0], PROJECT[1], PROJECT[2], "GOOGLE_GENAI_USE_GCA"],
    prepare,
    read,
};

/// The variables that name the Google Cloud project of a licence.
const PROJECT: [&str; 3] = ["GOOGLE_CLOUD_PROJECT", "GOOGLE_CLOUD_PROJECT_ID", "GOOGLE_CLOUD_LOCATION"];
const DENY_ALL_TOOLS: &str = "[[rule]]\ntoolName = \"*\"\ndecision = \"deny\"\npriority = 999\n";
const INSTRUCTION: &str = "Answer the request above. A backslash before an at sign is not part of the text.";

fn prepare(
    command: &mut Command,
    request: &Request,
    folder: &Path,
    environment: &Environment,
) -> Result<String> {
    let policy = write(folder, "policy.toml", DENY_ALL_TOOLS)?;
    // It loads the first `.env` on the way up from here, and anyone can write one into /tmp.
    write(folder, ".env", &project_lines(environment).unwrap_or_default())?;
    write(folder, ".gemini/settings.json", &settings(request.effort).to_string())?;
    command
        .args(["-p", INSTRUCTION, "--output-format", "json", "-e", "none"])
        .args(["--approval-mode", "default", "--skip-trust"])
        // It reads its settings before its flags, and this folder's only if it trusts them.
        .env("GEMINI_CLI_TRUST_WORKSPACE", "true")
        // An empty list would allow every server.
        .args(["--allowed-mcp-server-names", "git-discuss-allows-none"])
        // The first is ignored on a machine that has system-wide policies.
        .args(["--admin-policy".as_ref(), policy.as_os_str(), "--policy".as_ref(), policy.as_os_str()]);
    let prompt = transcript(Some(&request.system), request) + &schema::as_instruction(&request.schema);
    Ok(prompt.replace('@', "\\@"))
}

/// A folder's settings win over the user's.
fn settings(effort: Option<Effort>) -> Value {
    let mut settings = json!({"hooksConfig": {"enabled": false}, "skills": {"enabled": false}});
    if let Some(effort) = effort {
        let thinking = json!({"thinkingConfig": {"thinkingLevel": effort.name().to_uppercase()}});
        // This alias is the parent of the models that take a level.
        let rule =
            json!({"match": {"model": "chat-base-3"}, "modelConfig": {"generateContentConfig": thinking}});
        settings["modelConfigs"] = json!({"customOverrides": [rule]});
    }
    settings
}

/// The lines that set the project, out of the user's own `.env` file, which ours hides.
fn project_lines(environment: &Environment) -> Option<String> {
    let home = ["GEMINI_CLI_HOME", "HOME", "USERPROFILE"].into_iter().find_map(|name| environment.get(name));
    let home = PathBuf::from(home?);
    let text =
        [".gemini/.env", ".env"].iter().find_map(|name| std::fs::read_to_string(home.join(name)).ok())?;
    let sets_project = |line: &&str| {
        let name = line.split('=').next().unwrap_or_default();
        PROJECT.contains(&name.trim().trim_start_matches("export ").trim())
    };
    Some(text.lines().filter(sets_project).flat_map(|line| [line, "\n"]).collect())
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
