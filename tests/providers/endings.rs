//! A stream is whole at its stop reason, and keep-alives do not hold a call for ever.

use std::time::Duration;

use futures_util::future::join_all;
use git_discuss::providers::{Settings, Stop};
use serde_json::json;
use tokio_util::sync::CancellationToken;

use crate::dialects::{self, Dialect, TEXT, data};
use crate::mock::{Answer, Step, Vendor, ask, assert_says, request, send};

/// The stop reason alone: no counts and no end marker.
fn bare_stop(dialect: &Dialect) -> String {
    match dialect.model.split(':').next().unwrap() {
        "anthropic" => data(json!({"type": "message_delta", "delta": {"stop_reason": "end_turn"}})),
        "gemini" => data(json!({"candidates": [{"finishReason": "STOP"}]})),
        "ollama" => "{\"done\": true}\n".into(),
        _ => data(json!({"choices": [{"delta": {}, "finish_reason": "stop"}]})),
    }
}

/// For longer than any test runs.
fn keep_alives(dialect: &Dialect) -> Vec<Step> {
    let filler = match dialect.model.split(':').next().unwrap() {
        "anthropic" => data(json!({"type": "ping"})),
        "gemini" => ": keep-alive\n\n".into(),
        "ollama" => "\n".into(),
        _ => data(json!({"choices": [{"delta": {"content": ""}}]})),
    };
    (0..20_000).flat_map(|_| [Step::Pause(Duration::from_millis(20)), send(&filler)]).collect()
}

#[tokio::test]
async fn a_reply_is_kept_whatever_follows_its_stop_reason() {
    let check = async |dialect: &Dialect, after: Vec<Step>| {
        let whole = send(dialect.ending(&bare_stop(dialect)));
        let vendor = Vendor::start([Answer::steps([whole].into_iter().chain(after))]).await;
        let completion = vendor.ask(dialect.model).await.unwrap();
        assert_eq!((completion.text.as_str(), completion.stop), (TEXT, Stop::Done), "{}", dialect.model);
        assert_eq!(vendor.seen().len(), 1, "{}", dialect.model);
        let usage = completion.usage;
        assert!(usage.input_tokens > 0 && usage.output_tokens > 10, "{}: {usage:?}", dialect.model);
    };
    let dialects = dialects::all();
    let calls = dialects.iter().flat_map(|dialect| {
        let endings = [
            keep_alives(dialect),
            vec![Step::Wait(CancellationToken::new())],
            vec![Step::HangUp],
            vec![send(&dialect.busy)],
            vec![send(&dialect.fatal)],
            vec![send("data: {\"usa")],
        ];
        endings.map(|after| check(dialect, after))
    });
    join_all(calls).await;
}

#[tokio::test]
async fn keep_alives_without_a_stop_reason_end_in_a_failure() {
    let check = async |dialect: Dialect| {
        let steps = [send(&dialect.start)].into_iter().chain(keep_alives(&dialect));
        let settings = Settings { silence: Duration::from_millis(400), ..Settings::default() };
        let models = Vendor::start([Answer::steps(steps)]).await.models_with(settings);
        let error = ask(&models, dialect.model, &request()).await.0.unwrap_err();
        assert_says(error, &["timed out", "discuss.silence"]);
        let [lost] = models.take_lost()[..] else { panic!("one call has failed") };
        assert!(lost.input_tokens > 0 && lost.output_tokens > 2, "{}: {lost:?}", dialect.model);
    };
    join_all(dialects::all().map(check)).await;
}

#[tokio::test]
async fn reasoning_is_no_keep_alive() {
    let dialect = dialects::chat("openai:m");
    let silence = Duration::from_millis(500);
    let thought = data(json!({"choices": [{"delta": {"reasoning": "Hmm."}}]}));
    let thinking = (0..60).flat_map(|_| [Step::Pause(silence / 10), send(&thought)]);
    let vendor = Vendor::start([Answer::steps(thinking.chain([send(dialect.ending(&dialect.done))]))]).await;
    let models = vendor.models_with(Settings { silence, ..Settings::default() });
    assert_eq!(ask(&models, dialect.model, &request()).await.0.unwrap().text, TEXT);
}
