//! A participant with its model, checked before anything is paid for, and asked until it answers usably.

use std::sync::Arc;

use super::Workspace;
use super::progress::{Callee, Progress};
use crate::document::{Author, Entry, Kind, Spend, timestamp};
use crate::error::{Error, Result};
use crate::participants::choice::{Choice, choose};
use crate::participants::{Participant, Source, program};
use crate::providers::{self, Block, ModelId, Request, Signal, Stop, Usage};

#[derive(Debug, Clone)]
pub struct Seat {
    pub participant: Arc<Participant>,
    /// None for a program.
    pub choice: Option<Choice>,
}

/// What a participant is sent.
#[derive(Debug, Clone)]
pub enum Input {
    Markdown { markdown: Arc<str>, callout: Option<String> },
    Prompt(Request),
}

/// What a reader makes of one answer.
pub enum Reading<T> {
    Done(T),
    /// The model needs this before it can answer, and may be held to another schema from then on.
    Supply(String, Option<serde_json::Value>),
}

pub struct Answer<T> {
    pub value: T,
    /// The model that answered, and what it used. None for a program.
    model: Option<(ModelId, Usage)>,
}

impl<T> Answer<T> {
    /// An empty comment that records who answered and at what cost.
    pub fn entry(&self, name: &str, phase: &str, revision: &str) -> Entry {
        let kind = if self.model.is_some() { Kind::Model } else { Kind::Program };
        Entry {
            model: self.model.as_ref().map(|(model, _)| model.to_string()),
            usage: self.model.as_ref().map(|(_, usage)| Spend::from(*usage)),
            at: timestamp(jiff::Timestamp::now()),
            ..Entry::new(Author::participant(name, kind), phase, revision)
        }
    }
}

impl Seat {
    pub fn name(&self) -> &str {
        &self.participant.name
    }

    pub fn model(&self) -> Option<&ModelId> {
        self.choice.as_ref().map(|choice| &choice.model)
    }

    pub fn destination(&self) -> String {
        match (&self.participant.source, self.model()) {
            (Source::Program(path), _) => path.display().to_string(),
            (_, Some(model)) => providers::endpoint(model)
                .map_or(model.to_string(), |endpoint| format!("{model} at {endpoint}")),
            (_, None) => String::new(),
        }
    }
}

impl Workspace {
    /// `roster` decides which of several `--model`s a member gets.
    pub fn seat(&self, name: &str, roster: &[String]) -> Result<Seat> {
        let participant = self.catalog.participant(name)?;
        let personas = roster
            .iter()
            .filter(|member| self.catalog.participant(member).is_ok_and(|member| member.persona().is_some()));
        let place = personas.into_iter().position(|member| member == name).unwrap_or(0);
        let choice = participant
            .persona()
            .map(|persona| choose(name, persona, place, &self.models, self.repo.config()?))
            .transpose()?;
        Ok(Seat { participant, choice })
    }

    /// What would make this seat's call fail, as far as that is known without the network.
    fn check_seat(&self, seat: &Seat) -> Result<()> {
        seat.model()
            .map_or(Ok(()), |model| self.session()?.models.preflight(model))
            .map_err(|error| error.about(format!("@{}", seat.name())))
    }

