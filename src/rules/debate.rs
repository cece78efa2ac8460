//! A debate's rounds, as the log records them.

use serde::Serialize;

use crate::document::{Entry, Event};

pub const DEFAULT_ROUNDS: u32 = 3;
pub const MAX_ROUNDS: u32 = 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum DebateState {
    Running,
    Stopped,
    Complete,
}

#[derive(Debug, Clone, Serialize)]
pub struct Debate<'a> {
    pub round: u32,
    pub limit: u32,
    pub state: DebateState,
    pub speakers: &'a [String],
    /// Those who have yet to speak in this round.
    pub waiting: Vec<&'a str>,
}

impl<'a> Debate<'a> {
    pub(super) fn read(debate: &mut Option<Self>, entry: &'a Entry) {
        match (&entry.event, debate.as_mut()) {
            // A round that another branch also ran does not set the debate back, nor does one that was
            // under way undo a stop.
            (Some(Event::Round { number: number @ 2.., .. }), Some(debate))
                if *number <= debate.round || debate.state == DebateState::Stopped => {}
            (Some(Event::Round { number, limit, speakers }), _) => {
                let waiting = speakers.iter().map(String::as_str).collect();
                *debate = Some(Self {
                    round: *number,
                    limit: *limit,
                    state: DebateState::Running,
                    speakers,
                    waiting,
                });
            }
            (Some(Event::Stopped | Event::Closed { .. }), Some(running)) if running.is_running() => {
                running.state = DebateState::Stopped
            }
            (Some(Event::Overruled { target, person: false }), Some(running)) => running.excuse(target),
            (_, Some(running)) if entry.is_reply() && entry.round == Some(running.round) => {
                running.excuse(&entry.author.name)
            }
            _ => {}
        }
    }

    fn excuse(&mut self, speaker: &str) {
        self.waiting.retain(|name| *name != speaker);
        if self.is_running() && self.waiting.is_empty() && self.round >= self.limit {
            self.state = DebateState::Complete;
        }
    }

    pub fn is_running(&self) -> bool {
        self.state == DebateState::Running
    }
}
