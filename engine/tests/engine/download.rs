//! Downloads from a mock hub.

use std::fs;
use std::path::PathBuf;

use candle_core::quantized::GgmlDType;
use git_discuss_engine::{Download, Engine, Hub, Signal};
use serde_json::json;
use sha2::{Digest, Sha256};
use tempfile::{TempDir, tempdir};
use wiremock::matchers::{header, path};
use wiremock::{Mock, MockServer, ResponseTemplate};

use crate::calls::{call, recorder, vote};
use crate::tiny::Tiny;

type File = (String, Vec<u8>);

struct MockHub {
    server: MockServer,
    home: TempDir,
    hub: Hub,
}

impl MockHub {
    async fn serving(repository: &str, files: &[File]) -> Self {
        let (server, home) = (MockServer::start().await, tempdir().unwrap());
        let cache = Some(home.path().join("cache"));
        let shared_cache = Some(home.path().join("hub"));
        let hub =
            Hub { endpoint: server.uri(), token: Some("secret".into()), offline: false, cache, shared_cache };
        let mock = Self { server, home, hub };
        mock.publish(repository, files).await;
        mock
    }

    async fn publish(&self, repository: &str, files: &[File]) {
        let serve = |route: String, response| {
            let mock = Mock::given(path(route)).and(header("authorization", "Bearer secret"));
            mock.respond_with(response).mount(&self.server)
        };
        let mut listing = vec![json!({"type": "directory", "path": "onnx", "size": 0})];
        for (name, bytes) in files {
            let oid: String = Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect();
            let lfs = (!name.ends_with(".json")).then(|| json!({"oid": oid}));
            listing.push(json!({"type": "file", "path": name, "size": bytes.len(), "lfs": lfs}));
            let body = ResponseTemplate::new(200).set_body_bytes(bytes.clone());
            serve(format!("/{repository}/resolve/main/{name}"), body).await;
        }
        serve(
            format!("/api/models/{repository}/tree/main"),
            ResponseTemplate::new(200).set_body_json(listing),
        )
        .await;
    }

    fn engine(&self) -> Engine {
        Engine::with_hub(self.hub.clone())
    }

    fn folder(&self) -> PathBuf {
        self.home.path().join("cache/acme/tiny")
    }

    /// The last step of each request's path.
    async fn asked(&self) -> Vec<String> {
        let requests = self.server.received_requests().await.unwrap();
        requests.iter().map(|request| request.url.path().rsplit('/').next().unwrap().to_owned()).collect()
    }
}

fn safetensors(architecture: &'static str) -> Vec<File> {
    let folder = tempdir().unwrap();
    let entries =
        fs::read_dir(Tiny::new(architecture).safetensors(folder.path())).unwrap().map(Result::unwrap);
    entries.map(|entry| (entry.file_name().into_string().unwrap(), fs::read(entry.path()).unwrap())).collect()
}

fn gguf(name: &str) -> File {
    let folder = tempdir().unwrap();
    (name.to_owned(), fs::read(Tiny::new("qwen3").gguf(folder.path(), GgmlDType::Q8_0)).unwrap())
}

#[tokio::test]
async fn a_model_is_fetched_once_and_then_works_offline() {
    let files = safetensors("llama");
    let mock = MockHub::serving("acme/tiny", &files).await;
    let (engine, model, request) = (mock.engine(), "acme/tiny", vote(&["A plan."]));
    let (listener, signals) = recorder();
    let offline = Hub { offline: true, ..mock.hub.clone() };
    assert!(offline.pending_download(model).await.unwrap_err().message.contains("HF_HUB_OFFLINE"));
    assert!(mock.asked().await.is_empty());

    let bytes = files.iter().map(|(_, bytes)| bytes.len() as u64).sum();
    let pending = mock.hub.pending_download(model).await.unwrap();
    assert_eq!(pending, Some(Download { repository: "acme/tiny".into(), bytes }));
    engine.complete(model, &request, listener).await.unwrap();
    for (file, bytes) in files {
        let total = bytes.len() as u64;
        assert!(signals.lock().unwrap().contains(&Signal::Downloading { file, done: total, total }));
    }

    assert_eq!(offline.pending_download(model).await.unwrap(), None);
    Engine::with_hub(offline).complete(model, &request, recorder().0).await.unwrap();
}

