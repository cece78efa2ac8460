//! Whole calls to tiny models: valid replies from nonsense, sharing, cancelling and bad models.

use std::fs;
use std::sync::{Arc, Mutex, mpsc};

use candle_core::quantized::GgmlDType;
use futures_util::FutureExt;
use futures_util::future::try_join_all;
use git_discuss_engine::{Engine, Hub, Listener, Request, Signal, Stop, input_limit};
use serde_json::{Value, json};
use tempfile::tempdir;

use crate::calls::{at, call, parse_review, review, vote};
use crate::tiny::Tiny;

fn smallest() -> Tiny {
    Tiny { layers: 1, context: 384, ..Tiny::new("llama") }
}

#[tokio::test]
async fn random_weights_give_a_valid_reply_in_the_room_left() {
    for (seed, architecture) in (1..).zip(["llama", "qwen2", "qwen3"]) {
        let folder = tempdir().unwrap();
        let model = at(&Tiny { seed, architecture, ..smallest() }.gguf(folder.path(), GgmlDType::Q8_0));
        let completion = call(&Engine::default(), &model, &review(&["A plan."])).await.unwrap();
        parse_review(&completion);
        assert!(completion.usage.input_tokens + completion.usage.output_tokens <= 384);
    }
}

#[tokio::test]
async fn a_loop_is_cut_with_a_mark_and_the_vote_stays_the_models() {
    // A letter; escapes; the bytes of €, whose strings cannot end just anywhere.
    for obsession in [&b"aN"[..], b"\\N", b"\xe2\x82N"] {
        let folder = tempdir().unwrap();
        let model = at(&Tiny { obsession, ..smallest() }.safetensors(folder.path()));
        let completion = call(&Engine::default(), &model, &review(&["A plan."])).await.unwrap();
        let reply = parse_review(&completion);
        assert!(reply["comment"].as_str().unwrap().ends_with('…'), "{reply}");
        assert_eq!(reply["vote"], "NONE");
        assert!(completion.is_shortened);
        assert!(completion.usage.output_tokens < 150);
    }
}

#[tokio::test]
async fn an_endless_array_of_objects_is_bounded() {
    let folder = tempdir().unwrap();
    let model = at(&Tiny { obsession: b"{,\"", ..smallest() }.safetensors(folder.path()));
    let item = json!({"type": "object", "properties": {"a": {"enum": ["x"]}}, "required": ["a"]});
    let list = json!({"type": "array", "items": item});
    let schema = json!({"type": "object", "properties": {"list": list}, "required": ["list"]});
    let request = Request { schema: Arc::new(schema), ..review(&["A plan."]) };
    let text = call(&Engine::default(), &model, &request).await.unwrap().text;
    assert_eq!(serde_json::from_str::<Value>(&text).unwrap(), json!({"list": vec![json!({"a": "x"}); 8]}));
}

#[tokio::test]
async fn a_schema_that_cannot_fit_is_reported_as_cut_off() {
    let folder = tempdir().unwrap();
    let model = at(&Tiny { obsession: b"a", ..smallest() }.safetensors(folder.path()));
    let request =
        Request { schema: Arc::new(json!({"type": "string", "minLength": 900})), ..review(&["Go."]) };
    assert_eq!(call(&Engine::default(), &model, &request).await.unwrap().stop, Stop::CutOff);
}

#[tokio::test]
async fn the_shared_start_is_evaluated_once_and_serves_the_next_turn() {
    let folder = tempdir().unwrap();
    let model = at(&Tiny { context: 1024, ..smallest() }.safetensors(folder.path()));
    let (engine, proposal) = (Engine::default(), "A plan. ".repeat(30));
    let requests = ["architect", "security", "pragmatist"].map(|name| vote(&[&proposal, name]));
    let turn = try_join_all(requests.iter().map(|request| call(&engine, &model, request))).await.unwrap();
    let shared = turn[1].usage.cached_tokens;
    assert!(shared > 240);
    assert_eq!(turn.iter().map(|reply| reply.usage.cached_tokens).collect::<Vec<_>>(), [0, shared, shared]);

    let next = call(&engine, &model, &vote(&[&proposal, "Entry", "architect"])).await.unwrap();
    assert_eq!(next.usage.cached_tokens, shared);
    let again = call(&engine, &model, &requests[2]).await.unwrap();
    assert_eq!((again.usage.cached_tokens + 1, &again.text), (again.usage.input_tokens, &turn[2].text));
}

#[tokio::test]
async fn a_dropped_call_stops_and_the_others_go_on() {
    let folder = tempdir().unwrap();
    let (engine, model) = (Engine::default(), at(&smallest().safetensors(folder.path())));
    // The listener holds the engine's thread at its first signal, until the call is dropped.
    let ((release, held), (report, signals)) = (mpsc::channel::<()>(), mpsc::channel());
    let held = Mutex::new(held);
    let listener: Listener = Arc::new(move |signal| {
        held.lock().unwrap().recv().unwrap_err();
        report.send(signal).unwrap();
    });
    let request = vote(&["A plan."]);
    assert!(engine.complete(&model, &request, listener).now_or_never().is_none());
    drop(release);

    assert_eq!(call(&engine, &model, &request).await.unwrap().usage.cached_tokens, 0);
    assert!(signals.iter().all(|signal| matches!(signal, Signal::Working(_))));
}

#[tokio::test]
async fn a_prompt_that_does_not_fit_is_an_error() {
    let folder = tempdir().unwrap();
    let model = at(&smallest().gguf(folder.path(), GgmlDType::F32));
    assert_eq!((input_limit(&model), Hub::default().find(&model).is_some()), (128, true));
    let error = call(&Engine::default(), &model, &review(&[&"word ".repeat(30)])).await.unwrap_err();
    assert!(error.message.ends_with("the model takes 128"), "{error}");
}

#[tokio::test]
async fn a_bad_model_is_an_error_with_a_next_step_and_is_tried_again() {
    let folder = tempdir().unwrap();
    let (engine, model, request) = (Engine::default(), at(folder.path()), vote(&["A plan."]));
    let fails = async |model: &str, cause| {
        let error = call(&engine, model, &request).await.unwrap_err();
        assert!(error.message.contains(cause) && error.hint.is_some(), "{error}");
    };
    fails("./no/such/folder", "neither a file, a folder nor").await;
    fails(&model, "no model here").await;
    fs::write(folder.path().join("broken.gguf"), "GGUF, or so it says").unwrap();
    fails(&model, "reading as GGUF").await;

    let file = smallest().gguf(folder.path(), GgmlDType::Q8_0);
    let whole = fs::read(&file).unwrap();
    fs::write(&file, &whole[..whole.len() - 100]).unwrap();
    fails(&at(&file), "the file ends before").await;

    smallest().safetensors(folder.path());
    for (key, value, cause) in [
        ("model_type", json!("gpt2"), "architecture"),
        ("num_key_value_heads", json!(0), "impossible"),
        ("num_hidden_layers", json!(2), "is missing"),
        ("hidden_size", json!(64), "has the shape"),
        ("rope_scaling", json!({"type": "yarn"}), "position scaling"),
    ] {
        let mut config = smallest().config();
        config[key] = value;
        fs::write(folder.path().join("config.json"), config.to_string()).unwrap();
        fails(&model, cause).await;
    }
    smallest().safetensors(folder.path());
    call(&engine, &model, &request).await.unwrap();
}
