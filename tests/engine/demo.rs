//! The README's first command, on the real small model.

use git_discuss::providers::local::TEST_MODEL;

use crate::support::{Scratch, column};

#[test]
#[ignore = "downloads a model, and needs the release profile"]
fn the_demo_commits_a_real_turn() {
    let mut scratch = Scratch::new();
    scratch.env.retain(|name, _| !["GIT_DISCUSS_MODEL", "OPENAI_BASE_URL"].contains(&name.as_str()));
    scratch.env.extend(
        std::env::vars().filter(|(name, _)| name.starts_with("SSL_CERT_") || name.starts_with("HF_")),
    );
    scratch.set_env("XDG_CACHE_HOME", dirs::cache_dir().unwrap().to_str().unwrap());
    scratch.set_env("TMPDIR", scratch.home().to_str().unwrap());
    let report = scratch.json(&["demo", "--model", &format!("local:{TEST_MODEL}")]);
    assert_eq!(column(&report["responses"], "participant"), ["architect", "security", "pragmatist"]);
    for reply in report["responses"].as_array().unwrap() {
        let is_cut_short = reply["comment"].as_str().unwrap().contains("cut short");
        assert!(reply["vote"].is_string() || is_cut_short, "{report:#}");
    }
    assert!(report["usage"]["cached_tokens"].as_u64().unwrap() > 1000, "the shared prefix is read once");
    scratch.repo = report["repository"].as_str().unwrap().into();
    assert!(
        scratch.git(&["log", "-1", "--format=%an %s"]).starts_with("Demo docs(discuss): cache-api turn 1")
    );
    let status = scratch.json(&["status", "docs/cache-api.md"]);
    for concern in status["concerns"].as_array().unwrap() {
        assert_eq!(
            concern["quote"].is_string(),
            concern["line"].is_number(),
            "a quote is made up: {concern:#}"
        );
    }
    scratch.run(&["check"]);
    scratch.assert_clean();
}