#[tokio::test]
async fn the_default_model_is_a_gguf_file_with_no_tokenizer_beside_it() {
    let mock = MockHub::serving("Qwen/Qwen3-4B-GGUF", &[gguf("Qwen3-4B-Q4_K_M.gguf")]).await;
    mock.publish("Qwen/Qwen3-1.7B-GGUF", &[gguf("Qwen3-1.7B-Q8_0.gguf")]).await;
    call(&mock.engine(), "", &vote(&["A plan."])).await.unwrap();
    assert!(mock.hub.find("").unwrap().is_file());
}

#[tokio::test]
async fn two_commands_at_once_fetch_the_usual_file_once() {
    let files = [gguf("t-Q8_0.gguf"), gguf("t-Q4_K_M.gguf"), gguf("mmproj-Q4_K_M.gguf")];
    let mock = MockHub::serving("acme/tiny", &files).await;
    let (one, other, model, request) = (mock.engine(), mock.engine(), "acme/tiny", vote(&["A plan."]));
    let ask = |engine| call(engine, model, &request);
    tokio::try_join!(ask(&one), ask(&one), ask(&other)).unwrap();
    let mut asked = mock.asked().await;
    asked.retain(|name| name != "main");
    assert_eq!(asked, ["t-Q4_K_M.gguf"]);

    call(&one, "acme/tiny/t-Q8_0.gguf", &request).await.unwrap();
    assert_eq!(mock.hub.find(model), Some(mock.folder().join("t-Q4_K_M.gguf")));
    let error = call(&one, "acme/tiny/other.gguf", &request).await.unwrap_err();
    assert_eq!(error.message, "acme/tiny has no file other.gguf");
}

#[tokio::test]
async fn an_interrupted_download_goes_on_and_a_damaged_one_is_thrown_away() {
    let (name, bytes) = gguf("t.gguf");
    let mock = MockHub::serving("acme/tiny", &[(name, bytes.clone())]).await;
    let rest = ResponseTemplate::new(206).set_body_bytes(&bytes[100..]);
    Mock::given(header("range", "bytes=100-"))
        .respond_with(rest)
        .with_priority(1)
        .expect(2)
        .mount(&mock.server)
        .await;
    let (model, request, partial) = ("acme/tiny", vote(&["A plan."]), mock.folder().join("t.gguf.partial"));
    fs::create_dir_all(mock.folder()).unwrap();

    fs::write(&partial, [0; 100]).unwrap();
    assert!(call(&mock.engine(), model, &request).await.unwrap_err().message.contains("arrived damaged"));
    assert!(!partial.exists() && mock.hub.find(model).is_none());

    fs::write(&partial, &bytes[..100]).unwrap();
    call(&mock.engine(), model, &request).await.unwrap();
    assert_eq!(fs::read(mock.hub.find(model).unwrap()).unwrap(), bytes);
}

#[tokio::test]
async fn neither_a_name_nor_a_listing_leads_out_of_the_cache() {
    let outside = ["../../../out.gguf", "..\\..\\..\\out.gguf", "model/../../../../out.safetensors"];
    let mock = MockHub::serving("acme/tiny", &outside.map(gguf)).await;
    let (engine, request) = (mock.engine(), vote(&["A plan."]));
    for name in ["../tiny", "acme/..", "acme/tiny/../../../out.gguf", "acme/tiny?x=1", "acme/%2e%2e", "tiny"]
    {
        assert!(call(&engine, name, &request).await.unwrap_err().message.contains("neither"), "{name}");
    }
    let error = call(&engine, "acme/tiny", &request).await.unwrap_err();
    assert!(error.message.contains("no model here"));
    assert_eq!(mock.asked().await, ["main"]);
    assert_eq!(fs::read_dir(mock.home.path()).unwrap().count(), 0);
}

