//! Running a coding agent for one reply.
//!
//! The prompt may be a stranger's text. So the program runs in an empty folder outside the
//! repository, with its tools off and only the variables that it needs, and reads the prompt on stdin.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value;
use tokio::process::Command;

use crate::error::{Context, Error, Result};
use crate::providers::environment::Environment;
use crate::providers::model::ModelId;
use crate::providers::process;
use crate::providers::request::{Completion, MAX_REPLY_BYTES, Request, Role, Stop, Usage};

/// Events repeat the reply, escaped, beside the model's reasoning.
const MAX_OUTPUT_BYTES: usize = 16 * MAX_REPLY_BYTES;

/// What any program needs to find its home, the keyring and the network. Vendors' API keys are left
/// out, because with one the program would bill that key instead of the subscription.
const COMMON_VARIABLES: &str = "HOME USER LOGNAME LANG LC_ALL TMPDIR TZ \
    XDG_CONFIG_HOME XDG_DATA_HOME XDG_CACHE_HOME XDG_STATE_HOME XDG_RUNTIME_DIR DBUS_SESSION_BUS_ADDRESS \
    HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY http_proxy https_proxy all_proxy no_proxy \
    SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS \
    USERPROFILE USERNAME APPDATA LOCALAPPDATA PROGRAMDATA PROGRAMFILES SYSTEMROOT COMSPEC PATHEXT TEMP TMP";

pub struct Agent {
    pub program: &'static str,
    /// Those that select its sign-in.
    pub(super) variables: &'static [&'static str],
    /// Adds the arguments, writes any files that they name into the folder, and returns stdin.
    pub(super) prepare: fn(&mut Command, &Request, &Path, &Environment) -> Result<String>,
    /// From the JSON values on stdout: the answer, or the program's own account of its failure.
    pub(super) read: fn(&[Value]) -> Option<Result<Answer, String>>,
}

pub(super) struct Answer {
    pub text: String,
    pub stop: Stop,
    pub usage: Usage,
}

impl Agent {
    pub fn locate(&self, environment: &Environment) -> Result<PathBuf> {
        environment.program(self.program).ok_or_else(|| {
            Error::new(format!("`{}` is not on PATH", self.program))
                .hint("Install it and sign in, or choose another model with --model.")
        })
    }

    pub async fn complete(
        &self,
        model: &ModelId,
        request: &Request,
        environment: &Environment,
        limit: Duration,
    ) -> Result<Completion> {
        let mut command = Command::new(self.locate(environment)?);
        let folder =
            tempfile::Builder::new().prefix("git-discuss-").tempdir().context("a temporary folder")?;
        command.current_dir(folder.path()).env_clear().env("PATH", environment.absolute_path());
        for name in COMMON_VARIABLES.split_whitespace().chain(self.variables.iter().copied()) {
            command.envs(environment.raw(name).map(|value| (name, value)));
        }
        let stdin = (self.prepare)(&mut command, request, folder.path(), environment)?;
        if !model.name.is_empty() {
            // As one argument, so that a name cannot pass for a flag.
            command.arg(format!("--model={}", model.name));
        }
        let output = process::run(command, stdin.as_bytes(), limit, MAX_OUTPUT_BYTES).await?;
        let stderr = String::from_utf8_lossy(&output.stderr);
        let words = match (self.read)(&json_values(&String::from_utf8_lossy(&output.stdout))) {
            Some(Ok(answer)) if answer.text.len() > MAX_REPLY_BYTES => {
                "the reply is larger than 1 MiB".into()
            }
            Some(Ok(Answer { text, stop, usage })) if output.status.success() => {
                return Ok(Completion { text, stop, usage, model: model.clone() });
            }
            Some(Err(words)) => words,
            _ => match (self.read)(&json_values(&stderr)) {
                Some(Err(words)) => words,
                _ => format!("{} gave no reply ({}) {}", self.program, output.status, last_lines(&stderr)),
            },
        };
        let hint = format!("Check that `{}` is up to date, signed in and within its limits.", self.program);
        Err(Error::new(environment.quote(&words)).hint(hint))
    }
}

/// The objects that start at the beginning of a line. Notices between them are skipped.
fn json_values(text: &str) -> Vec<Value> {
    let starts = std::iter::once(0).chain(text.match_indices("\n{").map(|(at, _)| at));
    let values =
        starts.filter_map(|at| serde_json::Deserializer::from_str(&text[at..]).into_iter().next()?.ok());
    values.filter(Value::is_object).collect()
}

fn last_lines(text: &str) -> String {
    let lines: Vec<_> = text.lines().filter(|line| !line.trim().is_empty()).collect();
    lines[lines.len().saturating_sub(4)..].join("\n")
}

/// The conversation as one text. It never starts with the request's own words, where a `/` is a command.
pub fn transcript(system: Option<&str>, request: &Request) -> String {
    let mut text = String::from("Answer the request below from its text alone, with no tools.\n\n");
    text.extend(system.into_iter().flat_map(|system| [system, "\n\n"]));
    for block in &request.blocks {
        match block.role {
            Role::User => text.extend([&block.text, "\n\n"]),
            Role::Assistant => {
                text.extend(["<your-earlier-reply>\n", &block.text, "\n</your-earlier-reply>\n\n"])
            }
        }
    }
    text
}

pub fn write(folder: &Path, name: &str, text: &str) -> Result<PathBuf> {
    let path = folder.join(name);
    path.parent().map_or(Ok(()), std::fs::create_dir_all).context(path.display())?;
    std::fs::write(&path, text).context(path.display())?;
    Ok(path)
}

pub fn last_of_type<'a>(events: &'a [Value], kind: &str) -> Option<&'a Value> {
    events.iter().rfind(|event| event["type"] == kind)
}
