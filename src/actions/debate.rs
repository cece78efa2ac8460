//! A debate: rounds in which each participant sees the replies before its own.

use super::brief::Briefing;
use super::call::{Said, Sitting};
use super::{Report, Setup, Subject, TurnOptions, Workspace};
use crate::archive::Discussion;
use crate::document::{Author, Entry, Event, Voter};
use crate::error::{Error, Result};
use crate::participants::task::Occasion;
use crate::repo::journal::Journal;
use crate::rules::State;
use crate::rules::debate::{DEFAULT_ROUNDS, Debate, DebateState, MAX_ROUNDS};
use crate::rules::mentions::ALL;
use crate::text::{clean, plural};

const QUESTION_TEMPLATE: &str = "question";

#[derive(Debug, Clone, Default)]
pub struct DebateOptions {
    pub rounds: Option<u32>,
    /// The caller's comment, which goes first.
    pub question: Option<String>,
    /// The speakers; the roster if empty.
    pub names: Vec<String>,
}

/// A round that is about to begin.
struct Round {
    number: u32,
    limit: u32,
    speakers: Vec<String>,
}

impl Workspace {
    /// As [`Self::debate`], but a question with no discussion under way starts one, with `setup`.
    pub fn debate_about(&self, typed: Option<&str>, options: &DebateOptions, setup: Setup) -> Result<Report> {
        let Some(question) = options.question.as_deref().filter(|_| typed.is_none()) else {
            return self.debate(&self.archive().find(typed)?, options);
        };
        options.checked_rounds()?;
        let setup = Setup { template: setup.template.or(Some(QUESTION_TEMPLATE.to_owned())), ..setup };
        let plan = self.plan_start(&Subject::Question(clean(question)), &setup)?;
        if !plan.exists
            && self.archive().list(&Default::default())?.items.iter().any(|listing| !listing.settled)
        {
            let another = "`git discuss open QUESTION --template question`";
            let is_new = |error: Error| {
                error.hint(format!("Name the one to debate, or start another with {another}."))
            };
            return self.debate(&self.archive().find(None).map_err(is_new)?, options);
        }
        self.check_calls(&plan.discussion, &TurnOptions::default())?;
        if !plan.exists {
            self.create(&plan)?;
        }
        self.debate(&plan.discussion.path, &DebateOptions { question: None, ..options.clone() })
    }

    /// Runs a debate's first round.
    pub fn debate(&self, path: &str, options: &DebateOptions) -> Result<Report> {
        let limit = options.checked_rounds()?;
        let names =
            if options.names.is_empty() { vec![ALL.to_owned()] } else { self.known_names(&options.names)? };
        self.play(path, options.question.as_deref(), |discussion, state| match &state.debate {
            Some(debate) if debate.is_running() && debate.round == 1 && !debate.waiting.is_empty() => {
                Ok(None)
            }
            Some(debate) if debate.is_running() => Err(Error::new(format!(
                "a debate is under way, at round {} of {}",
                debate.round, debate.limit
            ))
            .hint("`git discuss next` runs another round, and `git discuss stop` ends it.")),
            _ if state.is_settled() => Err(Error::new(format!("it is {}", state.status()))
                .hint("`git discuss reopen` takes it up again.")),
            _ => {
                let called = discussion.calls(state, &names, &self.catalog).into_iter().map(|call| call.name);
                let speakers = called
                    .filter(|name| names.contains(name) || !state.is_overruled(Voter::Participant(name)))
                    .collect();
                Ok(Some(Round { number: 1, limit, speakers }))
            }
        })
    }