#[tokio::test]
async fn a_refusal_is_asked_once_for_all_who_wait() {
    let mock = MockHub::serving("acme/tiny", &[]).await;
    let (engine, model, request) = (mock.engine(), "acme/absent", vote(&["A plan."]));
    let (first, second) = tokio::join!(call(&engine, model, &request), call(&engine, model, &request));
    assert_eq!(first.as_ref().unwrap_err().message, "acme/absent: the hub answered 404 Not Found");
    assert_eq!(first.err(), second.err());
    assert_eq!(mock.asked().await, ["main"]);
}

#[tokio::test]
async fn an_unknown_architecture_is_refused_before_its_weights_are_fetched() {
    let mock = MockHub::serving("acme/tiny", &safetensors("mamba")).await;
    let error = call(&mock.engine(), "acme/tiny", &vote(&["A plan."])).await.unwrap_err();
    assert!(error.message.contains("architecture"));
    assert_eq!(mock.asked().await, ["main", "config.json"]);
}

/// A GGUF file whose first tensor is of ggml's type `kind`.
fn with_tensor_type(kind: u8) -> Vec<u8> {
    let (name, mut bytes) = (b"token_embd.weight", gguf("").1);
    let at = bytes.windows(name.len()).position(|window| window == name).unwrap();
    // The name is followed by the rank, two sizes and the type.
    bytes[at + name.len() + 4 + 2 * 8] = kind;
    bytes
}

#[tokio::test]
async fn a_gguf_file_that_cannot_run_is_refused_at_its_start() {
    let folder = tempdir().unwrap();
    let written = |tiny: Tiny| fs::read(tiny.gguf(folder.path(), GgmlDType::Q8_0)).unwrap();
    for (mut bytes, size, cause) in [
        (written(Tiny::new("gemma3")), 40 << 20, "the architecture \"gemma3\""),
        (written(Tiny { template: "[INST]", ..Tiny::new("llama") }), 1 << 20, "chat format"),
        (with_tensor_type(23), 1 << 20, "IQ weights"),
        (with_tensor_type(39), 1 << 20, "MXFP4 weights"),
    ] {
        bytes.resize(size, 0);
        let mock = MockHub::serving("acme/tiny", &[("t.gguf".into(), bytes)]).await;
        let (listener, signals) = recorder();
        let error = mock.engine().complete("acme/tiny", &vote(&["A plan."]), listener).await.unwrap_err();
        assert!(
            error.message.contains(cause) && error.hint.unwrap().contains("ollama:"),
            "{}",
            error.message
        );
        let last = signals.lock().unwrap().pop();
        assert!(matches!(last, Some(Signal::Downloading { done, .. }) if done < 32 << 20), "{last:?}");
        assert!(!mock.folder().join("t.gguf.partial").exists() && mock.hub.find("acme/tiny").is_none());
    }
}

#[tokio::test]
async fn a_whole_model_in_the_hubs_own_cache_is_not_fetched_again() {
    let mock = MockHub::serving("acme/tiny", &[]).await;
    let repository = mock.home.path().join("hub/models--acme--tiny");
    let snapshot = repository.join("snapshots/0123abcd");
    fs::create_dir_all(&snapshot).unwrap();
    fs::create_dir(repository.join("refs")).unwrap();
    fs::write(repository.join("refs/main"), "0123abcd").unwrap();

    let file = Tiny::new("llama").gguf(&snapshot, GgmlDType::Q8_0);
    assert_eq!(mock.hub.find("acme/tiny/tiny.gguf"), Some(file));
    assert_eq!(mock.hub.find("acme/tiny"), None, "the repository may have a file that is preferred");

    Tiny::new("llama").safetensors(&snapshot);
    call(&mock.engine(), "acme/tiny", &vote(&["A plan."])).await.unwrap();
    assert!(mock.asked().await.is_empty() && !mock.folder().exists());

    fs::rename(snapshot.join("model.safetensors"), snapshot.join("model-00001-of-00002.safetensors"))
        .unwrap();
    assert_eq!(mock.hub.find("acme/tiny"), None);
}
