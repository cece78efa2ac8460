use serde_json::json;

use crate::support::*;

#[test]
fn log_and_diff_follow_a_rename() {
    let scratch = Scratch::new();
    scratch.start(&["CHANGES"]);
    scratch.run(&["turn", "-m", "Well?"]);
    scratch.edit("All at once.", "One region a day.");
    scratch.program("ann", "READY");
    scratch.run(&["turn"]);
    scratch.git(&["mv", DOC, "docs/moved.md"]);
    scratch.git(&["commit", "-qm", "Move"]);
    let log = scratch.json(&["log", "moved"]);
    let votes: Vec<_> = log.as_array().unwrap().iter().map(|commit| commit["votes"].clone()).collect();
    assert_eq!(json!(votes), json!([[], ["ann READY (was CHANGES)"], ["ann CHANGES (new)"], [], []]));
    let diff = scratch.json(&["diff"]);
    assert!(diff["diff"].as_str().unwrap().contains("-All at once.\n+One region a day."));
    assert_eq!(column(&diff["entries"], "vote"), ["CHANGES", "READY"]);
}

#[test]
fn list_search_and_names_find_what_is_meant() {
    let scratch = Scratch::new();
    scratch.start(&["READY"]);
    scratch.run(&["turn", "-m", "ΣΊΓΜΑ is a Vec<String>\nthat wraps."]);
    scratch.run(&["new", "Cache keys", "@ann", "--template", "adr"]);
    scratch.refuses(&["status"], "several discussions are under way");
    scratch.refuses(&["status", "cach"], "names several");
    assert_eq!(
        [scratch.json(&["status", "cache"]), scratch.json(&["status", "KEYS"])]
            .map(|status| status["path"].clone()),
        [DOC, "discussions/cache-keys.md"]
    );
    scratch.run(&["vote", "cache", "ready"]);
    let paths = |args: &[&str]| column(&scratch.json(args), "path");
    for args in [
        &["list", "--status", "Accepted"][..],
        &["list", "--participant", "tester@example.com"],
        &["search", "σίγμα"],
        &["search", "vec<string> that"],
    ] {
        assert_eq!(paths(args), [DOC], "{args:?}");
    }
    for args in [["list", "--pending"], ["list", "--template=adr"]] {
        assert_eq!(paths(&args), ["discussions/cache-keys.md"]);
    }
    assert!(paths(&["search", "participants"]).is_empty());
}

#[test]
fn colour_follows_git_and_no_color() {
    let mut scratch = Scratch::new();
    scratch.start(&["READY"]);
    assert!(!scratch.run(&["list"]).contains('\u{1b}'));
    scratch.git(&["config", "color.ui", "always"]);
    assert!(scratch.run(&["list"]).contains("\u{1b}[33m"));
    scratch.set_env("NO_COLOR", "1");
    assert!(!scratch.run(&["list"]).contains('\u{1b}'));
}
