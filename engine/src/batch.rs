//! A model's thread: it advances all calls in one pass, and evaluates what they share once.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::mpsc::Receiver;

use tokio::sync::oneshot;

use crate::error::{Error, Result};
use crate::load::Model;
use crate::network::{Sequence, Span};
use crate::reply::{Reply, prompt_limit};
use crate::request::{Completion, Listener, Request, Signal, Stop, Usage};

/// Prompt tokens in one pass. More would not be faster, and would hold up the replies under way.
const CHUNK: usize = 192;
/// Finished sequences kept for later turns.
const KEPT: usize = 8;

pub struct Call {
    pub request: Request,
    pub listener: Listener,
    /// Closed when the caller has lost interest.
    pub answer: oneshot::Sender<Result<Completion>>,
}

impl Call {
    fn answer(self, result: Result<Completion>) {
        // The caller may be gone.
        let _ = self.answer.send(result);
    }
}

/// Answers calls until the engine is dropped. A model that fails to load is tried again later.
pub fn serve(path: &Path, calls: &Receiver<Call>) {
    while let Ok(first) = calls.recv() {
        (first.listener)(Signal::Working("loading the model".to_owned()));
        match Model::load(path) {
            Ok(model) => {
                return Batch { model, running: Vec::new(), kept: VecDeque::new() }.run(first, calls);
            }
            Err(error) => {
                let waiting: Vec<_> = calls.try_iter().chain([first]).collect();
                waiting.into_iter().for_each(|call| call.answer(Err(error.clone())));
            }
        }
    }
}

/// A call that is under way.
struct Running {
    caller: Call,
    /// The prompt, then the reply so far.
    tokens: Vec<u32>,
    prompt_length: usize,
    /// The start of `tokens` that is evaluated.
    sequence: Sequence,
    /// How much of that was taken from other calls.
    cached: usize,
    reply: Reply,
}

impl Running {
    fn evaluated(&self) -> usize {
        self.sequence.tokens().len()
    }

    /// How much of the prompt `other` could supply. The last token is evaluated for its logits.
    fn shared_with(&self, other: &[u32]) -> usize {
        common_length(&self.tokens[..self.prompt_length - 1], other)
    }

    fn write(&mut self, logits: &mut [f32]) -> Result<()> {
        self.reply.advance(logits)?;
        self.tokens.extend(&self.reply.tokens()[self.tokens.len() - self.prompt_length..]);
        match self.reply.fresh_text() {
            "" => {}
            text => (self.caller.listener)(Signal::Text(text.to_owned())),
        }
        Ok(())
    }

    fn completion(&self) -> Completion {
        Completion {
            text: self.reply.text(),
            stop: if self.reply.is_complete() { Stop::Done } else { Stop::CutOff },
            is_shortened: self.reply.is_shortened(),
            usage: Usage {
                input_tokens: self.prompt_length as u64,
                cached_tokens: self.cached as u64,
                output_tokens: self.reply.tokens().len() as u64,
            },
        }
    }
}

struct Batch {
    model: Model,
    running: Vec<Running>,
    kept: VecDeque<Sequence>,
}

impl Batch {
    fn run(mut self, first: Call, calls: &Receiver<Call>) {
        self.admit(first);
        loop {
            calls.try_iter().for_each(|call| self.admit(call));
            self.running.retain(|call| !call.caller.answer.is_closed());
            if self.running.is_empty() {
                let Ok(call) = calls.recv() else { return };
                self.admit(call);
            } else if let Err(error) = self.step() {
                self.running.drain(..).for_each(|call| call.caller.answer(Err(error.clone())));
            }
        }
    }

    fn admit(&mut self, call: Call) {
        let (mut tokens, reply) = match self.prepare(&call.request) {
            Ok(prepared) => prepared,
            Err(error) => return call.answer(Err(error)),
        };
        (call.listener)(Signal::Working("reading the prompt".to_owned()));
        let prompt_length = tokens.len();
        tokens.extend(reply.tokens());
        self.running.push(Running {
            caller: call,
            tokens,
            prompt_length,
            sequence: Sequence::default(),
            cached: 0,
            reply,
        });
        self.take_shared(self.running.len() - 1);
        // Another discussion's cache would only fill the memory.
        let prompt = &self.running[self.running.len() - 1].tokens;
        self.kept.retain(|kept| 4 * common_length(kept.tokens(), prompt) >= kept.tokens().len());
    }

    fn prepare(&self, request: &Request) -> Result<(Vec<u32>, Reply)> {
        let prompt = self.model.chat.prompt(request)?;
        let (context, length) = (self.model.network.context(), prompt.len());
        let limit = prompt_limit(context);
        if length > limit {
            return Err(Error::new(format!("the prompt has {length} tokens, and the model takes {limit}"))
                .hint("Shorten the proposal or its context, or choose a model with a longer context."));
        }
        Ok((prompt, Reply::new(&self.model, request, context - length)?))
    }

    /// Moves a call forward to the longest start of its prompt that is evaluated anywhere.
    fn take_shared(&mut self, index: usize) {
        let call = &self.running[index];
        let sources = self.running.iter().map(|other| &other.sequence).chain(&self.kept);
        let best =
            sources.map(|source| (call.shared_with(source.tokens()), source)).max_by_key(|best| best.0);
        if let Some((length, source)) = best.filter(|(length, _)| *length > call.evaluated()) {
            let sequence = source.prefix(length);
            let call = &mut self.running[index];
            call.cached += length - call.evaluated();
            call.sequence = sequence;
        }
    }

    /// How many tokens each call evaluates in the next pass.
    fn shares(&mut self) -> Vec<usize> {
        let (count, mut room) = (self.running.len(), CHUNK);
        let share = |index: usize| {
            let call = &self.running[index];
            if call.evaluated() >= call.prompt_length {
                return call.tokens.len() - call.evaluated();
            }
            self.take_shared(index);
            let call = &self.running[index];
            // An earlier call is on its way through the same tokens.
            if self.running[..index]
                .iter()
                .any(|earlier| call.shared_with(&earlier.tokens) > call.evaluated())
            {
                return 0;
            }
            let share = room.min(call.tokens.len() - call.evaluated());
            room -= share;
            share
        };
        (0..count).map(share).collect()
    }

    fn step(&mut self) -> Result<()> {
        let shares = self.shares();
        let (mut spans, mut writers, mut answers) = (Vec::new(), Vec::new(), Vec::new());
        for (index, (call, share)) in self.running.iter_mut().zip(shares).enumerate() {
            let end = call.evaluated() + share;
            let (tokens, wants_logits) = (&call.tokens[call.evaluated()..end], end == call.tokens.len());
            if share > 0 {
                spans.push(Span { sequence: &mut call.sequence, tokens, wants_logits });
                writers.extend(wants_logits.then_some(index));
            }
            answers.push(&call.caller.answer);
        }
        let network = &self.model.network;
        let mut logits = network.advance(&mut spans, || answers.iter().all(|answer| answer.is_closed()))?;

        // From the last, so that removing a call leaves the others' indices.
        for (index, logits) in writers.into_iter().zip(logits.chunks_mut(network.vocabulary())).rev() {
            let call = &mut self.running[index];
            let written = call.write(logits);
            if written.is_err() || call.reply.is_complete() || call.reply.is_cut_off() {
                let call = self.running.remove(index);
                let result = written.map(|()| call.completion());
                self.kept.push_front(call.sequence.prefix(call.prompt_length));
                self.kept.truncate(KEPT);
                call.caller.answer(result);
            }
        }
        Ok(())
    }
}

fn common_length(a: &[u32], b: &[u32]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}