    /// Finishes a round in which a call failed, or else runs the next.
    pub fn next_round(&self, path: &str) -> Result<Report> {
        self.play(path, None, |_, state| {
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
            }))
        })
    }

    pub fn stop_debate(&self, path: &str) -> Result<Report> {
        let report = self.write(path, |draft| {
            draft.act(|state, caller| {
                running_debate(state).map(|_| state.entry_by(caller).with_event(Event::Stopped))
            })
        })?;
        Ok(with_progress(report))
    }

    /// `begin` gives the round to begin, or None to finish the current one.
    fn play(
        &self,
        path: &str,
        question: Option<&str>,
        begin: impl Fn(&Discussion, &State<'_>) -> Result<Option<Round>>,
    ) -> Result<Report> {
        let _floor = self.take_floor(path)?;
        // A saved reply means that this command was cut short, and only has to finish.
        let plan = |discussion: &Discussion| {
            let (state, is_resumed) = (
                discussion.state(),
                self.saved_replies(discussion).iter().any(|said| said.reply.round.is_some()),
            );
            let round = if is_resumed {
                None
            } else {
                begin(discussion, &state).map_err(|error| error.about(path))?
            };
            let waiting = || {
                state
                    .debate
                    .iter()
                    .flat_map(|debate| &debate.waiting)
                    .map(|name| (*name).to_owned())
                    .collect()
            };
            let names: Vec<String> = round.as_ref().map_or_else(waiting, |round| round.speakers.clone());
            if names.is_empty() && !is_resumed {
                return Err(Error::new(format!("{path}: nobody is left to speak"))
                    .hint("Name the speakers: git discuss debate @NAME…"));
            }
            (!names.is_empty())
                .then(|| self.check_calls(discussion, &TurnOptions { names, ..TurnOptions::default() }))
                .transpose()?;
            Ok(round)
        };
        let mut discussion = self.open_turn(path, question, |discussion| plan(discussion).map(drop))?;
        let round = plan(&discussion)?;
        let record = |replies: &[Said]| self.write_ahead(path, |draft| draft.append_replies(replies));
        if let replies @ [_, ..] = &self.saved_replies(&discussion)[..] {
            discussion = record(replies)?;
        }

        let state = discussion.state();
        let (turn, mut opens) =
            (state.log.turn() + u32::from(round.is_some()), round.as_ref().map(|round| round.header(&state)));
        let current = state.debate.as_ref().map(|debate| Round {
            number: debate.round,
            limit: debate.limit,
            speakers: debate.waiting.iter().map(|name| (*name).to_owned()).collect(),
        });
        let (mut failures, mut notes) = (Vec::new(), Vec::new());
        for (round, name) in
            round.or(current).iter().flat_map(|round| round.speakers.iter().map(move |name| (round, name)))
        {
            let (briefing, occasion) = (
                Briefing::new(self, &discussion)?,
                Occasion::Debate { round: round.number, limit: round.limit },
            );
            let is_stopped = briefing.state.debate.as_ref().is_some_and(|debate| !debate.is_running());
            if opens.is_none() && (is_stopped || briefing.state.closed.is_some()) {
                break;
            }
            let prepared = self.prepare(
                &briefing,
                discussion.calls(&briefing.state, std::slice::from_ref(name), &self.catalog),
                occasion,
            )?;
            let journal = Some(Journal::of(&self.repo, path, &discussion.document));
            let (replies, failed) =
                self.call(&briefing, &prepared, &Sitting { occasion, turn, opens: opens.clone(), journal })?;
            failures.extend(failed);
            notes = briefing.notes();
            drop(briefing);
            if !replies.is_empty() {
                (discussion, opens) = (record(&replies)?, None);
            }
        }
        let report = self.write(path, |_| Ok(()))?.after_calls(failures, notes);
        Ok(if report.all_failed() { report } else { with_progress(report) })
    }
}

impl DebateOptions {
    pub fn checked_rounds(&self) -> Result<u32> {
        let rounds = self.rounds.unwrap_or(DEFAULT_ROUNDS);
        let refusal = || {
            Error::new(format!("a debate cannot have {rounds} rounds"))
                .hint(format!("Choose from 1 to {MAX_ROUNDS}."))
        };
        (1..=MAX_ROUNDS).contains(&rounds).then_some(rounds).ok_or_else(refusal)
    }
}

impl Round {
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
        None => Err(Error::new("no debate has been started").hint("Start one with `git discuss debate`.")),
        Some(debate) if debate.is_running() => Ok(debate),
        Some(debate) if debate.state == DebateState::Stopped => {
            Err(Error::new(format!("the debate was stopped at round {}", debate.round)).hint(over))
        }
        Some(debate) => Err(Error::new(format!(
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
