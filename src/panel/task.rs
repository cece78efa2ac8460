//! The end of a prompt, which is one participant's own: its role, and what it is asked.

use super::mask::mask;
use super::tags::tagged;
use crate::catalog::Persona;
use crate::catalog::aliases::{alias, hide_vendors};
use crate::document::Vote;
use crate::providers::cut;
use crate::rules::State;
use crate::text::one_line;

const CONCERNS_TOKENS: u64 = 4000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Occasion {
    Turn,
    /// `run` lets a split panel answer each other.
    Rebuttal,
    Debate {
        round: u32,
        limit: u32,
    },
}

pub struct Task<'a> {
    pub name: &'a str,
    pub persona: &'a Persona,
    /// Which grounds of a review are its own.
    pub grounds: String,
    pub occasion: Occasion,
    pub callout: Option<&'a str>,
    /// A person has said something that it has not answered.
    pub has_news: bool,
    /// What has changed since it last read, masked; empty where history lacks that version.
    pub changes: Option<String>,
    /// What it is asked about the decisions.
    pub duties: Vec<String>,
}

impl Task<'_> {
    pub fn write(&self, state: &State<'_>) -> String {
        let mut parts = Vec::new();
        if let Some(phase) = state.phase() {
            parts.push(format!("Phase: {}. {}\n{}", phase.name, phase.goal, phase.instructions));
        }
        parts.extend(self.duties.iter().cloned());
        let others: Vec<&str> = state
            .log
            .roster
            .iter()
            .filter(|member| member.name != self.name)
            .map(|member| alias(&member.name))
            .collect();
        parts.extend((!others.is_empty()).then(|| format!("Also on the panel: {}.", others.join(", "))));
        match self.occasion {
            Occasion::Turn => parts.extend(self.is_review(state).then(|| self.grounds.clone())),
            Occasion::Rebuttal => parts.push(
                "The others have now replied. Answer the strongest point against your view, on its merits. \
                 If none gives you a new fact or argument, pass, and your vote stands."
                    .to_owned(),
            ),
            Occasion::Debate { round, limit } => parts.push(format!(
                "This is round {round} of {limit} of a debate. State your position or, if others have spoken, \
                 answer their strongest point. Say what you still dispute, and do not repeat yourself."
            )),
        }
        parts.extend(self.changes.as_ref().map(|diff| match diff.as_str() {
            "" => "The proposal or its code has changed since you last read it.".to_owned(),
            _ => "The text has changed since you last read it, as <changes> above shows.".to_owned(),
        }));
        parts.extend(self.about_concerns(state));
        parts.extend(
            self.has_news
                .then(|| "A person has written since your last reply. Answer what falls to you.".to_owned()),
        );
        parts.extend(
            self.callout.map(|callout| format!("You were asked in the thread: {}", hide_vendors(callout))),
        );
        parts.push(self.about_voting(state));
        let changes = self
            .changes
            .as_ref()
            .filter(|diff| !diff.is_empty())
            .map(|diff| tagged("changes", &[], diff) + "\n");
        changes.unwrap_or_default() + &addressed(self.name, self.persona, &parts.join("\n\n"))
    }

    /// It is asked to judge the text, and not only to answer someone.
    fn is_review(&self, state: &State<'_>) -> bool {
        let is_asked = self.has_news || self.callout.is_some();
        let votes = self.persona.voting && state.is_voting();
        votes && state.phase().is_some_and(|phase| phase.grounds) && (!is_asked || self.is_vote_due(state))
    }

    /// What a later turn is for: judging what is open and what has changed, and not starting over.
    fn about_concerns(&self, state: &State<'_>) -> Vec<String> {
        let listed = |heading: &str, lines: Vec<String>| {
            (!lines.is_empty())
                .then(|| format!("{heading}\n{}", cut(&hide_vendors(&lines.join("\n")), CONCERNS_TOKENS)))
        };
        let own =
            state.concerns.open_by(self.name).map(|concern| format!("- {}: {}", concern.id, concern.text));
        let settled =
            state.concerns.problems(|concern| concern.settled_by.is_some_and(|by| by.author.is_person()));
        let settled = settled.iter().map(|problem| {
            let lead = problem.lead;
            let reason = one_line(&lead.reason().unwrap_or_default(), 400);
            format!("- {} Settled as {}. {reason}", lead.text, lead.settlement().unwrap_or_default())
        });
        let has_reviewed = state.log.entries.iter().any(|entry| {
            entry.author.is_participant(self.name)
                && entry.vote.is_some()
                && entry.phase == state.phase_name()
        });
        let converge = "You have reviewed this before, so do not start over. Resolve each of your concerns that \
            the text now meets, in whatever way, and ask no more of it than you did then. Apply your grounds \
            only to what has changed, and to what that breaks. On text that has not changed, raise only a \
            blocker, unless a person asks you about it.";
        [
            listed("Your open concerns. List under \"resolved\" each that is met or mistaken; the others stay open:", own.collect()),
            listed("People have settled these. Do not raise again what they settled as wrong or accepted:", settled.collect()),
            (has_reviewed && self.occasion == Occasion::Turn).then(|| converge.to_owned()),
        ]
        .into_iter()
        .flatten()
        .collect()
    }

    /// Its vote in this phase, and whether that is on the text as it is.
    fn own_vote(&self, state: &State<'_>) -> Option<(Vote, bool)> {
        let standing =
            state.standings().into_iter().find(|standing| standing.entry.author.is_participant(self.name))?;
        Some((standing.vote, standing.counts() && state.is_current(&standing.entry.revision)))
    }

    pub fn is_vote_due(&self, state: &State<'_>) -> bool {
        self.persona.voting && state.is_voting() && self.own_vote(state).is_none_or(|(_, stands)| !stands)
    }

    fn about_voting(&self, state: &State<'_>) -> String {
        match self.own_vote(state) {
            _ if !self.persona.voting || !state.is_voting() => {
                "You do not vote now: set \"vote\" to \"NONE\".".to_owned()
            }
            Some((vote, true)) => format!("Your vote, {vote}, stands unless you cast another."),
            Some((vote @ (Vote::Changes | Vote::Reject), false)) => {
                format!("You voted {vote} before. Vote on the text as it is now.")
            }
            _ => "Give your vote on the text as it is now, even if you have no comment.".to_owned(),
        }
    }
}

/// A task for this persona, with its instructions first.
pub fn addressed(name: &str, persona: &Persona, task: &str) -> String {
    let role = format!("Your name in the thread is {}.\n{}", alias(name), persona.instructions);
    tagged("task", &[], &mask(&format!("{}\n\n{task}", role.trim_end())))
}
