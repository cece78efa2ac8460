//! Reading replies: every protocol's stream, however it is split and however it ends.

use std::time::Duration;

use futures_util::future::join_all;
use git_discuss::providers::{Completion, MAX_REPLY_BYTES, Settings, Signal, Stop};
use serde_json::json;
use tokio_util::sync::CancellationToken;

use crate::dialects::{self, Dialect, TEXT, chat, data};
use crate::mock::{Answer, KEY, Step, Vendor, ask, assert_says, request, send};

async fn for_each_dialect(check: impl AsyncFn(Dialect)) {
    join_all(dialects::all().map(|dialect| check(dialect))).await;
}

#[track_caller]
fn assert_whole(completion: &Completion, dialect: &Dialect) {
    let Completion { text, stop, usage, model } = completion;
    assert_eq!((text.as_str(), stop, model.to_string().as_str()), (TEXT, &Stop::Done, dialect.model));
    let counts = (usage.input_tokens, usage.cached_tokens, usage.output_tokens);
    assert_eq!(counts, (100, dialect.cached_tokens, 20), "{model}");
}

#[tokio::test]
async fn a_stream_may_be_split_at_any_byte() {
    for_each_dialect(async |dialect| {
        let stream = dialect.ending(&dialect.done).into_bytes();
        let in_two = |at| Answer::steps([&stream[..at], &stream[at..]].map(|half| Step::Send(half.into())));
        let byte_by_byte = Answer::steps(stream.iter().map(|byte| Step::Send(vec![*byte])));
        let vendor = Vendor::start((0..stream.len()).map(in_two).chain([byte_by_byte])).await;
        let models = vendor.models();
        for _ in 0..=stream.len() {
            let (completion, signals) = ask(&models, dialect.model, &request()).await;
            assert_whole(&completion.unwrap(), &dialect);
            let shown = signals.into_iter().map(|signal| match signal {
                Signal::Text(text) => text,
                other => panic!("{}: {other:?}", dialect.model),
            });
            assert_eq!(shown.collect::<String>(), TEXT);
        }
    })
    .await;
}

#[tokio::test]
async fn a_server_may_ignore_the_wish_to_stream_or_add_a_byte_order_mark() {
    for_each_dialect(async |dialect| {
        let stream = dialect.ending(&dialect.done);
        let whole = &dialect.whole;
        for body in [whole.to_string(), format!("\n \n{whole:#}"), format!("\u{feff}{}", stream.trim_end())] {
            let vendor =
                Vendor::start([Answer::steps(body.bytes().map(|byte| Step::Send(vec![byte])))]).await;
            assert_whole(&vendor.ask(dialect.model).await.unwrap(), &dialect);
        }
    })
    .await;
}

#[tokio::test]
async fn cut_off_and_refused_replies_say_so_and_are_not_retried() {
    for_each_dialect(async |dialect| {
        let refusal = dialect.refused.as_ref().map(|end| Answer::ok(dialect.ending(end)));
        let vendor =
            Vendor::start([Answer::ok(dialect.ending(&dialect.cut_off))].into_iter().chain(refusal)).await;
        let completion = vendor.ask(dialect.model).await.unwrap();
        assert_eq!(
            (completion.stop, completion.usage.output_tokens),
            (Stop::CutOff, 20),
            "{}",
            dialect.model
        );
        if dialect.refused.is_some() {
            let stop = vendor.ask(dialect.model).await.unwrap().stop;
            assert!(matches!(&stop, Stop::Refused(reason) if reason.contains("Against policy.")), "{stop:?}");
            assert_eq!(vendor.seen().len(), 2);
        }
    })
    .await;
}

