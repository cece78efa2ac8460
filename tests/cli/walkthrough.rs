//! Runs the commands that the README and the walk-through show, and looks for the output shown.

use serde_json::json;

use crate::support::vendor::Vendor;
use crate::support::*;

const LEAK: &str = "One tenant would be served another's invoices.";
const SIZE: &str = "Nothing limits the cache's size.";
/// The ids that the pages give those concerns.
const SHOWN_IDS: [(&str, &str); 2] = [("h9cxj8", LEAK), ("me9wq5", SIZE)];

struct Shown<'a> {
    /// What stands before the `$`.
    user: &'a str,
    command: &'a str,
    output: Vec<&'a str>,
}

fn commands(page: &str) -> Vec<Shown<'_>> {
    let blocks = page.split("```console\n").skip(1).map(|block| block.split("```").next().unwrap());
    let mut shown: Vec<Shown<'_>> = Vec::new();
    for line in blocks.flat_map(str::lines).filter(|line| !["", "…"].contains(line)) {
        match line.split_once("$ ").filter(|(user, _)| !user.contains(' ')) {
            Some((user, command)) => shown.push(Shown { user, command, output: Vec::new() }),
            None => shown.last_mut().unwrap().output.push(line),
        }
    }
    shown
}

/// The text with the ids that this run has given.
fn with_real_ids(scratch: &Scratch, text: &str) -> String {
    let status = scratch.exec(BINARY, &["status", "--json"], "").stdout;
    let concerns = serde_json::from_str::<serde_json::Value>(&status).unwrap()["concerns"].take();
    concerns.as_array().into_iter().flatten().fold(text.to_owned(), |text, concern| {
        let (shown, _) = SHOWN_IDS.iter().find(|(_, said)| concern["text"] == *said).unwrap();
        text.replace(shown, concern["id"].as_str().unwrap())
    })
}

fn script(vendor: &Vendor) {
    vendor.answer_with(|asked| asked.contains(" (new): ").then(|| json!({"groups": []})));
    let leak = json!({"text": LEAK, "severity": "blocker", "quote": "under the key that cacheKey",
        "detail": "The key has the method, path and query, but not the tenant.", "fix": "Add the tenant's id to the key.",
        "evidence": [{"path": "src/cache.js", "line": 3, "quote": "request.path"}]});
    let size =
        json!({"text": SIZE, "quote": "Keep each response in memory", "fix": "Cap the number of entries."});
    let answer = "A client that varies its query could still fill the memory.";
    vendor.script("security", &[json!({"concerns": [leak], "vote": "CHANGES"})]);
    vendor.script("pragmatist", &[json!({"vote": "READY"})]);
    vendor.script(
        "architect",
        &[
            json!({"concerns": [size], "vote": "CHANGES"}),
            json!({"comment": answer, "vote": "CHANGES"}),
            json!({"vote": "CHANGES"}),
        ],
    );
    let edit = json!({"concern": "security", "old": "returns.", "new": "returns, with the tenant's id."});
    vendor.script("editor", &[json!({"edits": [edit]})]);
}

fn walk_through(page: &str) {
    let mut scratch = Scratch::new();
    let vendor = Vendor::start(&mut scratch);
    scratch.commit("src/cache.js", include_str!("../../templates/demo/cache.txt"));
    scratch.commit("docs/cache-api.md", include_str!("../../templates/demo/proposal.md"));
    script(&vendor);
    assert!(commands(page).len() >= 4);
    for Shown { user, command, output } in commands(page) {
        let name = if user == "reviewer" { "Reviewer" } else { "Author" };
        scratch.git(&["config", "user.name", name]);
        scratch.git(&["config", "user.email", &format!("{}@example.com", name.to_lowercase())]);
        if command.contains("revise") {
            vendor.script(
                "security",
                &[json!({"resolved": [with_real_ids(&scratch, "h9cxj8")], "vote": "READY"})],
            );
        }
        let run = scratch.exec("sh", &["-c", &with_real_ids(&scratch, command)], "");
        assert_eq!(run.code, 0, "{command}: {run:?}");
        let mut printed = run.stdout.lines();
        for line in with_real_ids(&scratch, &output.join("\n")).lines() {
            assert!(printed.any(|printed| printed == line), "{command} lacks:\n{line}\n{}", run.stdout);
        }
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
