//! The replies that are on their way.

use serde_json::{Value, json};

use crate::actions::Progress;
use crate::panel::{Arriving, CallEvent};
use crate::providers::Signal;
use crate::text::one_line;

#[derive(Default)]
pub struct Voices {
    all: Vec<Voice>,
    is_waiting: bool,
}

struct Voice {
    name: String,
    is_model: bool,
    destination: String,
    doing: String,
    reply: Arriving,
}

impl Voices {
    pub fn hear(&mut self, progress: Progress) {
        self.is_waiting = matches!(progress, Progress::Waiting);
        let Progress::Call(event) = progress else { return };
        match event {
            CallEvent::Calling(callees) => {
                self.all.retain(|voice| callees.iter().all(|callee| callee.participant != voice.name));
                self.all.extend(callees.into_iter().map(|callee| Voice {
                    name: callee.participant,
                    is_model: callee.is_model,
                    destination: callee.destination,
                    doing: "reading".to_owned(),
                    reply: Arriving::default(),
                }));
            }
            CallEvent::Signal { participant, signal } => {
                self.update(&participant, Some(&signal), &signal.to_string())
            }
            CallEvent::Answered { participant, result } => {
                self.update(&participant, None, if result == "failed" { &result } else { "done" });
            }
        }
    }

    fn update(&mut self, name: &str, signal: Option<&Signal>, doing: &str) {
        let Some(voice) = self.all.iter_mut().find(|voice| voice.name == name) else { return };
        signal.into_iter().for_each(|signal| voice.reply.hear(signal));
        voice.doing = one_line(doing, 200);
    }

    pub fn view(&self) -> Value {
        let view = |voice: &Voice| {
            json!({
                "name": voice.name,
                "kind": if voice.is_model { "model" } else { "program" },
                "destination": voice.destination,
                "doing": voice.doing,
                "text": voice.reply.comment(),
            })
        };
        json!({"waiting": self.is_waiting.then_some(Progress::WAITING), "all": self.all.iter().map(view).collect::<Vec<_>>()})
    }
}
