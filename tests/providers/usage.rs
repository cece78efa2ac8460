//! Counting tokens: what a server reports, and what is estimated before a call.

use git_discuss::error::Result;
use git_discuss::providers::{Block, Completion, Models, Settings, estimate_tokens, tokens_for};
use serde_json::{Value, json};

use crate::mock::{Answer, Vendor, ask, assert_says, request};

/// A call with this prompt to a server that reports this usage, and how many requests it took.
async fn reporting(prompt: &str, usage: Value) -> (Result<Completion>, usize) {
    let choice = json!({"message": {"content": "{}"}, "finish_reason": "stop"});
    let vendor = Vendor::start([Answer::ok(json!({"choices": [choice], "usage": usage}))]).await;
    let mut request = request();
    request.blocks[0] = Block::user(prompt);
    (ask(&vendor.models(), "openai:m", &request).await.0, vendor.seen().len())
}

#[tokio::test]
async fn thinking_that_is_only_in_the_total_counts_as_output() {
    let usage = json!({"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 920});
    assert_eq!(reporting("Proposal.", usage).await.0.unwrap().usage.output_tokens, 820);
}

#[tokio::test]
async fn a_reply_to_a_prompt_that_the_server_cut_is_a_failure() {
    // 5,000 tokens, as Ollama cuts them to half of its usual window.
    let prompt = "Entries expire after sixty seconds, unless a write clears them first. ".repeat(380);
    let (outcome, requests) = reporting(&prompt, json!({"prompt_tokens": 2050})).await;
    assert_says(outcome.unwrap_err(), &["cut the prompt", "2050 tokens", "ollama:NAME", "context=TOKENS"]);
    assert_eq!(requests, 1);
}

#[tokio::test]
async fn a_thrifty_tokenizer_or_a_cache_is_not_taken_for_a_cut() {
    let prose = "Entries expire after sixty seconds. ".repeat(1000);
    let cached = json!({"prompt_tokens": 1500, "prompt_tokens_details": {"cached_tokens": 4500}});
    for (prompt, usage) in [
        (prose.clone(), json!({"prompt_tokens": 5000})),
        (prose, cached),
        ("所有租户共享同一个缓存。".repeat(500), json!({"prompt_tokens": 2500})),
        (format!("|{}|\n", "-".repeat(200)).repeat(400), json!({"prompt_tokens": 2000})),
    ] {
        assert!(reporting(&prompt, usage.clone()).await.0.is_ok(), "{usage}");
    }
}

#[test]
fn a_newer_claude_takes_more_tokens_for_a_text_and_so_less_text_fits() {
    // Published counts for technical markdown come to 0.40 tokens a character.
    let text = include_str!("../../CONTRIBUTING.md");
    let models = Models::new(Settings::default());
    for name in ["anthropic:claude-sonnet-5-6", "openrouter:anthropic/claude-opus-4.8", "claude-cli"] {
        let model = name.parse().unwrap();
        assert!(tokens_for(&model, estimate_tokens(text)) as f64 >= 0.40 * text.len() as f64, "{name}");
        assert!(tokens_for(&model, models.input_limit(&model)) <= 1_000_000 - 32_000, "{name}");
    }
    assert_eq!(tokens_for(&"anthropic:claude-haiku-4-5".parse().unwrap(), 1000), 1000);
}
