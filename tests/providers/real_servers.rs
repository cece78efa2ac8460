//! A real llama-server and a real Ollama with the small test model, which `.ci/with-servers` starts.
//!
//! The model's judgement is worthless, so only structure is asserted.

use git_discuss::providers::{Block, Effort, Models, Request, Settings, Signal, Stop};
use serde_json::{Value, json};

use crate::mock::{ask, assert_says, request};
use crate::support::{BINARY, DOC, PROPOSAL, Scratch};

/// Each server's provider, the variable that points at it, and the one that holds its address.
const SERVERS: [(&str, &str, &str); 2] =
    [("openai", "OPENAI_BASE_URL", "TEST_LLAMA_URL"), ("ollama", "OLLAMA_HOST", "TEST_OLLAMA_HOST")];

fn variable(name: &str) -> String {
    std::env::var(name).unwrap_or_else(|_| panic!("{name} is not set: run this under .ci/with-servers"))
}

fn servers(max_output_tokens: u32) -> [(String, Models); 2] {
    SERVERS.map(|(provider, base, address)| {
        let settings = Settings { max_output_tokens, ..Settings::default() };
        let models = Models::with_environment(settings, [(base, variable(address))].into_iter().collect());
        (format!("{provider}:{}", variable("TEST_MODEL")), models)
    })
}

fn review_of(proposal: String) -> Request {
    let blocks = vec![Block::user(proposal), Block::user("Review this proposal in one sentence, as JSON.")];
    Request { blocks, cache_marks: vec![1], ..request() }
}

#[tokio::test]
#[ignore = "needs .ci/with-servers"]
async fn the_reply_streams_and_holds_to_the_schema() {
    for (model, models) in servers(1000) {
        let (completion, signals) =
            ask(&models, &model, &review_of("Cache API responses for a minute.".into())).await;
        let completion = completion.unwrap();
        assert_eq!(completion.stop, Stop::Done, "{completion:?}");
        let reply: Value = serde_json::from_str(&completion.text).unwrap();
        assert!(
            reply["comment"].is_string()
                && matches!(reply["vote"].as_str(), None | Some("READY" | "CHANGES"))
        );
        assert!(
            signals.len() > 1 && signals.iter().all(|signal| matches!(signal, Signal::Text(_))),
            "{signals:?}"
        );
    }
}

#[tokio::test]
#[ignore = "needs .ci/with-servers"]
async fn the_output_cap_is_reported_as_a_cut() {
    for (model, models) in servers(3) {
        let completion = ask(&models, &model, &review_of("Cache nothing.".into())).await.0.unwrap();
        assert!(completion.stop == Stop::CutOff && completion.usage.output_tokens <= 3, "{completion:?}");
    }
}

#[tokio::test]
#[ignore = "needs .ci/with-servers"]
async fn a_prompt_beyond_the_window_is_an_error_and_never_cut() {
    for (model, models) in servers(1000) {
        let error = ask(&models, &model, &review_of("cat dog ".repeat(6000))).await.0.unwrap_err();
        assert_says(error, &[&model, "exceeds", "context=TOKENS"]);
    }
}

#[tokio::test]
#[ignore = "needs .ci/with-servers"]
async fn a_prompt_that_ollamas_openai_endpoint_cuts_is_an_error() {
    let base = format!("http://{}/v1", variable("TEST_OLLAMA_HOST"));
    let models = Models::with_environment(
        Settings { max_output_tokens: 3, ..Settings::default() },
        [("OPENAI_BASE_URL", base)].into_iter().collect(),
    );
    let model = format!("openai:{}", variable("TEST_MODEL"));
    let error = ask(&models, &model, &review_of("cat dog ".repeat(6000))).await.0.unwrap_err();
    assert_says(error, &["cut the prompt", "ollama:NAME"]);
}

#[tokio::test]
#[ignore = "needs .ci/with-servers"]
async fn a_model_that_cannot_reason_answers_whatever_the_effort() {
    let request = Request { effort: Some(Effort::High), ..review_of("Cache nothing.".into()) };
    for (model, models) in servers(20) {
        assert!(ask(&models, &model, &request).await.0.unwrap().usage.output_tokens > 0, "{model}");
    }
}

#[tokio::test]
#[ignore = "needs .ci/with-servers"]
async fn long_bounds_do_not_break_the_grammar() {
    let text = |length: u32| json!({"type": "string", "maxLength": length});
    let properties = json!({"a": text(2000), "b": text(20_000), "c": {"type": "array", "maxItems": 3, "items": text(1999)}});
    let schema = json!({"type": "object", "properties": properties, "required": ["a", "b", "c"]});
    let request = Request { schema: schema.into(), ..review_of("Cache nothing.".into()) };
    for (model, models) in servers(20) {
        let text = ask(&models, &model, &request).await.0.unwrap().text;
        assert!(text.replace(char::is_whitespace, "").starts_with("{\"a\":\""), "{model}: {text}");
    }
}

/// Runs the command, and `turn` again for as long as the small model rambles. Any other error fails.
fn until_answered(scratch: &Scratch, command: &[&str]) -> Value {
    let again: &[&str] = &["turn", DOC, "@security"];
    for command in std::iter::once(command).chain([again; 19]) {
        let run = scratch.exec(BINARY, &[command, &["--json"]].concat(), "");
        if run.code == 0 {
            return serde_json::from_str(&run.stdout).unwrap();
        }
        assert_says(run.stderr, &["no usable reply"]);
    }
    panic!("twenty turns in a row gave no usable reply");
}

#[test]
#[ignore = "needs .ci/with-servers"]
fn a_discussion_is_opened_and_carried_on_through_each_server() {
    for (provider, base, address) in SERVERS {
        let model = format!("{provider}:{}", variable("TEST_MODEL"));
        let mut scratch = Scratch::new();
        scratch.set_env(base, &variable(address));
        scratch.set_env("GIT_DISCUSS_MODEL", &model);
        scratch.git(&["config", "discuss.price", &format!("{model} context=8192")]);
        scratch.git(&["config", "discuss.maxOutputTokens", "400"]);
        // The tiny model asks for lookups at random, and each takes it long.
        scratch.git(&["config", "discuss.effort", "low"]);
        scratch.commit(DOC, PROPOSAL);

        let opened = until_answered(&scratch, &["open", DOC, "@security"]);
        let turn = until_answered(&scratch, &["turn", DOC, "@security", "-m", "What is the worst risk?"]);
        for report in [opened, turn] {
            assert!(
                report["commit"].is_string() && report["usage"]["output_tokens"].as_u64() > Some(0),
                "{report:#}"
            );
        }
        // Resolving and grouping name the model too, but no turn.
        let is_reply = |line: &&str| line.contains(&format!("model={model}")) && line.contains(" turn=");
        let file = scratch.read(DOC);
        assert_eq!(file.lines().filter(is_reply).count(), 2, "{file}");
        scratch.run(&["check", DOC]);
        scratch.assert_clean();
    }
}
