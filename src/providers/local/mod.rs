//! The provider `local`: puts calls to the embedded engine, a crate of its own, in that crate's terms.

use std::sync::Arc;

pub use git_discuss_engine::TEST_MODEL;
use git_discuss_engine::{self as engine, Hub};
use indicatif::DecimalBytes;

use super::model::ModelId;
use super::request::{Block, Completion, Listener, Request, Role, Signal, Stop, Usage};
use crate::error::{Error, Result};

/// Keeps each model that it has loaded until it is dropped.
#[derive(Default)]
pub struct Engine(engine::Engine);

impl Engine {
    /// Downloads a model that is missing. Dropping the future cancels the call.
    pub async fn complete(
        &self,
        model: &ModelId,
        request: &Request,
        listener: Listener,
    ) -> Result<Completion> {
        let request = engine::Request {
            system: request.system.clone(),
            blocks: request.blocks.iter().map(engine_block).collect(),
            schema: request.schema.clone(),
            quotes: quotes(&request.blocks),
        };
        let listener = Arc::new(move |signal| listener(our_signal(signal)));
        let reply = self.0.complete(&model.name, &request, listener).await.map_err(our_error)?;
        let stop = match reply.stop {
            engine::Stop::Done if reply.is_shortened => Stop::Shortened,
            engine::Stop::Done => Stop::Done,
            engine::Stop::CutOff => Stop::CutOff,
        };
        let engine::Usage { input_tokens, cached_tokens, output_tokens } = reply.usage;
        let usage = Usage { input_tokens, cached_tokens, output_tokens, cost: Some(0.0), ..Usage::default() };
        Ok(Completion { text: reply.text, stop, usage, model: model.clone() })
    }
}

/// The longest prompt, in tokens.
pub fn input_limit(model: &ModelId) -> u64 {
    engine::input_limit(&model.name)
}

/// Whether the model can run without asking the hub.
pub fn is_downloaded(model: &ModelId) -> bool {
    Hub::default().find(&model.name).is_some()
}

/// The repository and size of what the hub would have to send: `None` if nothing.
pub async fn pending_download(model: &ModelId) -> Result<Option<String>> {
    let download = Hub::default().pending_download(&model.name).await.map_err(our_error)?;
    Ok(download.map(|download| format!("{} ({})", download.repository, DecimalBytes(download.bytes))))
}

/// A small model makes its quotes up unless it is held to what it was shown.
fn quotes(blocks: &[Block]) -> Vec<engine::Quotes> {
    let Some(proposal) = blocks.iter().find_map(|block| block.quotable.clone()) else { return Vec::new() };
    let shown: Vec<&str> = blocks.iter().map(|block| &*block.text).collect();
    let held =
        |keys: &str, source| engine::Quotes { keys: keys.split('.').map(String::from).collect(), source };
    vec![held("concerns.quote", proposal), held("concerns.evidence.quote", shown.join("\n\n").into())]
}

fn engine_block(block: &Block) -> engine::Block {
    let role = match block.role {
        Role::User => engine::Role::User,
        Role::Assistant => engine::Role::Assistant,
    };
    engine::Block { role, text: block.text.clone() }
}

fn our_signal(signal: engine::Signal) -> Signal {
    match signal {
        engine::Signal::Text(text) => Signal::Text(text),
        engine::Signal::Downloading { file, done, total } => Signal::Downloading { file, done, total },
        engine::Signal::Working(step) => Signal::Working(step),
    }
}

fn our_error(error: engine::Error) -> Error {
    match error.hint {
        Some(hint) => Error::new(error.message).hint(hint),
        None => Error::new(error.message),
    }
}
