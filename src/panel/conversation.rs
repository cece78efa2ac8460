//! The messages between one persona's model and us, and what they have cost.

use std::sync::Arc;
use std::time::Duration;

use super::events::CallEvent;
use super::reply::without_assent;
use super::runtime::Runtime;
use super::setup::Panel;
use crate::error::{Error, Result};
use crate::providers::{self, Block, Completion, ModelId, Request, Signal, Stop, Usage, cut, tokens_for};

/// Vendors take no more.
const MOST_MARKS: usize = 4;

pub struct Conversation<'a> {
    pub runtime: &'a Runtime,
    listener: providers::Listener,
    model: &'a ModelId,
    request: Request,
    /// The model that gave the last answer, which may be a fallback.
    pub answered_by: ModelId,
    pub usage: Usage,
    /// The input that the vendor has said is in its cache.
    cached_tokens: u64,
}

impl Panel<'_> {
    pub(super) fn conversation<'a>(
        &'a self,
        name: &str,
        model: &'a ModelId,
        request: &Request,
    ) -> Result<Conversation<'a>> {
        let runtime = self.runtime()?;
        let tell = self.listener.clone();
        let participant = name.to_owned();
        Ok(Conversation {
            runtime,
            listener: Arc::new(move |signal| {
                tell(CallEvent::Signal { participant: participant.clone(), signal })
            }),
            model,
            request: Request { effort: runtime.effort, ..request.clone() },
            answered_by: model.clone(),
            usage: Usage::default(),
            cached_tokens: 0,
        })
    }
}

impl Conversation<'_> {
    /// The model's next answer. If `read` refuses it, the model is asked once more.
    pub async fn next<T>(&mut self, read: impl Fn(&str) -> Result<T>) -> Result<T> {
        let mut asked_again = false;
        loop {
            let completion = self.call().await?;
            let reading = match &completion.stop {
                Stop::Done => read(&completion.text),
                Stop::Shortened => without_assent(&completion.text).and_then(|text| read(&text)),
                Stop::CutOff => Err(Error::new("it was cut off at the output limit")),
                Stop::Refused(reason) => {
                    return Err(Error::new(format!("{} refused to answer: {reason}", completion.model))
                        .hint("Try another model with --model."));
                }
            };
            let cause = match reading {
                Ok(value) => return Ok(value),
                Err(error) => error.message,
            };
            if std::mem::replace(&mut asked_again, true) {
                return Err(Error::new(format!("{} twice gave no usable reply: {cause}", completion.model))
                    .hint("Run the command again, or try another model with --model."));
            }
            self.show("asking once more".to_owned());
            let again = format!(
                "That reply could not be used: {cause}. Reply again, briefly, with only the JSON object."
            );
            self.add_answer(&cut(&completion.text, 300), again);
        }
    }

    async fn call(&mut self) -> Result<Completion> {
        let Runtime { models, budget, .. } = self.runtime;
        let expected = self.expected(0, 0);
        budget.reserve(expected)?;
        let result = models.complete(self.model, &self.request, self.listener.clone()).await;
        let answered = result.as_ref().ok().map(|completion| completion.usage);
        budget.settle(expected, models.take_lost().into_iter().chain(answered));
        let completion = result?;
        self.usage += completion.usage;
        self.cached_tokens = completion.usage.cached_tokens + completion.usage.cache_write_tokens;
        self.answered_by = completion.model.clone();
        Ok(completion)
    }

    /// What the next call would use, with this many more tokens of input and of output.
    pub fn expected(&self, more_input: u64, more_output: u64) -> Usage {
        let input_tokens = tokens_for(self.model, self.request.tokens() + more_input);
        let cached_tokens = self.cached_tokens.min(tokens_for(self.model, self.request.tokens()));
        let usage = Usage { input_tokens, cached_tokens, output_tokens: more_output, ..Usage::default() };
        self.runtime.with_reply(self.model, usage)
    }

    /// The tokens that the window still has room for.
    pub fn room(&self) -> u64 {
        self.runtime.models.input_limit(self.model).saturating_sub(self.request.tokens())
    }

    /// Adds what the model said, and our answer to it.
    pub fn add_answer(&mut self, said: &str, answer: String) {
        self.request.blocks.extend((!said.trim().is_empty()).then(|| Block::assistant(said)));
        self.add(answer);
    }

    pub fn add(&mut self, text: impl Into<Arc<str>>) {
        self.request.blocks.push(Block::user(text));
    }

    /// Has the vendor keep all of it for the next call. The mark before stays, since OpenAI finds a
    /// cached prefix only at a mark.
    pub fn mark_for_cache(&mut self) {
        let marks = &mut self.request.cache_marks;
        marks.push(self.request.blocks.len());
        marks.drain(..marks.len().saturating_sub(MOST_MARKS));
    }

    /// Replaces the text that has arrived so far by what happens next.
    pub fn show(&self, reason: String) {
        (self.listener)(Signal::Retrying { wait: Duration::ZERO, reason });
    }
}
