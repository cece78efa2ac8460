//! Runs the commands that the README and the walk-through show.

use serde_json::json;

use crate::support::vendor::Vendor;
use crate::support::*;

/// Each line of a `console` block that starts with `$ `.
fn commands(page: &str) -> Vec<&str> {
    let blocks = page.split("```console\n").skip(1).map(|block| block.split("```").next().unwrap());
    blocks.flat_map(str::lines).filter_map(|line| line.strip_prefix("$ ")).collect()
}

fn walk_through(page: &str) {
    let mut scratch = Scratch::new();
    let vendor = Vendor::start(&mut scratch);
    scratch.commit("src/cache.js", include_str!("../../templates/demo/cache.txt"));
    scratch.commit("docs/cache-api.md", include_str!("../../templates/demo/proposal.md"));
    vendor.script(
        "security",
        &[
            json!({"comment": "No.", "concerns": ["The key omits the tenant."], "vote": "CHANGES"}),
            json!({"comment": "Met.", "vote": "READY"}),
        ],
    );
    vendor.script(
        "editor",
        &[json!({"edits": [{"concern": "x", "old": "returns.", "new": "returns, with the tenant's id."}]})],
    );
    assert!(commands(page).len() >= 4);
    for command in commands(page) {
        let run = scratch.exec("sh", &["-c", command], "");
        assert_eq!(run.code, 0, "{command}: {run:?}");
    }
    scratch.run(&["check", "--require", "accepted"]);
}

#[test]
fn the_readme_ends_in_a_decision() {
    walk_through(include_str!("../../README.md"));
}

#[test]
fn the_walk_through_ends_in_a_decision() {
    walk_through(include_str!("../../docs/walkthrough.md"));
}
