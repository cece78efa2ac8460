//! A debate: rounds in which each participant sees the replies before its own.

use super::calls::{self, TurnOptions};
use super::people;
use super::plan::{Setup, create, plan};
use super::reopen::needs_reopening;
use super::report::Report;
use super::session::Session;
use super::subject::Subject;
use crate::document::{Author, Entry, Event, Voter};
use crate::error::{Error, Result};
use crate::panel::{Briefing, Occasion, Replies};
use crate::rules::State;
use crate::rules::debate::{DEFAULT_ROUNDS, Debate, DebateState, MAX_ROUNDS};
use crate::rules::mentions::ALL;
use crate::store::{Discussion, PendingReply};
use crate::text::{clean, plural};

const QUESTION_TEMPLATE: &str = "question";

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct DebateOptions {
    pub rounds: Option<u32>,
    /// The caller's comment, which goes first.
    pub question: Option<String>,
    /// Its names are the speakers; the roster if there are none. The rest is for a new discussion.
    pub setup: Setup,
}

struct Round {
    number: u32,
    limit: u32,
    /// Those who have yet to speak.
    speakers: Vec<String>,
    /// The log has its header.
    has_begun: bool,
}

/// A question with no discussion under way starts one.
pub fn start_about(session: &Session<'_>, question: &str, options: &DebateOptions) -> Result<Report> {
    options.checked_rounds()?;
    let template = options.setup.template.clone().or(Some(QUESTION_TEMPLATE.to_owned()));
    let setup = Setup { template, ..options.setup.clone() };
    let plan = plan(session, &Subject::Question(clean(question)), &setup)?;
    if !plan.exists
        && session.archive().list(&Default::default())?.items.iter().any(|listing| !listing.settled)
    {
        let another = "`git discuss open QUESTION --template question`";
        let is_new =
            |error: Error| error.hint(format!("Name the one to debate, or start another with {another}."));
        return start(session, &session.archive().find(None).map_err(is_new)?, options);
    }
    calls::check(session, &plan.discussion, &TurnOptions::default())?;
    if !plan.exists {
        create(session, &plan)?;
    }
    start(session, &plan.discussion.path, &DebateOptions { question: None, ..options.clone() })
}

/// Runs a debate's first round.
pub fn start(session: &Session<'_>, path: &str, options: &DebateOptions) -> Result<Report> {
    let limit = options.checked_rounds()?;
    let names = if options.setup.names.is_empty() {
        vec![ALL.to_owned()]
    } else {
        session.store.catalog.known_names(&options.setup.names)?
    };
    people::add_reviewers(session, path, &options.setup.reviewers)?;
    play(session, path, options.question.as_deref(), |discussion, state| match &state.debate {
        Some(debate) if debate.is_running() && debate.round == 1 && !debate.waiting.is_empty() => Ok(None),
        Some(debate) if debate.is_running() => Err(Error::refused(format!(
            "a debate is under way, at round {} of {}",
            debate.round, debate.limit
        ))
        .hint("`git discuss next` runs another round, and `git discuss stop` ends it.")),
        _ if state.is_settled() => Err(needs_reopening(state)),
        _ => {
            let called =
                discussion.calls(state, &names, &session.store.catalog).into_iter().map(|call| call.name);
            let speakers = called
                .filter(|name| names.contains(name) || !state.is_overruled(Voter::Participant(name)))
                .collect();
            Ok(Some(Round { number: 1, limit, speakers, has_begun: false }))
        }
    })
}

/// Finishes a round in which a call failed, or else runs the next.
pub fn next_round(session: &Session<'_>, path: &str) -> Result<Report> {
    play(session, path, None, |_, state| {
        let debate = running_debate(state)?;
        let speakers = debate
            .speakers
            .iter()
            .filter(|name| !state.is_overruled(Voter::Participant(name)))
            .cloned()
            .collect();
        Ok(debate.waiting.is_empty().then_some(Round {
            number: debate.round + 1,
            limit: debate.limit,
            speakers,
            has_begun: false,
        }))
    })
}

pub fn stop(session: &Session<'_>, path: &str) -> Result<Report> {
    let report = session.write(path, |draft| {
        draft.act(|state, caller| {
            running_debate(state).map(|_| state.entry_by(caller).with_event(Event::Stopped))
        })
    })?;
    Ok(with_progress(report))
}

