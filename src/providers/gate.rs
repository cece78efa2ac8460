//! Lets one call write a shared prefix to the vendor's cache before the others ask for it.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::hash::BuildHasher;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use foldhash::quality::FixedState;
use tokio::time::{Instant, timeout_at};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::model::{ModelId, Provider};
use super::request::Request;

/// How long a vendor usually needs for the first token of a short prompt, with some to spare.
const BILLED_WAIT: Duration = Duration::from_secs(3);
/// Where a miss costs no money, little time is worth spending on a hit.
const UNBILLED_WAIT: Duration = Duration::from_secs(1);
const LONGEST_WAIT: Duration = Duration::from_secs(10);
const PROMPT_TOKENS_A_SECOND: f64 = 20_000.0;

#[derive(Default)]
pub(super) struct Gates {
    by_prefix: Mutex<HashMap<u64, Gate>>,
}

#[derive(Clone)]
struct Gate {
    opened: CancellationToken,
    deadline: Instant,
}

/// Held by the call that goes first. Dropping it, at the first token or otherwise, starts the rest.
pub(super) type Lead = DropGuard;

impl Gates {
    /// Returns when this call may start.
    pub async fn pass(&self, model: &ModelId, request: &Request, is_billed: bool) -> Option<Lead> {
        let shared = request.blocks.get(..*request.cache_marks.last()?)?;
        let tokens = request.tokens_up_to(shared.len());
        if tokens < shortest_cached_prefix(model.provider)? {
            return None;
        }
        let prefix = FixedState::default().hash_one((model, &request.system, &request.schema, shared));
        let gate = match self.by_prefix.lock().unwrap_or_else(PoisonError::into_inner).entry(prefix) {
            Entry::Occupied(gate) => gate.get().clone(),
            Entry::Vacant(place) => {
                let deadline = Instant::now() + patience(tokens, is_billed);
                let gate = place.insert(Gate { opened: CancellationToken::new(), deadline });
                return Some(gate.opened.clone().drop_guard());
            }
        };
        // Past the deadline the call goes ahead uncached.
        let _ = timeout_at(gate.deadline, gate.opened.cancelled()).await;
        None
    }
}

/// In tokens. `None` where waiting gains nothing: Ollama queues calls and reuses the prefix itself.
fn shortest_cached_prefix(provider: Provider) -> Option<u64> {
    match provider {
        Provider::Anthropic => Some(512),
        Provider::OpenAi | Provider::Azure | Provider::OpenRouter => Some(1024),
        Provider::Gemini => Some(4096),
        _ => None,
    }
}

fn patience(tokens: u64, is_billed: bool) -> Duration {
    if !is_billed {
        return UNBILLED_WAIT;
    }
    (BILLED_WAIT + Duration::from_secs_f64(tokens as f64 / PROMPT_TOKENS_A_SECOND)).min(LONGEST_WAIT)
}
