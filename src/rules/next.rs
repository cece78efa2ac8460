//! The one command that moves a discussion on.

use super::concerns::{Problem, Raised};
use super::count::Count;
use super::people::Awaited;
use super::route::Call;
use super::run::has_editor_given_up;
use super::state::{Standing, State};
use crate::document::{Author, Event, Vote};

/// Stands in a suggested command for the user's own reason.
pub const REASON: &str = "REASON";

/// A command, and what follows the file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Step {
    pub command: &'static str,
    pub arguments: Vec<String>,
    /// The word that stands for the user's own text, such as [`REASON`].
    pub text: Option<&'static str>,
}

impl Step {
    /// The one command that takes no file.
    pub const SYNC: &str = "sync";

    pub fn plain(command: &'static str) -> Option<Self> {
        Self::new(command, [], None)
    }

    fn new(
        command: &'static str,
        arguments: impl IntoIterator<Item = String>,
        text: Option<&'static str>,
    ) -> Option<Self> {
        Some(Self { command, arguments: arguments.into_iter().collect(), text })
    }

    /// Ready to paste into a shell.
    pub fn for_file(&self, file: &str) -> String {
        let text = self.text.into_iter().flat_map(|text| ["-m", text]);
        let words =
            ["git", "discuss", self.command].into_iter().chain((self.command != Self::SYNC).then_some(file));
        shell_words::join(words.chain(self.arguments.iter().map(String::as_str)).chain(text))
    }
}

/// None when the matter is settled, or is in others' hands. `waiting` is whom a turn would call, and `is_user` tells whether
/// someone is the one who asks.
pub fn next_step(
    state: &State<'_>,
    count: &Count,
    waiting: &[Call],
    awaited: &[Awaited],
    is_code_review: bool,
    is_user: impl Fn(&Author) -> bool,
) -> Option<Step> {
    let standings = state.standings();
    let mut problems = state.concerns.open_problems();
    problems.retain(Problem::is_weighty);
    let is_all_disputed = problems.iter().all(Problem::is_disputed);
    let weighty = problems.first().map(|problem| problem.lead);
    if state.is_over() {
        return None;
    }
    if state.debate.as_ref().is_some_and(|debate| debate.is_running()) {
        return Step::plain("next");
    }
    let own = awaited.iter().find(|awaited| is_user(&awaited.author()));
    if own.is_some_and(|own| !own.vote) {
        return Step::new("comment", [], Some("ANSWER"));
    }
    // No turn could meet a concern whose author has come round.
    let vote_of = |author: &Author| standings.iter().find(|vote| vote.entry.author.voter() == author.voter());
    let resolve = |concern: &Raised<'_>| {
        Step::new("resolve", [concern.id.clone()], (!is_user(&concern.entry.author)).then_some(REASON))
    };
    let is_a_persons = |concern: &&Raised<'_>| concern.entry.author.is_person();
    let meet_objections = || match weighty {
        Some(concern) if is_all_disputed => resolve(concern),
        Some(concern) if is_code_review || has_editor_given_up(state) => answer(concern),
        None if is_code_review || has_editor_given_up(state) => Step::new("turn", [], Some("ANSWER")),
        _ => Step::plain("revise"),
    };
    let is_outgrown = |concern: &&Raised<'_>| {
        vote_of(&concern.entry.author)
            .is_some_and(|vote| vote.vote == Vote::Ready && vote.entry.id > concern.entry.id)
    };
    if let Some(concern) = state.concerns.blocking().filter(is_a_persons).find(is_outgrown) {
        return resolve(concern);
    }
    if state.is_outdated() || count.consensus.reached || waiting.iter().any(|call| call.is_due) {
        return Step::plain("turn");
    }
    let vote_ready = || match weighty {
        None => Step::new("vote", ["ready".to_owned()], None),
        Some(concern) if is_outgrown(&concern) || is_a_persons(&concern) => resolve(concern),
        Some(_) => meet_objections(),
    };
    let has_voted = || standings.iter().any(|vote| vote.counts() && is_user(&vote.entry.author));
    let is_with_others = count.waits_for_reviewers
        || (count.waits_for_a_person && awaited.iter().any(|awaited| awaited.vote) && has_voted());
    if is_with_others && own.is_none() && weighty.is_none() {
        return None;
    }
    if count.waits_for_a_person {
        return vote_ready();
    }
    let mut since_last_reply = state.log.entries.iter().rev().take_while(|entry| !entry.is_reply());
    let is_summed_up = since_last_reply.any(|entry| entry.event == Some(Event::Summary));
    let last_reply = state.log.entries.iter().rfind(|entry| entry.is_reply());
    if last_reply.is_some_and(|reply| reply.round.is_some()) && !is_summed_up {
        return Step::plain("consensus");
    }
    if !waiting.is_empty() {
        return Step::plain("turn");
    }
    if !state.is_voting() {
        return match state.next_phase() {
            Some(_) => Step::plain("advance"),
            None if is_summed_up => Step::new("close", [], Some("CONCLUSION")),
            None => Step::plain("consensus"),
        };
    }
    // Where its author's vote blocks too, that comes first.
    let stands_alone =
        |concern: &&Raised<'_>| vote_of(&concern.entry.author).is_none_or(|vote| !vote.blocks());
    if let Some(concern) = state.concerns.blocking().filter(is_a_persons).find(stands_alone) {
        return resolve(concern);
    }
    let is_past_revising =
        |vote: &&Standing<'_>| vote.vote == Vote::Reject || !state.is_current(&vote.entry.revision);
    match standings.iter().filter(|vote| vote.blocks()).find(is_past_revising).map(|veto| veto.entry) {
        Some(veto) if !is_user(&veto.author) => return get_past(state, &veto.author),
        Some(veto) if state.is_current(&veto.revision) => return Step::new("close", [], Some(REASON)),
        Some(_) => return vote_ready(),
        None => {}
    }
    if standings.iter().any(|vote| vote.counts() && vote.vote == Vote::Changes) {
        return meet_objections();
    }
    match count.silent.as_slice() {
        [] => vote_ready(),
        _ if weighty.is_some() => vote_ready(),
        silent => Step::new("turn", silent.iter().map(|name| format!("@{name}")), None),
    }
}

/// Someone else's veto is overruled only once they have read the current text.
fn get_past(state: &State<'_>, objector: &Author) -> Option<Step> {
    let name = format!("@{}", objector.email.as_ref().unwrap_or(&objector.name));
    let on_this_text = || state.log.entries.iter().filter(|entry| state.is_current(&entry.revision));
    if on_this_text().any(|entry| entry.author.voter() == objector.voter()) {
        return Step::new("overrule", [name], Some(REASON));
    }
    // Once they are asked, there is nothing to do but wait.
    let request = format!("{name} please read the new text.");
    let is_asked = on_this_text().any(|entry| entry.body == request);
    Step::new("comment", ["-m".to_owned(), request], None).filter(|_| !is_asked)
}

/// The step that disputes a concern.
fn answer(concern: &Raised<'_>) -> Option<Step> {
    Step::new("comment", ["--on".to_owned(), concern.id.clone()], Some("TEXT"))
}
