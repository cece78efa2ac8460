//! Turns, phases and revisions, until the matter is decided or a person is needed.

use super::advance::advance;
use super::calls::TurnOptions;
use super::progress::Progress;
use super::report::Report;
use super::revise::{ReviseOptions, revise};
use super::session::Session;
use super::turn;
use crate::document::Author;
use crate::error::Result;
use crate::rules::run::{Move, next_move};

/// Reports each commit as [`Progress::Step`]. The last note says why it stopped.
pub fn run(session: &Session<'_>, path: &str, may_revise: bool, may_rebut: bool) -> Result<Report> {
    let _lock = session.lock_calls(path)?;
    let mut steps: Vec<Report> = Vec::new();
    let reason = loop {
        let discussion = session.writer.draft(path)?.discussion;
        let may_revise = may_revise && discussion.document.settings.range.is_empty();
        let saved = session.journal(&discussion).replies();
        let mut next = next_move(&discussion.state(), &|name| session.store.catalog.votes(name), may_revise);
        // An unfinished turn is finished first, whatever would follow it.
        let is_unfinished = !saved.is_empty();
        if is_unfinished && !matches!(next, Move::Turn(_) | Move::Rebut(_)) {
            next = Move::Turn(saved.into_iter().map(|pending| pending.reply.author.name).collect());
        }
        let step = match next {
            Move::Stop(reason) => break reason,
            Move::Turn(names) => turn::take(session, path, &TurnOptions { names, ..TurnOptions::default() })?,
            Move::Rebut(_) if !may_rebut && !is_unfinished => break "The panel is split.".to_owned(),
            Move::Rebut(names) => {
                turn::take(session, path, &TurnOptions { names, message: None, is_rebuttal: true })?
            }
            Move::Revise => revise(session, path, &ReviseOptions::default())?,
            Move::Advance => session.write(path, |draft| {
                let state = draft.discussion.state();
                let entry = advance(&state, state.entry_by(Author::tool()))?;
                draft.append(entry)
            })?,
        };
        (session.progress)(Progress::Step(Box::new(step.clone())));
        let is_stuck = step.entries.is_empty();
        let has_failed = !step.failures.is_empty();
        steps.push(step);
        if has_failed {
            break "A call failed. The same command asks again.".to_owned();
        }
        if is_stuck {
            break "Nothing more can be done without a person.".to_owned();
        }
    };
    let last = session.conclude(path)?;
    let mut report = steps.into_iter().rev().fold(last, |later, earlier| earlier.then(later));
    report.notes.push(reason);
    Ok(report)
}