    /// The last checks before these seats are called.
    pub(super) fn clear<'s>(&self, seats: impl IntoIterator<Item = &'s Seat> + Clone) -> Result<()> {
        seats.clone().into_iter().try_for_each(|seat| self.check_seat(seat))?;
        seats
            .into_iter()
            .filter_map(|seat| seat.choice.as_ref())
            .try_for_each(|choice| self.agree_on_download(choice))
    }

    /// Says where the text goes, before it is sent.
    pub(super) fn announce<'s>(&self, seats: impl IntoIterator<Item = &'s Seat>) {
        let callees: Vec<Callee> = seats
            .into_iter()
            .map(|seat| Callee {
                participant: seat.name().to_owned(),
                destination: seat.destination(),
                is_model: seat.model().is_some(),
            })
            .collect();
        if !callees.is_empty() {
            (self.progress)(Progress::Calling(callees));
        }
    }

    pub(super) fn answered(&self, seat: &Seat, result: &str) {
        (self.progress)(Progress::Answered {
            participant: seat.name().to_owned(),
            result: result.to_owned(),
        });
    }

    /// One participant's answer. A model whose answer `read` refuses is asked once more.
    /// `read` is also told how many more tokens the prompt has room for.
    pub(super) async fn ask<T>(
        &self,
        seat: &Seat,
        input: &Input,
        mut read: impl FnMut(&str, u64) -> Result<Reading<T>>,
    ) -> Result<Answer<T>> {
        let session = self.session()?;
        let (model, mut request) = match (input, &seat.participant.source, seat.model()) {
            (Input::Prompt(request), _, Some(model)) => (model, request.clone()),
            (Input::Markdown { markdown, callout }, Source::Program(path), _) => {
                let printed =
                    program::run(path, self.repo.root(), markdown, callout.as_deref(), session.program_limit)
                        .await?;
                let unusable = |cause: String| {
                    Error::new(format!("{} printed no usable reply: {cause}", path.display()))
                        .hint(r#"It must print one JSON object, such as {"comment": "…", "vote": "READY"}."#)
                };
                return match read(&printed, 0).map_err(|error| unusable(error.message))? {
                    Reading::Done(value) => Ok(Answer { value, model: None }),
                    Reading::Supply(..) => Err(unusable("only a persona can ask for lookups".to_owned())),
                };
            }
            _ => return Err(Error::new("a program takes markdown, and a persona a prompt")),
        };
        let (progress, participant) = (self.progress.clone(), seat.name().to_owned());
        let listener: providers::Listener =
            Arc::new(move |signal| progress(Progress::Signal { participant: participant.clone(), signal }));
        let (mut usage, mut asked_again) = (Usage::default(), false);
        loop {
            let expected = session.estimate(model, &request);
            session.reserve(expected)?;
            let result = session.models.complete(model, &request, listener.clone()).await;
            session.settle(expected, result.as_ref().ok().map(|completion| completion.usage));
            let completion = result?;
            usage += completion.usage;
            let room = session
                .models
                .input_limit(model)
                .saturating_sub(request.tokens() + providers::estimate_tokens(&completion.text));
            let reading = match &completion.stop {
                Stop::Done => read(&completion.text, room),
                Stop::CutOff => Err(Error::new("it was cut off at the output limit")),
                Stop::Refused(reason) => {
                    return Err(Error::new(format!("{} refused to answer: {reason}", completion.model))
                        .hint("Try another model with --model."));
                }
            };
            let (said, reason, follow_up) = match reading {
                Ok(Reading::Done(value)) => {
                    return Ok(Answer { value, model: Some((completion.model, usage)) });
                }
                Ok(Reading::Supply(text, schema)) => {
                    request.schema = schema.map_or(request.schema, Arc::new);
                    (completion.text, "looking up files".to_owned(), text)
                }
                Err(error) if asked_again => {
                    return Err(Error::new(format!(
                        "{} twice gave no usable reply: {}",
                        completion.model, error.message
                    ))
                    .hint("Run the command again, or try another model with --model."));
                }
                Err(error) => {
                    asked_again = true;
                    let again = format!(
                        "That reply could not be used: {}. Reply again, briefly, with only the JSON object.",
                        error.message
                    );
                    (crate::providers::cut(&completion.text, 300), "asking once more".to_owned(), again)
                }
            };
            listener(Signal::Retrying { wait: std::time::Duration::ZERO, reason });
            request.blocks.extend((!said.trim().is_empty()).then(|| Block::assistant(said)));
            request.blocks.push(Block::user(follow_up));
        }
    }
}
