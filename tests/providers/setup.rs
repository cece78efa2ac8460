//! What is known without a call: keys, endpoints, default models and windows.

use git_discuss::providers::{Environment, Models, Settings, estimate_tokens, with_default_name};

use crate::mock::assert_says;

type Variables<'a> = &'a [(&'a str, &'a str)];

fn environment(variables: Variables) -> Environment {
    variables.iter().copied().collect()
}

fn models(variables: Variables) -> Models {
    Models::with_environment(Settings::default(), environment(variables))
}

#[test]
fn preflight_names_what_is_missing() {
    let azure = [("AZURE_OPENAI_ENDPOINT", "https://r.example"), ("AZURE_OPENAI_API_KEY", "k")];
    let cases: [(&str, Variables, &str); 11] = [
        ("openai", &[], "OPENAI_API_KEY is not set"),
        ("openai", &[("OPENAI_BASE_URL", "https://api.openai.com/v1/")], "OPENAI_API_KEY is not set"),
        ("anthropic:m", &[("ANTHROPIC_API_KEY", " ")], "ANTHROPIC_API_KEY is not set"),
        ("gemini", &[], "GEMINI_API_KEY is not set"),
        ("openai", &[("OPENAI_API_KEY", "two\nlines")], "Copy the key again"),
        ("openai", &[("OPENAI_BASE_URL", "localhost:8080/v1")], "OPENAI_BASE_URL is not an http"),
        ("azure:m", &azure[1..], "AZURE_OPENAI_ENDPOINT is not set"),
        ("azure:m", &azure[..1], "AZURE_OPENAI_API_KEY is not set"),
        ("azure", &azure, "azure:DEPLOYMENT"),
        ("ollama", &[], "ollama:NAME"),
        ("codex-cli", &[], "`codex` is not on PATH"),
    ];
    for (model, variables, problem) in cases {
        assert_says(models(variables).preflight(&model.parse().unwrap()).unwrap_err(), &[model, problem]);
    }
}

#[test]
fn a_server_of_ones_own_needs_no_key() {
    let models = models(&[("OPENAI_BASE_URL", "http://localhost:9931/v1")]);
    for model in ["openai:m", "ollama:m"] {
        assert_eq!(models.preflight(&model.parse().unwrap()), Ok(()));
    }
    assert_eq!(models.preflight(&"local".parse().unwrap()).is_ok(), cfg!(feature = "local"));
}

#[test]
fn endpoints_are_shown_without_credentials() {
    let cases = [
        ("anthropic", "UNRELATED", "x", "https://api.anthropic.com"),
        ("openai", "OPENAI_BASE_URL", "https://me:pass@h.example:8/v1/?key=k", "https://h.example:8/v1"),
        ("ollama", "OLLAMA_HOST", "", "http://127.0.0.1:11434"),
        ("ollama", "OLLAMA_HOST", "0.0.0.0", "http://127.0.0.1:11434"),
        ("ollama", "OLLAMA_HOST", ":56789", "http://127.0.0.1:56789"),
        ("ollama", "OLLAMA_HOST", "box.example/path", "http://box.example:11434/path"),
        ("ollama", "OLLAMA_HOST", "box.example:80", "http://box.example"),
        ("ollama", "OLLAMA_HOST", "[::1]", "http://[::1]:11434"),
        ("ollama", "OLLAMA_HOST", "https://box.example", "https://box.example"),
    ];
    for (model, variable, value, shown) in cases {
        assert_eq!(environment(&[(variable, value)]).endpoint(&model.parse().unwrap()).unwrap(), shown);
    }
    assert_eq!(environment(&[]).endpoint(&"local".parse().unwrap()), None);
}

#[test]
fn the_first_vendor_with_a_key_is_the_default() {
    let chosen = |variables| environment(variables).vendor().map(|(model, key)| format!("{model} {key}"));
    let several = [("OPENAI_API_KEY", ""), ("GEMINI_API_KEY", "k"), ("ANTHROPIC_AUTH_TOKEN", "k")];
    assert_eq!(chosen(&several).unwrap(), "anthropic:claude-sonnet-5-6 ANTHROPIC_AUTH_TOKEN");
    assert_eq!(chosen(&[("OLLAMA_API_KEY", "k"), ("CODEX_API_KEY", "k")]), None);
    for unchanged in ["claude-cli", "local", "openai:mine"] {
        assert_eq!(with_default_name(unchanged.parse().unwrap()).to_string(), unchanged);
    }
}

#[test]
fn the_input_limit_leaves_room_for_the_reply() {
    let mut settings = Settings::default();
    settings.prices.add_override("openai:small context=8192").unwrap();
    let models = Models::with_environment(settings, environment(&[]));
    let limits = ["anthropic", "openai:unknown", "openai:small", "ollama:m"]
        .map(|model| models.input_limit(&model.parse().unwrap()));
    assert_eq!(limits, [968_000 * 100 / 140, 96_000, 6144, 24_576]);
}

#[test]
fn dense_text_is_not_underestimated() {
    assert_eq!(estimate_tokens(""), 0);
    assert!((9..=14).contains(&estimate_tokens("The cache key omits the tenant id entirely.")));
    assert!(estimate_tokens("缓存键缺少租户标识") >= 9);
    assert!(estimate_tokens("x[i]=(a+1)*b%7;") >= 10);
}
