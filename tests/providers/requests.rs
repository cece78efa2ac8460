//! What each vendor is sent, and what is left out for a server that refuses it.

use git_discuss::providers::{Block, Settings};
use serde_json::{Value, json};

use crate::dialects::{self, Dialect, TEXT, chat};
use crate::mock::{Answer, KEY, Seen, Vendor, ask, assert_says, request};

async fn sent(dialect: Dialect) -> Seen {
    let vendor = Vendor::start([dialect.success()]).await;
    vendor.ask(dialect.model).await.unwrap();
    vendor.seen().remove(0)
}

fn portable_schema() -> Value {
    json!({
        "type": "object",
        "properties": {
            "comment": {"type": "string", "description": "(maxLength: 200)"},
            "vote": {"anyOf": [{"type": "string", "enum": ["READY", "CHANGES"]}, {"type": "null"}]},
        },
        "required": ["comment", "vote"],
        "additionalProperties": false,
    })
}

fn bounded_schema() -> Value {
    let mut schema = portable_schema();
    schema["properties"]["comment"] = json!({"type": "string", "maxLength": 200});
    schema
}

fn plain_messages() -> Value {
    json!([
        {"role": "system", "content": "Rules."},
        {"role": "user", "content": "Proposal.\n\nEntry."},
        {"role": "assistant", "content": "Earlier."},
        {"role": "user", "content": "Persona."},
    ])
}

fn marked_messages(field: &str, mark: Value) -> Vec<Value> {
    let part = |text: &str| json!({"type": "text", "text": format!("{text}\n\n")});
    vec![
        json!({"role": "user", "content": [part("Proposal."), {"type": "text", "text": "Entry.\n\n", field: mark}]}),
        json!({"role": "assistant", "content": [part("Earlier.")]}),
        json!({"role": "user", "content": [part("Persona.")]}),
    ]
}

#[tokio::test]
async fn each_key_goes_in_its_vendors_header_and_nowhere_else() {
    let bearer = format!("Bearer {KEY}");
    let expected = [
        ("/v1/chat/completions", "authorization", bearer.as_str()),
        ("/openai/v1/chat/completions", "api-key", KEY),
        ("/v1/chat/completions", "authorization", &bearer),
        ("/v1/messages", "authorization", &bearer),
        ("/v1/models/m:streamGenerateContent?alt=sse", "x-goog-api-key", KEY),
        ("/api/chat", "authorization", &bearer),
    ];
    for (dialect, (path, header, value)) in dialects::all().into_iter().zip(expected) {
        let seen = sent(dialect).await;
        assert_eq!((seen.path.as_str(), seen.headers[header].as_str()), (path, value));
        assert_eq!(format!("{seen:?}").matches(KEY).count(), 1);
    }
}

#[tokio::test]
async fn a_compatible_server_gets_plain_strings_and_the_schemas_bounds() {
    let format = json!({"name": "reply", "strict": true, "schema": bounded_schema()});
    let expected = json!({
        "model": "gpt-oss", "stream": true, "stream_options": {"include_usage": true}, "max_tokens": 32000,
        "messages": plain_messages(), "response_format": {"type": "json_schema", "json_schema": format},
    });
    assert_eq!(sent(chat("openai:gpt-oss")).await.body, expected);
}

#[tokio::test]
async fn newer_gpt_models_get_explicit_breakpoints() {
    for model in ["openai:gpt-6.2-sol", "openai:gpt-5.6", "openai", "azure:my-deployment"] {
        let body = sent(chat(model)).await.body;
        let marked = marked_messages("prompt_cache_breakpoint", json!({"mode": "explicit"}));
        assert_eq!(body["messages"].as_array().unwrap()[1..], marked, "{model}");
        assert_eq!(body["prompt_cache_options"], json!({"mode": "explicit"}));
        assert_eq!(body["response_format"]["json_schema"]["schema"], portable_schema());
        assert_eq!((body.get("max_tokens"), &body["max_completion_tokens"]), (None, &json!(32000)));
    }
    let older = sent(chat("openai:gpt-5.5")).await.body;
    assert_eq!((&older["messages"], older.get("prompt_cache_options")), (&plain_messages(), None));
    assert_eq!(older["prompt_cache_key"], sent(chat("openai:gpt-5.6")).await.body["prompt_cache_key"]);
}

#[tokio::test]
async fn openrouter_gets_marks_and_only_upstreams_that_hold_the_schema() {
    let body = sent(chat("openrouter:anthropic/claude")).await.body;
    let marked = marked_messages("cache_control", json!({"type": "ephemeral"}));
    assert_eq!(body["messages"].as_array().unwrap()[1..], marked);
    assert_eq!(body["provider"], json!({"require_parameters": true}));
    assert_eq!(body.get("prompt_cache_options"), None);

    let gpt = sent(chat("openrouter:openai/gpt-6.2-sol")).await.body;
    assert_eq!(gpt["prompt_cache_options"], json!({"mode": "explicit"}));
    assert!(gpt["session_id"].is_string() && gpt["session_id"] == body["session_id"]);
}

#[tokio::test]
async fn anthropic_gets_marks_and_no_sampling_parameter() {
    let seen = sent(dialects::anthropic()).await;
    let expected = json!({
        "model": "m", "max_tokens": 32000, "stream": true, "system": "Rules.",
        "messages": marked_messages("cache_control", json!({"type": "ephemeral"})),
        "output_config": {"format": {"type": "json_schema", "schema": portable_schema()}},
    });
    assert_eq!((seen.body, seen.headers["anthropic-version"].as_str()), (expected, "2026-10-21"));
}

