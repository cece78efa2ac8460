//! What a settled discussion came to: all that a reader a year later needs.

use std::collections::BTreeSet;

use serde::Serialize;

use super::concerns::Problem;
use super::count::{not_reviewed, unheard};
use super::log::Log;
use super::promote::by_vote;
use super::state::{Standing, State};
use crate::document::record::links::link;
use crate::document::{Author, Entry, Event, OutcomeBlock, Settlement, Vote, Voter, short_revision};
use crate::text::one_line;
use crate::text::safe::{code_span, escape_markdown};

#[derive(Debug, Clone, Serialize)]
pub struct Outcome {
    /// The entry that settled it.
    pub entry: String,
    pub status: String,
    pub date: String,
    pub revision: String,
    /// Those who voted READY, or the person who closed it.
    pub by: Vec<String>,
    /// The people among them.
    pub people: Vec<String>,
    /// The same names, with who is a person and who a model.
    #[serde(skip)]
    pub by_kind: String,
    /// Why it was closed.
    pub reason: Option<String>,
    pub dissent: Vec<Dissent>,
    /// The named reviewers who were overruled without a vote against, each with by whom and why.
    pub without: Vec<String>,
    /// The voting participants who had not answered the decided text, as after a failed call.
    pub unheard: Vec<String>,
    /// The concerns that a person settled as accepted.
    pub risks: Vec<Risk>,
    /// The files that a reviewer could not be sent.
    pub unread: Vec<String>,
    /// The people who spoke in a pull request and cast no vote, and so may have been against it.
    #[serde(skip)]
    pub commented: Vec<String>,
    /// The text has changed since.
    pub outdated: bool,
    /// What has taken its place since.
    pub superseded: Option<Superseded>,
    /// The counted votes, as markdown.
    #[serde(skip)]
    votes: String,
}

#[derive(Debug, Clone, Serialize)]
pub struct Superseded {
    /// The successor's path.
    pub by: String,
    pub date: String,
    pub reason: Option<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Dissent {
    pub author: String,
    /// A person is behind it.
    pub person: bool,
    /// "CHANGES", "concern k3v9xa", or "REJECT, overruled by … (reason)".
    pub kind: String,
    pub text: String,
}

#[derive(Debug, Clone, Serialize)]
pub struct Risk {
    pub id: String,
    pub text: String,
    /// The person who took it.
    pub by: String,
    pub reason: String,
    /// The decision that it is an exception to.
    pub decision: Option<String>,
}

/// One that has a successor keeps the outcome that it had before.
pub fn outcome(state: &State<'_>) -> Option<Outcome> {
    let Some((closed, by)) = state.closed.and_then(|closed| Some((closed, closed.successor()?))) else {
        return last_outcome(state);
    };
    let entries = &state.log.entries[..state.log.entries.partition_point(|entry| entry.id < closed.id)];
    let earlier = last_outcome(&State::of(Log { entries, revision: &closed.revision, ..state.log }));
    let mut last = last_outcome(state)?;
    let superseded = Superseded { by: by.to_owned(), date: last.date.clone(), reason: last.reason.take() };
    Some(Outcome { superseded: Some(superseded), ..earlier.unwrap_or(last) })
}

fn last_outcome(state: &State<'_>) -> Option<Outcome> {
    let settled = state.closed.or(state.decision())?;
    let until = state.log.entries.partition_point(|entry| entry.id <= settled.id);
    let then =
        State::of(Log { entries: &state.log.entries[..until], revision: &settled.revision, ..state.log });
    let counted: Vec<&Entry> =
        then.standings().iter().filter(|vote| vote.counts()).map(|vote| vote.entry).collect();
    let by: Vec<&Author> = match state.closed {
        Some(closed) => vec![&closed.author],
        None => counted
            .iter()
            .filter(|entry| entry.vote == Some(Vote::Ready))
            .map(|entry| &entry.author)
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
        by: by.iter().map(|author| author.name.clone()).collect(),
        people: by.iter().filter(|author| author.is_person()).map(|author| author.name.clone()).collect(),
        by_kind: Author::by_kind(&by),
        reason: state.closed.map(|closed| one_line(&closed.body, 600)).filter(|reason| !reason.is_empty()),
        dissent: dissent(&then),
        without: if state.closed.is_some() { Vec::new() } else { passed_over(&then) },
        unheard: match &settled.event {
            Some(Event::Decided(decision)) => unheard(&then, &decision.roster),
            _ => Vec::new(),
        },
        risks: risks(&then),
        unread: then.unread(),
        commented: commented(&then),
        outdated: state.is_outdated(),
        superseded: None,
        votes: by_vote(&counted),
    })
}

fn dissent(state: &State<'_>) -> Vec<Dissent> {
    // Where it was turned down, those who were for it dissent too.
    let is_turned_down = state.closed.is_some() && state.status() == "rejected";
    let is_dissent =
        |standing: &Standing<'_>| standing.vote != Vote::Ready || (is_turned_down && standing.counts());
    let votes = state.standings().into_iter().filter(is_dissent).map(|standing| {
        let overruled = state.overruling(standing.entry.author.voter()).map(|by| match by.event {
            Some(Event::Resolved { .. }) => format!(", whose concerns {} settled", by.author.name),
            _ => format!(", overruled by {} ({})", by.author.name, one_line(&by.body, 300)),
        });
        Dissent {
            author: standing.entry.author.name.clone(),
            person: standing.entry.author.is_person(),
            kind: format!("{}{}", standing.vote, overruled.unwrap_or_default()),
            text: one_line(&standing.entry.remark(), 1000),
        }
    });
    let concerns = state.concerns.open_problems().into_iter().map(|problem| Dissent {
        author: problem.names(),
        person: problem.authors().iter().all(|author| author.is_person()),
        kind: format!("concern {}", problem.lead.id),
        text: one_line(&problem.lead.text, 600),
    });
    votes.chain(concerns).collect()
}

