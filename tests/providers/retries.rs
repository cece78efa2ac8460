//! Which failures are tried again, what the final ones say, and fallback models.

use std::time::Duration;

use git_discuss::providers::{Models, Settings, Signal};
use jiff::fmt::rfc2822::DateTimePrinter;
use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use crate::dialects::{self, TEXT, chat};
use crate::mock::{Answer, KEY, Vendor, ask, assert_says, request};

fn waits(signals: &[Signal]) -> Vec<Duration> {
    let wait = |signal: &Signal| if let Signal::Retrying { wait, .. } = signal { Some(*wait) } else { None };
    signals.iter().filter_map(wait).collect()
}

#[tokio::test]
async fn passing_trouble_is_retried() {
    for dialect in dialects::all() {
        for status in [402, 408, 409, 429, 500, 502, 503, 529] {
            let vendor =
                Vendor::start([Answer::error(status, "Later").retry_at_once(), dialect.success()]).await;
            assert_eq!(vendor.ask(dialect.model).await.unwrap().text, TEXT);
        }
    }
}

#[tokio::test]
async fn a_window_that_parallel_calls_filled_is_passing_trouble() {
    let full = Answer::error(500, "Context size has been exceeded.").retry_at_once();
    assert_eq!(Vendor::start([full, chat("").success()]).await.ask("openai:m").await.unwrap().text, TEXT);
}

#[tokio::test]
async fn retries_end() {
    let vendor = Vendor::start([Answer::status(502, "<h1>Bad gateway</h1>").retry_at_once()]).await;
    assert_says(vendor.ask("openai:m").await.unwrap_err(), &["openai:m", "Bad gateway", "502", "fallback"]);
    assert_eq!(vendor.seen().len(), 5);
}

#[tokio::test]
async fn the_vendor_sets_the_wait() {
    let busy = Answer::error(429, "Slow down");
    let in_body = json!({"error": {"message": "Slow down", "details": [{"retryDelay": "0.03s"}]}});
    let answers = [
        busy.clone().header("retry-after", "0.01"),
        busy.clone().header("retry-after", "9").header("retry-after-ms", "20"),
        Answer::status(429, in_body),
        Answer::error(400, "Odd").header("x-should-retry", "true").retry_at_once(),
        chat("").success(),
    ];
    let (completion, signals) = ask(&Vendor::start(answers).await.models(), "openai:m", &request()).await;
    assert_eq!(completion.unwrap().text, TEXT);
    assert_eq!(waits(&signals), [10, 20, 30, 0].map(Duration::from_millis));
}

#[tokio::test]
async fn without_a_usable_hint_the_waits_grow() {
    let busy = |hint| Answer::error(429, "Slow down").header("retry-after", hint);
    let vendor = Vendor::start([busy("-5"), busy("soon"), chat("").success()]).await;
    let waits = waits(&ask(&vendor.models(), "openai:m", &request()).await.1);
    let millis: Vec<_> = waits.iter().map(Duration::as_millis).collect();
    assert!(matches!(millis[..], [400..=800, 800..=1600]), "{millis:?}");
}

#[tokio::test]
async fn final_errors_are_sent_once_and_say_what_to_do() {
    let error = |status, error| Answer::status(status, json!({"error": error})).retry_at_once();
    let daily = json!([{"violations": [{"quotaId": "GenerateRequestsPerDayPerProject"}]}]);
    let spent = json!({"error_code": "enforced_spend_limit_reached"});
    let in_an_hour = Timestamp::now() + SignedDuration::from_hours(1);
    let in_an_hour = DateTimePrinter::new().timestamp_to_rfc9110_string(&in_an_hour).unwrap();
    let cases = [
        ("openai:m", error(429, json!({"message": "Said", "type": "insufficient_quota"})), "Add credit"),
        ("anthropic:m", error(429, json!({"message": "Said", "details": spent})), "Add credit"),
        ("gemini:m", error(429, json!({"message": "Said", "details": daily})), "Add credit"),
        ("openrouter:m", Answer::error(402, "Said"), "Add credit"),
        ("openrouter:m", error(400, json!({"message": "Upstream", "metadata": {"raw": "Said"}})), "--model"),
        ("azure:m", Answer::error(401, "Said"), "AZURE_OPENAI_API_KEY"),
        ("gemini:m", error(400, json!({"message": "Said", "reason": "API_KEY_INVALID"})), "GEMINI_API_KEY"),
        ("ollama:m", error(404, json!("Said")), "ollama pull m"),
        ("openai:m", error(400, json!({"message": "Said", "type": "exceed_context_size_error"})), "context="),
        ("openai:m", Answer::status(422, json!({"detail": "Said"})), "--model"),
        ("openai:m", Answer::error(503, "Said").header("x-should-retry", "false"), "later"),
        ("openai:m", Answer::error(429, "Said").header("retry-after", "900"), "in 900 s"),
        ("openai:m", Answer::error(429, "Said").header("retry-after", &in_an_hour), "in 35"),
    ];
    for (model, answer, advice) in cases {
        let vendor = Vendor::start([answer]).await;
        assert_says(vendor.ask(model).await.unwrap_err(), &[model, "Said", advice]);
        assert_eq!(vendor.seen().len(), 1, "{model}: {advice}");
    }
}

