//! Calls through the provider `local`: nothing is lost on the way to the engine or back.

use std::path::Path;
use std::sync::{Arc, mpsc};

use git_discuss::providers::local::{Engine, input_limit, is_downloaded, pending_download};
use git_discuss::providers::{Block, ModelId, Provider, Request, Signal, Stop};
use serde_json::{Value, json};
use tempfile::tempdir;

use crate::tiny::Tiny;

fn local(path: &Path) -> ModelId {
    ModelId { provider: Provider::Local, name: path.display().to_string() }
}

fn asking_for(schema: Value) -> Request {
    let blocks = vec![Block::user("A plan."), Block::assistant("No."), Block::user("Why?")];
    Request { system: "Rules".into(), blocks, cache_marks: vec![1], schema: Arc::new(schema), effort: None }
}

#[tokio::test]
async fn a_reply_is_streamed_counted_and_free() {
    let folder = tempdir().unwrap();
    let model = local(&Tiny { context: 384, ..Tiny::new("llama") }.safetensors(folder.path()));
    assert_eq!((input_limit(&model), is_downloaded(&model)), (128, true));
    assert_eq!(pending_download(&model).await.unwrap(), None);

    let engine = Engine::default();
    let request = asking_for(json!({"enum": ["READY", "CHANGES"]}));
    let (report, signals) = mpsc::channel();
    let listener = Arc::new(move |signal| report.send(signal).unwrap());
    let first = engine.complete(&model, &request, listener.clone()).await.unwrap();
    assert_eq!(signals.try_recv(), Ok(Signal::Working("loading the model".into())));
    let text = |signal| if let Signal::Text(text) = signal { text } else { String::new() };
    assert_eq!(signals.try_iter().map(text).collect::<String>(), first.text);
    assert_eq!((first.stop, first.usage.cost, &first.model), (Stop::Done, Some(0.0), &model));
    // A token for each byte of the texts and roles, and for each mark around a message.
    assert_eq!(first.usage.input_tokens, 69);

    let again = engine.complete(&model, &request, listener).await.unwrap();
    assert_eq!(again.usage.cached_tokens, 68);
}

#[tokio::test]
async fn a_cut_and_an_error_arrive_as_such() {
    let folder = tempdir().unwrap();
    let model = local(folder.path());
    let engine = Engine::default();
    let request = asking_for(json!({"type": "string", "minLength": 900}));
    let complete = || engine.complete(&model, &request, Arc::new(|_| {}));
    let error = complete().await.unwrap_err();
    assert!(error.message.contains("no model here") && error.hint.is_some(), "{error}");

    Tiny { layers: 1, context: 384, obsession: b"a", ..Tiny::new("llama") }.safetensors(folder.path());
    assert_eq!(complete().await.unwrap().stop, Stop::CutOff);
}
