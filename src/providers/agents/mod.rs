//! Coding agents used as plain models, under the user's own sign-in.

mod agent;
mod claude;
mod codex;
mod gemini;

use self::agent::Agent;
use super::model::Provider;

pub fn find(provider: Provider) -> Option<&'static Agent> {
    match provider {
        Provider::ClaudeCli => Some(&claude::AGENT),
        Provider::CodexCli => Some(&codex::AGENT),
        Provider::GeminiCli => Some(&gemini::AGENT),
        _ => None,
    }
}
