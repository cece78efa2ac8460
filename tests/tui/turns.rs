//! Turns and debates through the real program in tmux, against a mock vendor and scripted programs.

use std::time::Duration;

use serde_json::json;

use crate::support::vendor::Vendor;
use crate::support::{DOC, Scratch, wait_until};
use crate::tmux::Tmux;

#[test]
#[ignore = "needs tmux"]
fn a_whole_debate_from_an_empty_repository_to_a_decision() {
    for (width, height) in [(80, 24), (180, 50)] {
        let mut scratch = Scratch::new();
        let vendor = Vendor::start(&mut scratch);
        let summary = json!({"agreements": ["Caching helps."], "disagreements": []});
        vendor.script("moderator", &[summary]);
        let tmux = Tmux::start(&scratch, width, height);
        tmux.send("git discuss ui --model openai:chosen");
        tmux.showing("No discussion yet");
        for (line, shown) in [
            ("/open README.md", "Tab /vote ready"),
            ("/discuss 3 Is it worth it?", "Round 1/3 complete. /next goes on, and /stop ends it."),
            ("/next", "Round 2/3 complete."),
            ("/stop", "Discussion stopped at round 2."),
            ("/consensus", "Caching helps."),
            ("/vote ready", "Consensus in review: accepted"),
        ] {
            tmux.send(line);
            tmux.showing(shown);
        }
        wait_until("the commit", || scratch.git(&["status", "--porcelain"]).is_empty());
        assert_eq!(vendor.asked("security").len(), 3);
        assert!(vendor.requests().iter().all(|asked| asked.body["model"] == "chosen"));
    }
}

#[test]
#[ignore = "needs tmux"]
fn a_reply_streams_in_while_the_keys_stay_live() {
    let mut scratch = Scratch::new();
    let vendor = Vendor::start(&mut scratch);
    scratch.start_personas(&["ann", "bob"], "# Plan\n");
    vendor.script(
        "ann",
        &[json!({"comment": format!("It begins {}", "and goes on ".repeat(2000)), "vote": "READY"})],
    );
    vendor.slow_down(Duration::from_millis(100));
    let tmux = Tmux::start(&scratch, 80, 24);
    tmux.send("git discuss ui");
    tmux.showing("Tab /turn");
    tmux.send("@ann what do you think?");
    let screen = tmux.showing("and goes on");
    assert!(screen.contains("ann is typing") && screen.contains("openai:mock"), "{screen}");

    tmux.send("Meanwhile, a comment.");
    wait_until("the comment", || scratch.bodies() == ["@ann what do you think?", "Meanwhile, a comment."]);
    tmux.send("@bob and you?");
    tmux.showing("1 waiting");
    tmux.press("Escape");
    assert!(tmux.showing("Stopped.").contains("> @bob and you?"));
    assert!(vendor.asked("bob").is_empty());
}

#[test]
#[ignore = "needs tmux"]
fn stop_ends_a_round_that_is_under_way_and_a_failure_is_named() {
    let scratch = Scratch::new();
    scratch.start(&["READY", "READY"]);
    scratch.program_running("bob", "sleep 600");
    let tmux = Tmux::start(&scratch, 80, 24);
    tmux.send(&format!("git discuss ui {DOC}"));
    tmux.showing("Tab /turn");
    tmux.send("/discuss");
    tmux.showing("bob is thinking");
    tmux.send("/stop");
    tmux.showing("Discussion stopped at round 1.");
    assert_eq!(scratch.bodies(), ["Remark by ann."]);
    scratch.assert_clean();

    scratch.program_running("bob", "echo unwell >&2; exit 1");
    tmux.send("@bob");
    assert!(tmux.showing("@bob failed").contains("unwell"));
}

#[cfg(feature = "local")]
#[tokio::test]
#[ignore = "needs tmux"]
async fn a_download_waits_for_a_typed_yes() {
    use wiremock::matchers::path;
    use wiremock::{Mock, MockServer, ResponseTemplate};
    let hub = MockServer::start().await;
    let listing = json!([{"type": "file", "path": "tiny.gguf", "size": 5_000_000}]);
    let listed = ResponseTemplate::new(200).set_body_json(listing);
    Mock::given(path("/api/models/acme/tiny/tree/main")).respond_with(listed).mount(&hub).await;
    let downloads = async || {
        hub.received_requests()
            .await
            .unwrap()
            .iter()
            .filter(|asked| asked.url.path().contains("/resolve/"))
            .count()
    };
    let mut scratch = Scratch::new();
    scratch.set_env("HF_ENDPOINT", &hub.uri());
    scratch.start_personas(&["ann"], "# Plan\n");
    let tmux = Tmux::start(&scratch, 120, 24);
    tmux.send("git discuss ui --model local:acme/tiny:tiny.gguf");
    tmux.showing("Tab /turn");

    tmux.send("/turn");
    tmux.showing("(5.00 MB) to run on this machine? Type yes or no.");
    tmux.send("yes, but that is a comment");
    wait_until("the comment", || scratch.bodies() == ["yes, but that is a comment"]);
    tmux.send("no");
    tmux.showing("was not downloaded");
    assert_eq!(downloads().await, 0);

    tmux.send("/turn");
    tmux.showing("Type yes or no.");
    tmux.send("yes");
    // The hub lists the file, but does not have it.
    tmux.showing("@ann failed");
    assert!(downloads().await > 0);
}
