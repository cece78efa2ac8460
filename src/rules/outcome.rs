//! What a settled discussion came to: all that a reader a year later needs.

use serde::Serialize;

use super::log::Log;
use super::promote::by_vote;
use super::state::State;
use crate::document::{Entry, OutcomeBlock, Vote, short_revision};
use crate::text::one_line;
use crate::text::safe::escape_markdown;

#[derive(Debug, Clone, Serialize)]
pub struct Outcome {
    /// The entry that settled it.
    pub entry: String,
    pub status: String,
    pub date: String,
    pub revision: String,
    /// Those who voted READY, or the person who closed it.
    pub by: Vec<String>,
    /// Why it was closed.
    pub reason: Option<String>,
    pub dissent: Vec<Dissent>,
    /// The text has changed since.
    pub outdated: bool,
    /// The counted votes, as markdown.
    #[serde(skip)]
    votes: String,
}

#[derive(Debug, Clone, Serialize)]
pub struct Dissent {
    pub author: String,
    /// "CHANGES", "concern k3v9xa", or "REJECT, overruled by … (reason)".
    pub kind: String,
    pub text: String,
}

pub fn outcome(state: &State<'_>) -> Option<Outcome> {
    let settled = state.closed.or(state.decision())?;
    let until = state.log.entries.partition_point(|entry| entry.id <= settled.id);
    let then =
        State::of(Log { entries: &state.log.entries[..until], revision: &settled.revision, ..state.log });
    let counted: Vec<&Entry> =
        then.standings().iter().filter(|vote| vote.counts()).map(|vote| vote.entry).collect();
    let by = match state.closed {
        Some(closed) => vec![closed.author.name.clone()],
        None => counted
            .iter()
            .filter(|entry| entry.vote == Some(Vote::Ready))
            .map(|entry| entry.author.name.clone())
            .collect(),
    };
    Some(Outcome {
        entry: settled.id.to_string(),
        status: state.logged_status().to_owned(),
        date: state
            .log
            .own
            .date
            .filter(|_| state.is_history())
            .unwrap_or(&settled.at)
            .chars()
            .take(10)
            .collect(),
        revision: settled.revision.clone(),
        by,
        reason: state.closed.map(|closed| one_line(&closed.body, 600)).filter(|reason| !reason.is_empty()),
        dissent: dissent(&then),
        outdated: state.is_outdated(),
        votes: by_vote(&counted),
    })
}

fn dissent(state: &State<'_>) -> Vec<Dissent> {
    let against =
        state.standings().into_iter().filter(|standing| standing.vote != Vote::Ready).map(|standing| {
            let overruled = state.overruling(standing.entry.author.voter());
            let overruled = overruled.map(|entry| {
                format!(", overruled by {} ({})", entry.author.name, one_line(&entry.body, 300))
            });
            let first_paragraph = standing.entry.body.split("\n\n").next().unwrap_or_default();
            Dissent {
                author: standing.entry.author.name.clone(),
                kind: format!("{}{}", standing.vote, overruled.unwrap_or_default()),
                text: one_line(first_paragraph, 300),
            }
        });
    let concerns = state.concerns.open().map(|concern| Dissent {
        author: concern.entry.author.name.clone(),
        kind: format!("concern {}", concern.id),
        text: one_line(concern.text, 600),
    });
    against.chain(concerns).collect()
}

impl Outcome {
    /// Who settled it, and when.
    pub fn headline(&self) -> String {
        let Self { status, date, by, revision, .. } = self;
        format!("{status} on {date} by {}, at revision {}", by.join(", "), short_revision(revision))
    }

    /// The reason and each dissent, as markdown.
    pub fn remarks(&self) -> impl Iterator<Item = String> {
        let dissent = self.dissent.iter().map(|dissent| format!("Dissent from {}", dissent.markdown()));
        self.reason.clone().into_iter().chain(dissent)
    }

    pub fn block(&self, title: &str) -> OutcomeBlock {
        let mut text = format!(
            "**Outcome: {}** on {}: “{}”, at revision {}.",
            escape_markdown(&self.status),
            self.date,
            escape_markdown(title),
            short_revision(&self.revision)
        );
        if let Some(reason) = &self.reason {
            text += &escape_markdown(&format!(" Closed by {}: {reason}", self.by.join(", ")));
        }
        text += &format!("\n{}", self.votes);
        if !self.dissent.is_empty() {
            text += "\n\nDissent that remained:\n";
            text.extend(self.dissent.iter().map(|dissent| format!("\n- {}", dissent.markdown())));
        } else if !self.votes.is_empty() {
            text += "\n\nNo dissent remained.";
        }
        OutcomeBlock::new(self.entry.clone(), &text.replace("\n\n\n", "\n\n"))
    }
}

impl Dissent {
    fn markdown(&self) -> String {
        let colon = if self.text.is_empty() { "" } else { ": " };
        format!("{}{colon}{}", escape_markdown(&format!("{}, {}", self.author, self.kind)), self.text)
    }
}