#[tokio::test]
async fn gemini_gets_its_own_roles_and_a_name_cannot_leave_the_path() {
    let expected = json!({
        "systemInstruction": {"parts": [{"text": "Rules."}]},
        "contents": [
            {"role": "user", "parts": [{"text": "Proposal.\n\n"}, {"text": "Entry.\n\n"}]},
            {"role": "model", "parts": [{"text": "Earlier.\n\n"}]},
            {"role": "user", "parts": [{"text": "Persona.\n\n"}]},
        ],
        "generationConfig": {
            "maxOutputTokens": 32000, "responseMimeType": "application/json", "responseJsonSchema": portable_schema(),
        },
    });
    assert_eq!(sent(dialects::gemini()).await.body, expected);
    let path = async |model| sent(Dialect { model, ..dialects::gemini() }).await.path;
    assert_eq!(path("gemini:../files?a").await, "/v1/models/..%2Ffiles%3Fa:streamGenerateContent?alt=sse");
    assert_eq!(path("gemini:x-latest").await, "/v1beta/models/x-latest:streamGenerateContent?alt=sse");
}

#[tokio::test]
async fn ollama_may_not_truncate_and_gets_a_window_that_fits() {
    let dialect = dialects::ollama();
    let vendor = Vendor::start([dialect.success()]).await;
    let mut settings = Settings::default();
    settings.prices.add_override("ollama:large context=100000").unwrap();
    let models = vendor.models_with(settings);
    let mut long = request();
    long.blocks.push(Block::user("word ".repeat(50_000)));
    ask(&models, dialect.model, &request()).await.0.unwrap();
    ask(&models, "ollama:large", &long).await.0.unwrap();
    let expected = json!({
        "model": "m:4b", "stream": true, "truncate": false, "shift": false, "format": bounded_schema(),
        "options": {"num_ctx": 16384, "num_predict": 16384}, "messages": plain_messages(),
    });
    assert_eq!(vendor.seen()[0].body, expected);
    assert_eq!(vendor.seen()[1].body["options"]["num_ctx"], 100_000);
}

#[tokio::test]
async fn a_refused_field_is_left_out_for_the_rest_of_the_command() {
    let cases = [
        (chat("openai:m"), 422, "Extra inputs are not permitted: stream_options", "stream_options"),
        (chat("openai:m"), 400, "Use 'max_completion_tokens' instead of 'max_tokens'", "\"max_tokens"),
        (chat("openai:m"), 400, "max_tokens is too large for this model's context length", "_tokens"),
        (chat("openai:m"), 500, "Failed to parse grammar", "\"maxLength\""),
        (chat("azure:old"), 400, "Unknown parameter: 'prompt_cache_options'", "prompt_cache"),
        (
            chat("openrouter:v/m"),
            404,
            "No endpoints can handle the requested parameters",
            "require_parameters",
        ),
        (dialects::anthropic(), 400, "output_config: Extra inputs are not permitted", "output_config"),
        (dialects::gemini(), 400, "JSON mode is not enabled for this model", "responseJsonSchema"),
    ];
    for (dialect, status, words, field) in cases {
        let vendor = Vendor::start([Answer::error(status, words), dialect.success()]).await;
        let models = vendor.models();
        for _ in 0..2 {
            assert_eq!(ask(&models, dialect.model, &request()).await.0.unwrap().text, TEXT);
        }
        let holds_field: Vec<_> =
            vendor.seen().iter().map(|seen| seen.body.to_string().contains(field)).collect();
        assert_eq!(holds_field, [true, false, false], "{words}");
    }
}

#[tokio::test]
async fn a_model_that_has_only_the_responses_api_is_explained() {
    for (status, words) in [
        (404, "This model is only supported in v1/responses and not in v1/chat/completions."),
        (404, "This is not a chat model and thus not supported in the v1/chat/completions endpoint."),
        (400, "The chatCompletion operation does not work with the specified model, gpt-5.5-pro."),
    ] {
        let vendor = Vendor::start([Answer::error(status, words)]).await;
        assert_says(
            vendor.ask("openai:gpt-5.5-pro").await.unwrap_err(),
            &[words, "Responses API", "codex-cli"],
        );
        assert_eq!(vendor.seen().len(), 1);
    }
}

#[tokio::test]
async fn a_refused_schema_moves_to_the_end_of_the_prompt() {
    let refusal = Answer::error(400, "response_format json_schema is not supported");
    let vendor = Vendor::start([refusal.clone(), refusal, chat("").success()]).await;
    assert_eq!(vendor.ask("openai:m").await.unwrap().text, TEXT);
    let body = vendor.seen().remove(2).body;
    assert_eq!(body.get("response_format"), None);
    assert_says(
        body["messages"][3]["content"].as_str().unwrap(),
        &["Persona.", &request().schema.to_string()],
    );
}

#[tokio::test]
async fn a_server_that_refuses_everything_is_given_up_on() {
    let words = "Bad schema, stream_options, max_tokens and max_completion_tokens";
    let vendor = Vendor::start([Answer::error(400, words)]).await;
    assert_says(vendor.ask("openai:m").await.unwrap_err(), &[words]);
    assert_eq!(vendor.seen().len(), 6);
}
