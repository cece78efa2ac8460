//! The top of a page: what was decided and by whom, or what is still missing.

use std::collections::BTreeMap;

use serde::Serialize;

use super::markdown::Renderer;
use super::privacy::without_comments;
use super::revisions::{Revisions, final_decisions};
use super::thread::{Mention, Who};
use super::wording::{lapse, plainly};
use crate::archive::Decision;
use crate::document::{Entry, Event, Id, Vote};
use crate::error::Result;
use crate::rules::State;
use crate::rules::count::{count, not_reviewed};
use crate::rules::outcome::Outcome;
use crate::rules::people::awaited;

#[derive(Serialize)]
pub struct Top<'a> {
    /// What was decided, in its own words.
    summary_html: String,
    date: Option<&'a str>,
    deciders: &'a [String],
    own_status: Option<String>,
    successor: Option<Named>,
    predecessors: Vec<Named>,
    exceptions: Vec<Granted<'a>>,
    /// Its reasons, and the texts of its risks and its dissent, are HTML here.
    outcome: Option<Outcome>,
    /// Those who spoke in a pull request, and did not vote.
    commented: &'a [String],
    /// The votes that have decided it, in order. The outcome may be the last.
    acceptances: Vec<Acceptance<'a>>,
    /// What consensus still lacks.
    standing: String,
    /// Whose review an approval would go without, as a sentence.
    not_reviewed: Option<String>,
    votes: Vec<Cast<'a>>,
    /// All who have spoken, by name.
    speakers: BTreeMap<&'a str, Who<'a>>,
    /// The people who were asked something, each with who asked.
    asked: Vec<(String, String)>,
    unread: Vec<String>,
    concerns: Vec<(Mention, Vec<Who<'a>>)>,
}

#[derive(Serialize)]
struct Named {
    path: String,
    url: Option<String>,
}

#[derive(Serialize)]
struct Granted<'a> {
    html: String,
    reason_html: String,
    by: &'a str,
    date: &'a str,
    id: &'a str,
    source: Named,
}

#[derive(Serialize)]
struct Acceptance<'a> {
    entry: Id,
    status: &'a str,
    at: &'a str,
    revision: usize,
    by: Vec<Who<'a>>,
}

#[derive(Serialize)]
struct Cast<'a> {
    who: Who<'a>,
    vote: Vote,
    entry: Id,
    /// Why it does not count.
    lapse: Option<&'static str>,
}

impl<'a> Top<'a> {
    pub fn of(
        decision: &'a Decision,
        state: &State<'a>,
        revisions: &Revisions<'_>,
        renderer: &mut Renderer<'_>,
    ) -> Result<Self> {
        let mut concerns = Vec::new();
        for problem in state.concerns.open_problems() {
            let authors = problem.authors().into_iter().map(Who::of).collect();
            concerns.push((Mention::of(problem.lead, renderer)?, authors));
        }
        let mut exceptions = Vec::new();
        for exception in &decision.exceptions {
            exceptions.push(Granted {
                html: renderer.shortened(&exception.text)?,
                reason_html: renderer.shortened(&exception.reason)?,
                by: &exception.by,
                date: &exception.date,
                id: &exception.id,
                source: Named::of(&exception.path, renderer),
            });
        }
        let count = count(state);
        let votes = state.standings().into_iter().map(|standing| Cast {
            who: Who::of(&standing.entry.author),
            vote: standing.vote,
            entry: standing.entry.id,
            lapse: lapse(state, &standing),
        });
        let is_live = renderer.site.host.is_live();
        let named = |text: &str| with_reviewers_named(text, state.log.reviewers, is_live);
        let asked =
            awaited(state).into_iter().filter_map(|person| Some((named(&person.name), person.question?.by)));
        Ok(Self {
            summary_html: renderer.shortened(if decision.listing.settled {
                &decision.summary
            } else {
                ""
            })?,
            date: decision.date.as_deref(),
            deciders: &decision.deciders,
            own_status: decision.own_status.as_ref().map(|words| without_comments(words).into_owned()),
            successor: decision.superseded_by.as_ref().map(|path| Named::of(path, renderer)),
            predecessors: decision.supersedes.iter().map(|path| Named::of(path, renderer)).collect(),
            exceptions,
            outcome: decision.outcome.clone().map(|outcome| with_html(outcome, renderer)).transpose()?,
            commented: decision.outcome.as_ref().map_or(&[], |outcome| &outcome.commented),
            acceptances: final_decisions(state)
                .filter_map(|entry| Acceptance::of(entry, state, revisions))
                .collect(),
            standing: named(&plainly(&count.consensus.reason)),
            not_reviewed: not_reviewed(&count.unheard),
            votes: votes.collect(),
            speakers: state
                .log
                .entries
                .iter()
                .map(|entry| (&*entry.author.name, Who::of(&entry.author)))
                .collect(),
            asked: asked.collect(),
            unread: decision
                .outcome
                .as_ref()
                .map_or_else(|| state.unread(), |outcome| outcome.unread.clone()),
            concerns,
        })
    }
}

impl Named {
    fn of(path: &str, renderer: &Renderer<'_>) -> Self {
        Self { path: without_comments(path).into_owned(), url: renderer.url_of(path, None) }
    }
}

impl<'a> Acceptance<'a> {
    fn of(entry: &'a Entry, state: &State<'a>, revisions: &Revisions<'_>) -> Option<Self> {
        let Some(Event::Decided(decision)) = &entry.event else { return None };
        let votes = decision.votes.iter().filter_map(|id| state.entry(*id));
        Some(Self {
            entry: entry.id,
            status: &decision.status,
            at: &entry.at,
            revision: revisions.number(&entry.revision),
            by: votes
                .filter(|vote| vote.vote == Some(Vote::Ready))
                .map(|vote| Who::of(&vote.author))
                .collect(),
        })
    }
}

/// A reviewer who has not spoken is known only by an address, which no page shows.
fn with_reviewers_named(text: &str, reviewers: &[String], is_live: bool) -> String {
    reviewers.iter().fold(text.to_owned(), |text, address| {
        let mailbox = address.split('@').next().filter(|_| is_live);
        text.replace(address, mailbox.unwrap_or("an invited reviewer"))
    })
}

fn with_html(mut outcome: Outcome, renderer: &mut Renderer<'_>) -> Result<Outcome> {
    for dissent in &mut outcome.dissent {
        dissent.kind = plainly(&without_comments(&dissent.kind));
        dissent.text = renderer.shortened(&dissent.text)?;
    }
    for risk in &mut outcome.risks {
        risk.text = renderer.shortened(&risk.text)?;
        risk.reason = renderer.shortened(&risk.reason)?;
    }
    let of_successor = outcome.superseded.as_mut().and_then(|superseded| superseded.reason.as_mut());
    for reason in outcome.reason.iter_mut().chain(of_successor) {
        *reason = renderer.shortened(reason)?;
    }
    Ok(outcome)
}
