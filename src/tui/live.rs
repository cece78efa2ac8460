//! The replies that are on their way, shown below the thread until the file has them.

use std::time::Instant;

use super::style::{ACCENT, BAD, BOLD, DIM};
use super::thread::speech;
use super::wrap::{Row, Styled};
use crate::actions::Progress;
use crate::document::{Entry, timestamp};
use crate::panel::{Arriving, CallEvent};
use crate::providers::Signal;
use crate::text::one_line;

pub struct Live {
    /// None until `/open` has made its file.
    pub path: Option<String>,
    /// The command has ended, and the file is being read again.
    pub is_over: bool,
    /// The command got as far as its calls, so its own text is in the file.
    pub has_called: bool,
    voices: Vec<Voice>,
}

struct Voice {
    name: String,
    /// Where a model's text goes.
    destination: Option<String>,
    began: Instant,
    /// As entries write their time.
    called_at: String,
    reply: Arriving,
    doing: String,
    is_answered: bool,
}

pub fn spinner(began: Instant) -> &'static str {
    const FRAMES: [&str; 10] = ["⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧", "⠇", "⠏"];
    FRAMES[(began.elapsed().as_millis() / 80 % 10) as usize]
}

impl Live {
    pub fn new(path: Option<String>) -> Self {
        Self { path, is_over: false, has_called: false, voices: Vec::new() }
    }

    pub fn report(&mut self, progress: Progress) {
        match progress {
            Progress::Call(CallEvent::Calling(callees)) => {
                self.has_called = true;
                for callee in callees {
                    self.voices.retain(|voice| voice.name != callee.participant);
                    self.voices.push(Voice {
                        name: callee.participant,
                        destination: callee.is_model.then_some(callee.destination),
                        began: Instant::now(),
                        called_at: timestamp(jiff::Timestamp::now()),
                        reply: Arriving::default(),
                        doing: "is thinking".to_owned(),
                        is_answered: false,
                    });
                }
            }
            Progress::Call(CallEvent::Signal { participant, signal }) => {
                let Some(voice) = self.voice(&participant) else { return };
                voice.reply.hear(&signal);
                voice.doing = match signal {
                    Signal::Text(_) => "is typing".to_owned(),
                    other => one_line(&other.to_string(), 200),
                };
            }
            Progress::Call(CallEvent::Answered { participant, result }) => {
                if let Some(voice) = self.voice(&participant) {
                    (voice.doing, voice.is_answered) = (result, true);
                }
            }
            Progress::Waiting | Progress::Opened(_) | Progress::Step(_) => {}
        }
    }

    fn voice(&mut self, name: &str) -> Option<&mut Voice> {
        self.voices.iter_mut().find(|voice| voice.name == name)
    }

    /// Forgets the replies that the file has by now.
    pub fn catch_up(&mut self, entries: &[Entry]) {
        self.voices.retain(|voice| {
            let is_its =
                |entry: &Entry| entry.author.is_participant(&voice.name) && entry.at >= voice.called_at;
            !voice.is_answered || !entries.iter().any(is_its)
        });
    }

    /// Replies that come at once share the height, so that each stays in sight.
    pub fn lay_out(&self, width: usize, height: usize) -> Vec<Row> {
        let share = (height / self.voices.len().max(1)).max(3);
        let mut rows = Vec::new();
        for voice in &self.voices {
            let text = voice.reply.comment();
            let mut said = speech(&voice.heading(), &text, ACCENT, width);
            said.drain(2..2 + said.len().saturating_sub(share));
            rows.extend(said);
        }
        rows
    }
}

impl Voice {
    fn heading(&self) -> Styled {
        let name = Styled::new(BOLD, &self.name);
        if self.is_answered {
            return name.with(if self.doing == "failed" { BAD } else { DIM }, format!(" · {}", self.doing));
        }
        name.with(ACCENT, format!(" {} {}", self.doing, spinner(self.began)))
            .with(DIM, format!("  {}", self.destination.as_deref().unwrap_or_default()))
    }
}