#[tokio::test]
async fn no_part_of_a_key_is_shown() {
    // The second key stands where a long message is cut.
    let words = format!("Wrong key {KEY}. {} {KEY}", "x".repeat(560));
    let vendor =
        Vendor::start([Answer::error(500, &words).retry_at_once(), Answer::error(401, &words)]).await;
    let shown = format!("{:?}", ask(&vendor.models(), "openai:m", &request()).await);
    assert!(shown.contains("Wrong key [OPENAI_API_KEY]") && !shown.contains(&KEY[..6]), "{shown}");
}

#[tokio::test]
async fn a_redirect_is_not_followed() {
    let elsewhere = Vendor::start([chat("").success()]).await;
    let vendor = Vendor::start([Answer::status(307, "").header("location", &elsewhere.url)]).await;
    assert_says(vendor.ask("azure:m").await.unwrap_err(), &["307", "AZURE_OPENAI_ENDPOINT"]);
    assert!(elsewhere.seen().is_empty());
}

#[tokio::test]
async fn a_server_that_is_down_is_soon_given_up_on() {
    // Bound, so that the port stays ours, but not listening.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let address = socket.local_addr().unwrap().to_string();
    let environment = [("OPENAI_BASE_URL", format!("http://me:hunter2@{address}/v1?token=hunter2"))];
    let models = Models::with_environment(Settings::default(), environment.into_iter().collect());
    let (outcome, signals) = ask(&models, "openai:m", &request()).await;
    let error = outcome.unwrap_err().to_string();
    assert_says(&error, &["could not reach", &address, "refused", "OPENAI_BASE_URL"]);
    assert!(!error.contains("hunter2") && waits(&signals).iter().sum::<Duration>() < Duration::from_secs(1));
}

fn with_fallbacks(vendor: &Vendor, fallbacks: &[&str]) -> Models {
    let fallbacks = fallbacks.iter().map(|model| model.parse().unwrap()).collect();
    vendor.models_with(Settings { fallbacks, ..Settings::default() })
}

#[tokio::test]
async fn fallbacks_are_tried_in_order_and_billed_as_themselves() {
    let answers =
        [Answer::error(402, "First"), Answer::error(404, "Second"), dialects::anthropic().success()];
    let vendor = Vendor::start(answers).await;
    let models =
        with_fallbacks(&vendor, &["openai:a", "openai:b", "claude-cli", "anthropic", "openai:unused"]);
    let (completion, signals) = ask(&models, "openai:a", &request()).await;
    let completion = completion.unwrap();
    assert_eq!(completion.model.to_string(), "anthropic:claude-sonnet-5-6");
    assert!(completion.usage.cost.is_some());
    let asked: Vec<_> = vendor.seen().iter().map(|seen| seen.body["model"].clone()).collect();
    assert_eq!(asked, ["a", "b", "claude-sonnet-5-6"]);
    assert_says(format!("{signals:?}"), &["trying openai:b", "First"]);
}

#[tokio::test]
async fn when_all_fail_each_has_its_say() {
    let vendor = Vendor::start([Answer::error(402, "First"), Answer::error(404, "Second")]).await;
    let error = ask(&with_fallbacks(&vendor, &["gemini:b"]), "openai:a", &request()).await.0.unwrap_err();
    assert_says(error, &["openai:a: First", "gemini:b: Second", "Add credit"]);
}
