//! The price table and the user's overrides.

use git_discuss::providers::{Prices, Usage};

use crate::mock::assert_says;

const USAGE: Usage = Usage {
    input_tokens: 100_000,
    cached_tokens: 60_000,
    cache_write_tokens: 30_000,
    output_tokens: 1000,
    cost: None,
};

/// In millionths of a dollar.
fn cost(prices: &Prices, model: &str, usage: Usage) -> Option<u64> {
    prices.cost(&model.parse().unwrap(), &usage).map(|dollars| (dollars * 1e6).round() as u64)
}

#[test]
fn every_line_of_the_table_is_used() {
    let prices = Prices::default();
    prices.date().parse::<jiff::civil::Date>().unwrap();
    let lines = include_str!("../../templates/prices.txt").lines();
    for line in lines.filter(|line| !line.is_empty() && !line.starts_with('#') && !line.starts_with("date "))
    {
        assert!(cost(&prices, line.split(' ').next().unwrap(), USAGE) > Some(0), "{line}");
    }
    for default in ["openai", "anthropic", "gemini", "openrouter"] {
        assert!(cost(&prices, default, USAGE).is_some(), "{default}");
    }
}

#[test]
fn resold_and_dated_names_have_the_originals_price() {
    let prices = Prices::default();
    let same = [
        ("azure:gpt-6.2-sol", "openai:gpt-6.2-sol"),
        ("openai:gpt-5.5-2026-04-23", "openai:gpt-5.5"),
        ("anthropic:claude-haiku-4-5-20251001", "anthropic:claude-haiku-4-5"),
        ("openrouter:anthropic/claude-opus-5.5", "anthropic:claude-opus-5-5"),
    ];
    for (alias, original) in same {
        assert_eq!(cost(&prices, alias, USAGE).unwrap(), cost(&prices, original, USAGE).unwrap());
    }
    for unknown in ["openai:gpt-5.5-pro", "openai:gpt-6", "ollama:gpt-6.2-sol", "claude-cli", "local"] {
        assert_eq!(cost(&prices, unknown, USAGE), None, "{unknown}");
    }
}

#[test]
fn the_newest_models_have_their_list_prices() {
    let usage =
        Usage { input_tokens: 11_000, cached_tokens: 10_000, output_tokens: 1000, ..Usage::default() };
    for (model, expected) in [
        ("gemini:gemini-3.8-flash", 1500 + 1500 + 7500),
        ("gemini:gemini-4-argon", 4000 + 2000 + 20_000),
        ("anthropic:claude-opus-5-6", 4000 + 2000 + 20_000),
        ("anthropic:claude-sonnet-5-6", 2000 + 1000 + 10_000),
    ] {
        assert_eq!(cost(&Prices::default(), model, usage), Some(expected), "{model}");
    }
}

#[test]
fn each_kind_of_token_has_its_own_rate() {
    let mut prices = Prices::default();
    prices
        .add_override("ollama:m:4b input=2 output=10 cached=0.1 long=100000 long_input=2 long_output=3")
        .unwrap();
    assert_eq!(cost(&prices, "ollama:m:4b", USAGE), Some(20_000 + 6000 + 75_000 + 10_000));
    let long = Usage { input_tokens: 100_001, ..USAGE };
    assert_eq!(cost(&prices, "ollama:m:4b", long), Some(2 * (20_002 + 6000 + 75_000) + 3 * 10_000));
}

#[test]
fn an_override_changes_only_what_it_names() {
    let mut prices = Prices::default();
    prices.add_override("openai:gpt-6-luna context=1000").unwrap();
    assert_eq!(
        cost(&prices, "openai:gpt-6-luna", USAGE),
        cost(&Prices::default(), "openai:gpt-6-luna", USAGE)
    );
    prices.add_override("openai:gpt-6-luna input=0 output=1").unwrap();
    assert_eq!(cost(&prices, "openai:gpt-6-luna", USAGE), Some(1000));
}

#[test]
fn a_bad_override_is_explained() {
    let cases = [
        ("", "not a model"),
        ("gpt input=1 output=1", "not a model"),
        ("openai:m", "both input and output"),
        ("openai:m input=1", "both input and output"),
        ("openai:m input=$1 output=1", "`$1` is not a number"),
        ("openai:m input=-1 output=1", "`-1` is not a number"),
        ("openai:m input=NaN output=1", "`NaN` is not a number"),
        ("openai:m input 1", "not key=number"),
        ("openai:m input=1 output=1 cache=1", "`cache` is not a known key"),
        ("openai:m context=0", "1 token or more"),
    ];
    for (line, problem) in cases {
        assert_says(
            Prices::default().add_override(line).unwrap_err(),
            &["discuss.price", problem, "input=2"],
        );
    }
}
