//! Asking one participant until it answers usably.

use std::sync::Arc;

use super::events::CallEvent;
use super::panelist::Panelist;
use super::program;
use super::setup::Panel;
use crate::catalog::Source;
use crate::document::{Author, Entry, Kind, Spend, timestamp};
use crate::error::{Error, ErrorKind, Result};
use crate::providers::{self, Block, ModelId, Request, Signal, Stop, Usage};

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

impl Panel<'_> {
    /// Refuses what would make these calls fail, as far as that is known before any is paid for.
    pub fn check_callable(&self, panelists: &[&Panelist]) -> Result<()> {
        for panelist in panelists {
            let checked = panelist.model().map_or(Ok(()), |model| self.runtime()?.models.preflight(model));
            checked.map_err(|error| error.about(format!("@{}", panelist.name())))?;
        }
        let mut choices = panelists.iter().filter_map(|panelist| panelist.choice.as_ref());
        choices.try_for_each(|choice| self.agree_on_download(choice))
    }

    /// One participant's answer. A model whose answer `read` refuses is asked once more.
    /// `read` is also told how many more tokens the prompt has room for.
    pub(super) async fn ask<T>(
        &self,
        panelist: &Panelist,
        input: &Input,
        mut read: impl FnMut(&str, u64) -> Result<Reading<T>>,
    ) -> Result<Answer<T>> {
        let answer = match (input, &panelist.participant.source, panelist.model()) {
            (Input::Prompt(request), _, Some(model)) => {
                self.ask_model(panelist.name(), model, request.clone(), read).await
            }
            (Input::Markdown { markdown, callout }, Source::Program(path), _) => {
                let limit = self.runtime()?.program_limit;
                let printed =
                    program::run(path, self.store.repo.root(), markdown, callout.as_deref(), limit).await;
                let unusable = |cause: String| {
                    Error::new(format!("{} printed no usable reply: {cause}", path.display()))
                        .hint(r#"It must print one JSON object, such as {"comment": "…", "vote": "READY"}."#)
                };
                printed.and_then(|printed| {
                    match read(&printed, 0).map_err(|error| unusable(error.message))? {
                        Reading::Done(value) => Ok(Answer { value, model: None }),
                        Reading::Supply(..) => Err(unusable("only a persona can ask for lookups".to_owned())),
                    }
                })
            }
            _ => Err(Error::new("a program takes markdown, and a persona a prompt")),
        };
        answer.map_err(|error| match error.kind {
            ErrorKind::Refused | ErrorKind::Interrupted => error,
            _ => error.of_kind(ErrorKind::Call),
        })
    }

    async fn ask_model<T>(
        &self,
        name: &str,
        model: &ModelId,
        mut request: Request,
        mut read: impl FnMut(&str, u64) -> Result<Reading<T>>,
    ) -> Result<Answer<T>> {
        let runtime = self.runtime()?;
        let tell = self.listener.clone();
        let participant = name.to_owned();
        let listener: providers::Listener =
            Arc::new(move |signal| tell(CallEvent::Signal { participant: participant.clone(), signal }));
        let mut usage = Usage::default();
        let mut asked_again = false;
        loop {
            let expected = runtime.estimate(model, &request);
            runtime.budget.reserve(expected)?;
            let result = runtime.models.complete(model, &request, listener.clone()).await;
            let answered = result.as_ref().ok().map(|completion| completion.usage);
            runtime.budget.settle(expected, runtime.models.take_lost().into_iter().chain(answered));
            let completion = result?;
            usage += completion.usage;
            let room = runtime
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