#[tokio::test]
async fn filters_and_unheld_schemas_never_pass_for_a_whole_reply() {
    let anthropic = dialects::anthropic();
    let finish = |reason| data(json!({"choices": [{"delta": {}, "finish_reason": reason}]}));
    let cases = [
        ("azure:m", chat("").ending(&(finish("stop") + &finish("content_filter")))),
        ("gemini:m", data(json!({"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}}))),
        ("anthropic:m", anthropic.ending(&anthropic.done.replace("end_turn", "schema_enforcement_failed"))),
        (
            "anthropic:m",
            anthropic.ending(&anthropic.done.replace("end_turn", "model_context_window_exceeded")),
        ),
    ];
    for (model, stream) in cases {
        let vendor = Vendor::start([Answer::ok(stream)]).await;
        assert_ne!(vendor.ask(model).await.unwrap().stop, Stop::Done, "{model}");
    }
}

#[tokio::test]
async fn a_stream_that_breaks_off_is_made_again_from_the_start() {
    for_each_dialect(async |dialect| {
        let breaks = [
            Answer::ok(dialect.ending(&dialect.busy)),
            Answer::ok(dialect.ending("")),
            Answer::ok(dialect.ending(&dialect.done[..30])),
            Answer::steps([send(&dialect.start), Step::HangUp]),
            Answer::ok(""),
        ];
        let check = async |broken| {
            let vendor = Vendor::start([broken, dialect.success()]).await;
            let (completion, signals) = ask(&vendor.models(), dialect.model, &request()).await;
            assert_eq!(
                (completion.unwrap().text.as_str(), vendor.seen().len()),
                (TEXT, 2),
                "{}",
                dialect.model
            );
            assert!(signals.iter().any(|signal| matches!(signal, Signal::Retrying { .. })));
        };
        join_all(breaks.map(&check)).await;
    })
    .await;
}

#[tokio::test]
async fn what_a_broken_stream_cost_is_counted() {
    let dialect = dialects::anthropic();
    let vendor = Vendor::start([Answer::ok(dialect.ending(&dialect.busy)), dialect.success()]).await;
    let usage = vendor.ask(dialect.model).await.unwrap().usage;
    // The broken attempt reported 1 token, and 26 more are estimated from what it went on to write.
    assert_eq!((usage.input_tokens, usage.cache_write_tokens, usage.output_tokens), (200, 60, 20 + 1 + 26));
}

#[tokio::test]
async fn what_a_call_that_fails_for_good_cost_is_counted() {
    let dialect = dialects::anthropic();
    let vendor = Vendor::start([Answer::ok(dialect.ending(&dialect.busy)), Answer::error(400, "No.")]).await;
    let models = vendor.models();
    assert!(ask(&models, dialect.model, &request()).await.0.is_err());
    let [lost] = models.take_lost()[..] else { panic!("one call has failed") };
    assert_eq!((lost.input_tokens, lost.output_tokens), (100, 1 + 26));
}

#[tokio::test]
async fn a_final_error_with_status_200_fails_with_the_vendors_words() {
    for_each_dialect(async |dialect| {
        let as_body = json!({"error": {"code": 402, "message": "No way"}}).to_string();
        for body in [dialect.ending(&dialect.fatal), as_body] {
            let vendor = Vendor::start([Answer::ok(body)]).await;
            assert_says(vendor.ask(dialect.model).await.unwrap_err(), &[dialect.model, "No way"]);
            assert_eq!(vendor.seen().len(), 1, "{}", dialect.model);
        }
    })
    .await;
}

#[tokio::test]
async fn a_web_page_is_not_a_reply() {
    let vendor = Vendor::start([Answer::ok("<html>Sign in to the \u{1b}[2J network</html>")]).await;
    let error = vendor.ask("openai:m").await.unwrap_err().to_string();
    assert_says(&error, &["Sign in", "OPENAI_BASE_URL"]);
    assert_eq!((error.contains('\u{1b}'), vendor.seen().len()), (false, 1));
}

#[tokio::test]
async fn a_reply_is_limited_to_a_mebibyte() {
    let piece = data(json!({"choices": [{"delta": {"content": "x".repeat(MAX_REPLY_BYTES / 16)}}]}));
    let done = chat("").done;
    let fits = Answer::ok(piece.repeat(16) + &done);
    let endless = Answer::steps([send("{\"a\": \""), send("x".repeat(8 * MAX_REPLY_BYTES))]);
    let vendor = Vendor::start([fits, Answer::ok(piece.repeat(17) + &done), endless]).await;
    assert_eq!(vendor.ask("openai:m").await.unwrap().text.len(), MAX_REPLY_BYTES);
    for _ in 0..2 {
        assert_says(vendor.ask("openai:m").await.unwrap_err(), &["1 MiB"]);
    }
    assert_eq!(vendor.seen().len(), 3);
}

#[tokio::test]
async fn the_time_limit_is_on_silence_and_not_on_thinking() {
    let dialect = chat("openai:m");
    let silence = Duration::from_secs(1);
    let pings = (0..30).flat_map(|_| [Step::Pause(silence / 20), send(": ping\n\n")]);
    let thinking = Answer::steps(pings.chain([send(dialect.ending(&dialect.done))]));
    let stalled = Answer::steps([send(&dialect.start), Step::Wait(CancellationToken::new())]);
    let outcome = async |answer| {
        let models = Vendor::start([answer]).await.models_with(Settings { silence, ..Settings::default() });
        ask(&models, dialect.model, &request()).await.0
    };
    let (thinking, stalled) = tokio::join!(outcome(thinking), outcome(stalled));
    assert_eq!(thinking.unwrap().text, TEXT);
    assert_says(stalled.unwrap_err(), &["timed out", "silence"]);
}

#[tokio::test]
async fn missing_counts_are_estimated_and_an_echoed_key_is_masked() {
    let choice = json!({"delta": {"content": format!("Your key is {KEY}.")}, "finish_reason": "stop"});
    let vendor = Vendor::start([Answer::ok(data(json!({"choices": [choice]})))]).await;
    let Completion { text, usage, .. } = vendor.ask("openai:gpt-6-luna").await.unwrap();
    assert_eq!(text, "Your key is [OPENAI_API_KEY].");
    assert!(usage.input_tokens > 0 && usage.output_tokens > 0 && usage.cost > Some(0.0), "{usage:?}");
}

#[tokio::test]
async fn openrouters_own_bill_beats_the_table() {
    let dialect = chat("openrouter:openai/gpt-6.2-sol");
    let billed = dialect.done.replace("\"prompt_tokens\":", "\"cost\":0.5,\"prompt_tokens\":");
    let vendor = Vendor::start([Answer::ok(dialect.ending(&billed))]).await;
    assert_eq!(vendor.ask(dialect.model).await.unwrap().usage.cost, Some(0.5));
}
