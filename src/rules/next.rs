//! The one command that moves a discussion on.

use super::State;
use super::count::Count;
use super::route::Call;
use crate::document::{Event, Vote};

/// A command's name, and the arguments that follow the file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Step {
    pub command: &'static str,
    pub arguments: String,
}

impl Step {
    fn new(command: &'static str, arguments: impl Into<String>) -> Option<Self> {
        Some(Self { command, arguments: arguments.into() })
    }

    /// Ready to paste into a shell.
    pub fn for_file(&self, file: &str) -> String {
        format!("git discuss {} {} {}", self.command, shell_words::quote(file), self.arguments)
            .trim_end()
            .to_owned()
    }
}

/// None when the matter is settled. `waiting` is whom a turn would call.
pub fn next_step(state: &State<'_>, count: &Count, waiting: &[Call], is_code_review: bool) -> Option<Step> {
    if state.is_settled() && !state.is_outdated() {
        return None;
    }
    if state.debate.as_ref().is_some_and(|debate| debate.is_running()) {
        return Step::new("next", "");
    }
    if state.is_outdated() || count.consensus.reached || waiting.iter().any(|call| call.is_due) {
        return Step::new("turn", "");
    }
    if count.waits_for_a_person {
        return Step::new("vote", "ready");
    }
    let mut since_last_reply = state.log.entries.iter().rev().take_while(|entry| !entry.is_reply());
    let is_summed_up = since_last_reply.any(|entry| entry.event == Some(Event::Summary));
    let last_reply = state.log.entries.iter().rfind(|entry| entry.is_reply());
    if last_reply.is_some_and(|reply| reply.round.is_some()) && !is_summed_up {
        return Step::new("consensus", "");
    }
    if !waiting.is_empty() {
        return Step::new("turn", "");
    }
    if !state.is_voting() {
        return match state.next_phase() {
            Some(_) => Step::new("advance", ""),
            None if is_summed_up => Step::new("close", "-m CONCLUSION"),
            None => Step::new("consensus", ""),
        };
    }
    if let Some(concern) = state.concerns.blocking().next() {
        return Step::new("resolve", format!("{} -m REASON", concern.id));
    }
    let standings = state.standings();
    if let Some(veto) = standings
        .iter()
        .find(|vote| vote.blocks() && (vote.vote == Vote::Reject || !state.is_current(&vote.entry.revision)))
    {
        let name = format!("@{}", veto.entry.author.email.as_ref().unwrap_or(&veto.entry.author.name));
        return Step::new("overrule", format!("{} -m REASON", shell_words::quote(&name)));
    }
    if standings.iter().any(|vote| vote.counts() && vote.vote == Vote::Changes) {
        return if is_code_review { Step::new("turn", "-m ANSWER") } else { Step::new("revise", "") };
    }
    match count.silent.as_slice() {
        [] => Step::new("vote", "ready"),
        silent => Step::new("turn", format!("@{}", silent.join(" @"))),
    }
}
