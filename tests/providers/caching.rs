//! When calls start: the gate before a shared prefix, and the cap on calls in flight.

use std::sync::Arc;
use std::time::Duration;

use git_discuss::providers::{Block, Models, Request, Settings};
use tokio::task::JoinHandle;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use crate::dialects::{self, Dialect, TEXT, chat};
use crate::mock::{Answer, Step, Vendor, ask, request, send};

/// Before this, only the first call can open the gate of a [`long`] prefix: its deadline is 10 s.
const BEFORE_THE_DEADLINE: Duration = Duration::from_secs(9);

fn sharing(prefix: String) -> Request {
    let mut request = request();
    request.blocks[0] = Block::user(prefix);
    request
}

fn long() -> Request {
    sharing("1".repeat(150_000))
}

/// Starts calls that differ only after the shared prefix.
fn panel(models: &Arc<Models>, model: &'static str, shared: &Request, size: usize) -> Vec<JoinHandle<()>> {
    let call = |persona| {
        let (models, mut request) = (models.clone(), shared.clone());
        request.blocks.push(Block::user(format!("Persona {persona}.")));
        tokio::spawn(async move { assert_eq!(ask(&models, model, &request).await.0.unwrap().text, TEXT) })
    };
    (0..size).map(call).collect()
}

async fn finish(calls: Vec<JoinHandle<()>>) {
    let all = futures_util::future::try_join_all(calls);
    timeout(BEFORE_THE_DEADLINE, all).await.expect("calls were held back").unwrap();
}

async fn arrive(vendor: &Vendor, requests: usize) {
    timeout(BEFORE_THE_DEADLINE, vendor.has_seen(requests)).await.expect("calls were held back");
}

/// An answer with no text until the token is cancelled.
fn held(dialect: &Dialect, until: &CancellationToken) -> Answer {
    Answer::steps([Step::Wait(until.clone()), send(dialect.ending(&dialect.done))])
}

#[tokio::test]
async fn one_call_goes_first_and_the_rest_start_at_its_first_token() {
    for dialect in
        [dialects::anthropic(), dialects::gemini(), chat("openai:gpt-6.2-sol"), chat("openrouter:v/m")]
    {
        let (first_token, rest) = (CancellationToken::new(), CancellationToken::new());
        let first = Answer::steps([
            send(": keep-alive\n\n"),
            Step::Wait(first_token.clone()),
            send(&dialect.start),
            Step::Wait(rest.clone()),
            send(dialect.middle.clone() + &dialect.done),
        ]);
        let vendor = Vendor::start([first, dialect.success()]).await;
        let models = Arc::new(vendor.models());
        let calls = panel(&models, dialect.model, &long(), 5);
        arrive(&vendor, 1).await;
        // A call about something else goes through, and gives the other four time to show up.
        finish(panel(&models, dialect.model, &sharing("2".repeat(150_000)), 1)).await;
        assert_eq!(vendor.seen().len(), 2, "{}", dialect.model);
        first_token.cancel();
        arrive(&vendor, 6).await;
        rest.cancel();
        finish(calls).await;
    }
}

#[tokio::test]
async fn a_first_call_that_fails_or_is_cancelled_lets_the_rest_start() {
    let dialect = dialects::anthropic();
    let backs_off = Answer::error(429, "Later").header("retry-after", "100");
    for (first, is_cancelled) in [(backs_off, false), (held(&dialect, &CancellationToken::new()), true)] {
        let vendor = Vendor::start([first, dialect.success()]).await;
        let models = Arc::new(vendor.models());
        let leader = panel(&models, dialect.model, &long(), 1).remove(0);
        arrive(&vendor, 1).await;
        let rest = panel(&models, dialect.model, &long(), 4);
        if is_cancelled {
            leader.abort();
        }
        finish(rest).await;
        assert_eq!(vendor.seen().len(), 5);
    }
}

#[tokio::test]
async fn a_first_token_that_never_comes_does_not_hold_the_rest() {
    let (dialect, release) = (chat("openai:m"), CancellationToken::new());
    let vendor = Vendor::start([held(&dialect, &release)]).await;
    let calls = panel(&Arc::new(vendor.models()), dialect.model, &long(), 5);
    arrive(&vendor, 5).await;
    release.cancel();
    finish(calls).await;
}

#[tokio::test]
async fn a_warm_prefix_and_another_model_have_no_gate_to_wait_at() {
    let (dialect, release) = (dialects::anthropic(), CancellationToken::new());
    let vendor = Vendor::start([dialect.success(), held(&dialect, &release)]).await;
    let models = Arc::new(vendor.models());
    finish(panel(&models, dialect.model, &long(), 1)).await;
    let mut calls = panel(&models, dialect.model, &long(), 3);
    calls.extend(
        ["anthropic:a", "anthropic:b"].into_iter().flat_map(|model| panel(&models, model, &long(), 1)),
    );
    arrive(&vendor, 6).await;
    release.cancel();
    finish(calls).await;
}

#[tokio::test]
async fn a_prefix_too_short_to_cache_has_no_gate() {
    let (dialect, never) = (dialects::anthropic(), CancellationToken::new());
    let vendor = Vendor::start([held(&dialect, &never), dialect.success()]).await;
    let models = Arc::new(vendor.models());
    let _first = panel(&models, dialect.model, &request(), 1);
    arrive(&vendor, 1).await;
    let second = panel(&models, dialect.model, &request(), 1);
    finish(panel(&models, "anthropic:other", &long(), 1)).await;
    assert_eq!(vendor.seen().len(), 3);
    finish(second).await;
}

#[tokio::test]
async fn calls_in_flight_are_capped() {
    let (dialect, release) = (chat("openai:m"), CancellationToken::new());
    let vendor = Vendor::start([held(&dialect, &release)]).await;
    let models = Arc::new(vendor.models_with(Settings { max_in_flight: 2, ..Settings::default() }));
    let calls = panel(&models, dialect.model, &request(), 6);
    arrive(&vendor, 2).await;
    // A round trip to another mock gives a third call time to show up.
    Vendor::start([dialect.success()]).await.ask(dialect.model).await.unwrap();
    assert_eq!(vendor.seen().len(), 2);
    release.cancel();
    finish(calls).await;
}
