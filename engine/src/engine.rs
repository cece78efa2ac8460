//! Hands each call to the thread of its model, and downloads that model first if it is missing.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError, mpsc};
use std::thread;
use std::time::Instant;

use crate::batch::{self, Call};
use crate::error::{Context, Error, Result};
use crate::hub::Hub;
use crate::network::config::LONGEST_CONTEXT;
use crate::request::{Completion, Listener, Request};
use crate::source::{Remote, Source};
use crate::{load, reply};

/// Small enough for tests. Its judgement is worthless.
pub const TEST_MODEL: &str = "HuggingFaceTB/SmolLM2-135M-Instruct";
const TEST_MODEL_CONTEXT: usize = 8192;

/// Keeps each model that it has loaded, and what that model has read, until it is dropped.
#[derive(Default)]
pub struct Engine {
    hub: Hub,
    threads: Mutex<HashMap<PathBuf, mpsc::Sender<Call>>>,
    /// Held during a download. The calls that waited for one that failed share its error.
    failed_download: tokio::sync::Mutex<Option<(Instant, Remote, Error)>>,
}

impl Engine {
    pub fn with_hub(hub: Hub) -> Self {
        Self { hub, threads: Mutex::default(), failed_download: tokio::sync::Mutex::default() }
    }

    /// Downloads a model that is missing. Concurrent calls to one model advance together on its
    /// thread. Dropping the future cancels that call.
    ///
    /// `model` is a path, `OWNER/NAME` or `OWNER/NAME/FILE.gguf` on the hub, or empty for the default.
    pub async fn complete(&self, model: &str, request: &Request, listener: Listener) -> Result<Completion> {
        let path = match Source::of(model)? {
            Source::Path(path) => path,
            Source::Hub(remote) => match self.hub.cached(&remote) {
                Some(path) => path,
                None => self.download(remote, &listener).await?,
            },
        };
        let (answer, answered) = tokio::sync::oneshot::channel();
        self.submit(path, Call { request: request.clone(), listener, answer })?;
        answered.await.map_err(|_| crashed())?
    }

    async fn download(&self, remote: Remote, listener: &Listener) -> Result<PathBuf> {
        let asked = Instant::now();
        let mut failed = self.failed_download.lock().await;
        if let Some(path) = self.hub.cached(&remote) {
            return Ok(path);
        }
        if let Some((_, _, error)) = failed.as_ref().filter(|(at, other, _)| *at > asked && *other == remote)
        {
            return Err(error.clone());
        }
        let downloaded = self.hub.download(&remote, listener).await;
        downloaded.inspect_err(|error| *failed = Some((Instant::now(), remote, error.clone())))
    }

    fn submit(&self, path: PathBuf, call: Call) -> Result<()> {
        let mut threads = self.threads.lock().unwrap_or_else(PoisonError::into_inner);
        let calls = match threads.entry(path) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let (path, (sender, receiver)) = (entry.key().clone(), mpsc::channel());
                let builder = thread::Builder::new().name("engine".to_owned());
                builder.spawn(move || batch::serve(&path, &receiver)).context("starting the engine")?;
                entry.insert(sender)
            }
        };
        calls.send(call).map_err(|_| crashed())
    }
}

fn crashed() -> Error {
    Error::new("the embedded engine stopped unexpectedly").hint("The model may be damaged: try another.")
}

/// The longest prompt, in tokens. For a model that is not downloaded, the longest it might take.
pub fn input_limit(model: &str) -> u64 {
    let read = || Some(load::read_config(&Hub::default().find(model)?).ok()?.context);
    let context = match model {
        "" => LONGEST_CONTEXT,
        TEST_MODEL => TEST_MODEL_CONTEXT,
        _ => read().unwrap_or(LONGEST_CONTEXT),
    };
    reply::prompt_limit(context) as u64
}
