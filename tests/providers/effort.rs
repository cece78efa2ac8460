//! How each vendor is told to reason.

use git_discuss::providers::{Effort, Request, Settings};
use serde_json::{Value, json};

use crate::dialects::{self, Dialect, chat};
use crate::mock::{Answer, Vendor, ask, assert_says, request};

fn dialect(model: &'static str) -> Dialect {
    match model.split(':').next() {
        Some("anthropic") => Dialect { model, ..dialects::anthropic() },
        Some("gemini") => Dialect { model, ..dialects::gemini() },
        Some("ollama") => Dialect { model, ..dialects::ollama() },
        _ => chat(model),
    }
}

/// All that a request says about reasoning.
fn reasoning(body: &Value) -> Value {
    let places = [
        "/reasoning_effort",
        "/thinking",
        "/output_config/effort",
        "/generationConfig/thinkingConfig",
        "/think",
    ];
    places.iter().filter_map(|place| body.pointer(place).cloned()).collect()
}

async fn sent(model: &'static str, effort: Option<Effort>, settings: Settings) -> Value {
    let vendor = Vendor::start([dialect(model).success()]).await;
    ask(&vendor.models_with(settings), model, &Request { effort, ..request() }).await.0.unwrap();
    reasoning(&vendor.seen()[0].body)
}

#[tokio::test]
async fn by_default_a_model_that_can_reason_does_and_a_chosen_effort_goes_to_all() {
    let adaptive = || json!({"type": "adaptive"});
    let budget = |tokens: u32| json!([{"type": "enabled", "budget_tokens": tokens}]);
    let level = |name: &str| json!([{"thinkingLevel": name}]);
    let cases = [
        ("openai:gpt-5.4", json!(["medium"]), json!(["low"])),
        ("openai:gpt-5.3-chat-latest", json!([]), json!(["low"])),
        ("openai:my-own", json!([]), json!(["low"])),
        ("azure:review", json!(["medium"]), json!(["low"])),
        ("openrouter:openai/gpt-5.4", json!(["medium"]), json!(["low"])),
        ("openrouter:anthropic/claude-opus-4.8", json!(["medium"]), json!(["low"])),
        ("anthropic:claude-opus-4-8", json!([adaptive()]), json!([adaptive(), "low"])),
        ("anthropic:claude-sonnet-5", json!([adaptive()]), json!([adaptive(), "low"])),
        ("anthropic:claude-haiku-4-5-20251001", budget(8192), budget(2048)),
        ("anthropic:claude-sonnet-4-20250514", budget(8192), budget(2048)),
        ("gemini:gemini-4-neon", json!([]), level("LOW")),
        ("gemini:gemini-3.5-flash-lite", level("MEDIUM"), level("LOW")),
        ("ollama:m", json!([]), json!(["low"])),
    ];
    for (model, by_default, when_low) in cases {
        assert_eq!(sent(model, None, Settings::default()).await, by_default, "{model}");
        assert_eq!(sent(model, Some(Effort::Low), Settings::default()).await, when_low, "{model}");
    }
}

#[tokio::test]
async fn a_budget_for_thinking_leaves_room_for_the_reply() {
    let within = async |max_output_tokens| {
        let settings = Settings { max_output_tokens, ..Settings::default() };
        sent("anthropic:claude-haiku-4-5", Some(Effort::High), settings).await
    };
    assert_eq!(within(4000).await[0]["budget_tokens"], 2000);
    assert_eq!(within(2000).await, json!([]));
}

#[tokio::test]
async fn a_model_that_cannot_reason_answers_all_the_same_and_keeps_its_schema() {
    for (model, status, words) in [
        ("azure:old", 400, "Unrecognized request argument supplied: reasoning_effort"),
        ("openrouter:v/m", 404, "No endpoints found that can handle the requested parameters."),
        ("anthropic:m", 400, "output_config.effort: this model does not support the effort parameter"),
        ("gemini:gemini-2.5-pro", 400, "Thinking level is not supported for this model."),
        ("ollama:m", 400, "\"m\" does not support thinking"),
    ] {
        let vendor = Vendor::start([Answer::error(status, words), dialect(model).success()]).await;
        ask(&vendor.models(), model, &Request { effort: Some(Effort::High), ..request() }).await.0.unwrap();
        let again = vendor.seen().remove(1).body;
        assert_eq!(reasoning(&again), json!([]), "{model}");
        assert_says(again, &["\"additionalProperties\":false"]);
    }
}

#[test]
fn an_effort_is_one_of_three_words() {
    assert_eq!(" High".parse::<Effort>().unwrap(), Effort::High);
    assert_says("max".parse::<Effort>().unwrap_err(), &["`max`", "low, medium or high"]);
}