/// `begin` gives the round to begin, or None to finish the current one.
fn play(
    session: &Session<'_>,
    path: &str,
    question: Option<&str>,
    begin: impl Fn(&Discussion, &State<'_>) -> Result<Option<Round>>,
) -> Result<Report> {
    let _lock = session.lock_calls(path)?;
    let checked = |discussion: &Discussion| checked_round(session, discussion, &begin);
    let mut discussion =
        calls::ready_for_calls(session, path, question, |discussion| checked(discussion).map(drop))?;
    let new_round = checked(&discussion)?;
    if let saved @ [_, ..] = &session.journal(&discussion).replies()[..] {
        discussion = record(session, path, saved)?;
    }
    let replies = match new_round.or_else(|| Round::rest_of_current(&discussion.state())) {
        Some(round) => call_speakers(session, discussion, &round)?,
        None => Replies::default(),
    };
    let report = session.conclude(path)?.after_calls(replies.failures, replies.notes);
    Ok(if report.all_failed() { report } else { with_progress(report) })
}

/// The round to begin, once all that could stop its calls is ruled out.
fn checked_round(
    session: &Session<'_>,
    discussion: &Discussion,
    begin: impl Fn(&Discussion, &State<'_>) -> Result<Option<Round>>,
) -> Result<Option<Round>> {
    let path = &discussion.path;
    let state = discussion.state();
    // A saved reply means that this command was cut short, and only has to finish.
    let is_resumed =
        session.journal(discussion).replies().iter().any(|pending| pending.reply.round.is_some());
    let round =
        if is_resumed { None } else { begin(discussion, &state).map_err(|error| error.about(path))? };
    let current = Round::rest_of_current(&state);
    let names = round.as_ref().or(current.as_ref()).map(|round| round.speakers.clone()).unwrap_or_default();
    if !names.is_empty() {
        calls::check(session, discussion, &TurnOptions { names, ..TurnOptions::default() })?;
    } else if !is_resumed {
        return Err(Error::refused(format!("{path}: nobody is left to speak"))
            .hint("Name the speakers: git discuss debate @NAME…"));
    }
    Ok(round)
}

/// Calls one after the other, and writes each reply before the next call.
fn call_speakers(session: &Session<'_>, mut discussion: Discussion, round: &Round) -> Result<Replies> {
    let occasion = Occasion::Debate { round: round.number, limit: round.limit };
    let state = discussion.state();
    let turn = state.log.turn() + u32::from(!round.has_begun);
    let mut header = (!round.has_begun).then(|| round.header(&state));
    let mut all = Replies::default();
    for name in &round.speakers {
        let briefing = Briefing::new(session.panel, &discussion)?;
        let is_stopped = briefing.state.debate.as_ref().is_some_and(|debate| !debate.is_running());
        if header.is_none() && (is_stopped || briefing.state.is_closed()) {
            break;
        }
        let due = discussion.calls(&briefing.state, std::slice::from_ref(name), &session.store.catalog);
        let prepared = session.panel.prepare(&briefing, due, occasion)?;
        let journal = session.journal(&discussion);
        let replies = session.panel.call(&briefing, &prepared, turn, |pending| {
            pending.opens = header.clone();
            journal.save(&pending.reply, pending);
        })?;
        drop(briefing);
        all.failures.extend(replies.failures);
        all.notes = replies.notes;
        if !replies.answered.is_empty() {
            discussion = record(session, &discussion.path, &replies.answered)?;
            header = None;
        }
    }
    Ok(all)
}

fn record(session: &Session<'_>, path: &str, replies: &[PendingReply]) -> Result<Discussion> {
    session.writer.write_ahead(path, |draft| draft.append_replies(replies))
}

impl DebateOptions {
    fn checked_rounds(&self) -> Result<u32> {
        let rounds = self.rounds.unwrap_or(DEFAULT_ROUNDS);
        let refusal = || {
            Error::new(format!("a debate cannot have {rounds} rounds"))
                .hint(format!("Choose from 1 to {MAX_ROUNDS}."))
        };
        (1..=MAX_ROUNDS).contains(&rounds).then_some(rounds).ok_or_else(refusal)
    }
}

impl Round {
    fn rest_of_current(state: &State<'_>) -> Option<Self> {
        state.debate.as_ref().map(|debate| Self {
            number: debate.round,
            limit: debate.limit,
            speakers: debate.waiting.iter().map(|name| (*name).to_owned()).collect(),
            has_begun: true,
        })
    }

    fn header(&self, state: &State<'_>) -> Entry {
        state.entry_by(Author::tool()).with_event(Event::Round {
            number: self.number,
            limit: self.limit,
            speakers: self.speakers.clone(),
        })
    }
}

fn running_debate<'s, 'a>(state: &'s State<'a>) -> Result<&'s Debate<'a>> {
    let over = "`git discuss consensus` sums it up, and `git discuss debate` starts another.";
    match &state.debate {
        None => Err(Error::refused("no debate has been started").hint(
            "Start one with `git discuss debate`. Outside a debate, `git discuss turn` asks the panel again, \
                and `git discuss close` ends the discussion.",
        )),
        Some(debate) if debate.is_running() => Ok(debate),
        Some(debate) if debate.state == DebateState::Stopped => {
            Err(Error::refused(format!("the debate was stopped at round {}", debate.round)).hint(over))
        }
        Some(debate) => Err(Error::refused(format!(
            "the debate has reached its limit of {}",
            plural(debate.limit as usize, "round")
        ))
        .hint(over)),
    }
}

/// Adds where the debate stands, and how to go on.
fn with_progress(mut report: Report) -> Report {
    let Some(debate) = report.debate else { return report };
    let (round, limit) = (debate.round, debate.limit);
    let sum_up = "`git discuss consensus` sums it up.";
    report.notes.push(match debate.state {
        DebateState::Stopped => format!("Discussion stopped at round {round}. {sum_up}"),
        DebateState::Complete => {
            format!("Discussion complete ({}). {sum_up}", plural(limit as usize, "round"))
        }
        DebateState::Running if report.failures.is_empty() => format!(
            "Round {round}/{limit} complete. `git discuss next` goes on, and `git discuss stop` ends it."
        ),
        DebateState::Running => {
            format!("Round {round}/{limit} is unfinished. `git discuss next` asks those who failed again.")
        }
    });
    report
}