/// A vote against is dissent, and is listed there.
fn passed_over(state: &State<'_>) -> Vec<String> {
    let standings = state.standings();
    let line = |email: &String| {
        let voter = Voter::Person(email);
        let by = state.overruling(voter)?;
        let has_objected =
            standings.iter().any(|vote| vote.entry.author.voter() == voter && vote.vote != Vote::Ready);
        (!has_objected)
            .then(|| format!("{email}, overruled by {} ({})", by.author.name, one_line(&by.body, 300)))
    };
    state.log.reviewers.iter().filter_map(line).collect()
}

fn commented(state: &State<'_>) -> Vec<String> {
    let relayed = state.log.entries.iter().filter(|entry| entry.is_quiet);
    let silent = relayed.filter(|entry| state.latest_vote(entry.author.voter()).is_none());
    Vec::from_iter(silent.map(|entry| entry.author.name.clone()).collect::<BTreeSet<_>>())
}

fn risks(state: &State<'_>) -> Vec<Risk> {
    let risk = |problem: Problem<'_, '_>| {
        let lead = problem.lead;
        Some(Risk {
            id: lead.id.clone(),
            text: one_line(&lead.text, 600),
            by: lead.settled_by?.author.name.clone(),
            reason: one_line(&lead.reason().unwrap_or_default(), 1000),
            decision: problem.concerns.iter().find_map(|concern| concern.decision.clone()),
        })
    };
    let accepted = state
        .concerns
        .problems(|concern| concern.is_dismissed() && concern.settlement() == Some(Settlement::Accepted));
    accepted.into_iter().filter_map(risk).collect()
}

impl Outcome {
    /// Who settled it, and when.
    pub fn headline(&self) -> String {
        let Self { status, date, by_kind, revision, .. } = self;
        format!("{status} on {date} by {by_kind}, at revision {}", short_revision(revision))
    }

    /// The reason, each risk and each dissent, as markdown.
    pub fn remarks(&self) -> impl Iterator<Item = String> {
        let dissent = self.dissent.iter().map(|dissent| format!("Dissent from {}", dissent.markdown()));
        let risks = self.risks.iter().map(|risk| format!("Accepted risk {}", risk.markdown()));
        let superseded = self.superseded.iter().map(|later| later.markdown(&code_span(&later.by)));
        superseded
            .chain(self.reason.clone())
            .chain(self.absences())
            .chain(risks)
            .chain(dissent)
            .chain(not_read(&self.unread))
    }

    fn absences(&self) -> impl Iterator<Item = String> {
        let people = self.without.iter().map(|who| format!("Decided without {who}."));
        people.chain(not_reviewed(&self.unheard)).map(|line| escape_markdown(&line))
    }

    /// `path` is the discussion's own, and `supersedes` are those that it has replaced.
    pub fn block(&self, title: &str, path: &str, supersedes: &[String]) -> OutcomeBlock {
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
        text.extend(self.absences().map(|line| format!("\n\n{line}")));
        text.extend(
            self.superseded.iter().map(|later| format!("\n\n{}", later.markdown(&link(path, &later.by)))),
        );
        text.extend(supersedes.iter().map(|old| format!("\n\nSupersedes {}.", link(path, old))));
        if !self.risks.is_empty() {
            text += "\n\nRisks that were accepted:\n";
            text.extend(self.risks.iter().map(|risk| format!("\n- {}", risk.markdown())));
        }
        if !self.dissent.is_empty() {
            text += "\n\nDissent that remained:\n";
            text.extend(self.dissent.iter().map(|dissent| format!("\n- {}", dissent.markdown())));
        } else if !self.votes.is_empty() && self.commented.is_empty() {
            text += "\n\nNo dissent remained.";
        }
        if !self.commented.is_empty() {
            text +=
                &format!("\n\nCommented, and did not vote: {}.", escape_markdown(&self.commented.join(", ")));
        }
        text.extend(not_read(&self.unread).map(|line| format!("\n\n{line}")));
        OutcomeBlock::new(self.entry.clone(), &text.replace("\n\n\n", "\n\n"))
    }
}

/// A sentence in markdown that names the first of these files; None if there are none.
pub fn not_read(paths: &[String]) -> Option<String> {
    const NAMED: usize = 20;
    let mut named: Vec<String> = paths.iter().take(NAMED).map(|path| code_span(path)).collect();
    named.extend((paths.len() > NAMED).then(|| format!("and {} more", paths.len() - NAMED)));
    (!named.is_empty()).then(|| format!("Not read by the reviewers: {}.", named.join(", ")))
}

impl Superseded {
    fn markdown(&self, successor: &str) -> String {
        let reason = self.reason.as_ref().map(|reason| format!(" {}", escape_markdown(reason)));
        format!("Superseded on {} by {successor}.{}", self.date, reason.unwrap_or_default())
    }
}

impl Risk {
    fn markdown(&self) -> String {
        let breaks = self.decision.as_ref().map(|path| format!(", an exception to {}", code_span(path)));
        let id = self.id.clone() + &breaks.unwrap_or_default();
        format!("{id}: {} Accepted by {}: {}", self.text, escape_markdown(&self.by), self.reason)
    }
}

impl Dissent {
    fn markdown(&self) -> String {
        let colon = if self.text.is_empty() { "" } else { ": " };
        let mark = if self.person { Author::PERSON } else { "" };
        format!("{}{colon}{}", escape_markdown(&format!("{}{mark}, {}", self.author, self.kind)), self.text)
    }
}
