//! Turns, phases and revisions, until the matter is decided or a person is needed.

use super::decide::advance;
use super::draft::Draft;
use super::{Progress, Report, TurnOptions, Workspace};
use crate::document::Author;
use crate::error::Result;
use crate::rules::run::{Move, next_move};

impl Workspace {
    /// Reports each commit as [`Progress::Step`]. The last note says why it stopped.
    pub fn run(&self, path: &str, may_revise: bool) -> Result<Report> {
        let _floor = self.take_floor(path)?;
        let mut steps: Vec<Report> = Vec::new();
        let reason = loop {
            let discussion = Draft::load(self, path)?.discussion;
            let may_revise = may_revise && discussion.document.settings.range.is_empty();
            let saved = self.saved_replies(&discussion);
            let mut next = next_move(&discussion.state(), &|name| self.catalog.votes(name), may_revise);
            // An unfinished turn is finished first, whatever would follow it.
            if !saved.is_empty() && !matches!(next, Move::Turn(_) | Move::Rebut(_)) {
                next = Move::Turn(saved.into_iter().map(|said| said.reply.author.name).collect());
            }
            let step = match next {
                Move::Stop(reason) => break reason,
                Move::Turn(names) => self.turn(path, &TurnOptions { names, ..TurnOptions::default() })?,
                Move::Rebut(names) => {
                    self.turn(path, &TurnOptions { names, message: None, is_rebuttal: true })?
                }
                Move::Revise => self.revise(path)?,
                Move::Advance => self.write(path, |draft| {
                    let state = draft.discussion.state();
                    let entry = state.entry_by(Author::tool()).with_event(advance(&state)?);
                    draft.append(entry)
                })?,
            };
            (self.progress)(Progress::Step(Box::new(step.clone())));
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
        let last = self.write(path, |_| Ok(()))?;
        let mut report = steps.into_iter().rev().fold(last, |later, earlier| earlier.then(later));
        report.notes.push(reason);
        Ok(report)
    }
}
