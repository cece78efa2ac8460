//! Both lifecycles, the listing, errors, progress, and the official SDK's client.

use serde_json::{Value, json};

use crate::client::{Client, STATELESS};
use crate::support::vendor::Vendor;
use crate::support::{DOC, PROPOSAL, Scratch, column};

#[test]
fn a_stateless_client_discovers_a_short_listing() {
    let scratch = Scratch::new();
    let mut client = Client::start(&scratch, &[]);
    let found = client.request("server/discover", json!({}))["result"].clone();
    assert!(found["supportedVersions"].as_array().unwrap().contains(&STATELESS.into()), "{found}");
    let listing = client.request("tools/list", json!({}));
    let size = listing.to_string().len() + found["instructions"].as_str().unwrap().len();
    assert!(size < 8000, "{size} bytes");
    let result = &listing["result"];
    assert_eq!(
        column(&result["tools"], "name"),
        ["why", "list", "status", "read", "open", "turn", "comment"]
    );
    assert!(
        result["resultType"] == "complete" && result["ttlMs"].is_u64() && result["cacheScope"].is_string()
    );
    let reads = |tool: &&Value| tool["annotations"]["readOnlyHint"] == true;
    assert_eq!(result["tools"].as_array().unwrap().iter().filter(reads).count(), 4);
    client.hang_up();
}

#[test]
fn a_client_that_opens_with_initialize_runs_a_turn() {
    for version in ["2024-11-05", "2025-11-25"] {
        let scratch = Scratch::new();
        scratch.start(&["READY"]);
        let mut client = Client::start(&scratch, &[]);
        let hello = client.initialize(version);
        assert_eq!(
            (&hello["protocolVersion"], &hello["serverInfo"]["name"]),
            (&version.into(), &"git-discuss".into())
        );
        let result = &client.request("tools/call", json!({"name": "turn"}))["result"];
        let report: Value = serde_json::from_str(result["content"][0]["text"].as_str().unwrap()).unwrap();
        assert_eq!(report["responses"][0]["vote"], "READY");
        client.hang_up();
    }
}

#[test]
fn mistakes_are_errors_that_the_server_outlives() {
    let mut scratch = Scratch::new();
    scratch.start(&["READY"]);
    let mut client = Client::start(&scratch, &[]);
    client.refuses("status", json!({"file": "docs/cach.md"}), "hint: Did you mean docs/cache.md?");
    client.refuses("why", json!({}), "`paths` is missing");
    client.refuses("read", json!({"from": -1}), "wrong arguments");
    client.refuses("open", json!({}), "either `subject` or `range`");
    assert_eq!(client.request("tools/call", json!({"name": "overrule"}))["error"]["code"], -32602);
    client.write("not JSON");
    assert_eq!(client.call("status", json!({"file": null}))["path"], DOC);

    scratch.enter("bin");
    Client::start(&scratch, &[]).refuses("list", json!({}), "not inside a git repository");
}

#[test]
fn progress_names_each_destination_and_reply_before_the_result() {
    let mut scratch = Scratch::new();
    Vendor::start(&mut scratch);
    scratch.start_personas(&["ann", "bob"], PROPOSAL);
    let mut client = Client::start(&scratch, &[]);
    let id = client.begin("turn", json!({}));
    client.value(id);
    let steps: Value = client.others.drain(..).map(|message| message["params"].clone()).collect();
    let said = column(&steps, "message");
    assert!(
        said[0].starts_with("ann: sending to openai:mock") && said.contains(&"bob: READY".to_owned()),
        "{said:?}"
    );
    for (place, step) in (1..).zip(steps.as_array().unwrap()) {
        assert!(step["progressToken"] == id && step["progress"].as_f64() == Some(f64::from(place)), "{step}");
    }
    client.hang_up();
    assert_eq!(client.others, [] as [Value; 0]);
}

#[test]
fn hooks_and_programs_reach_neither_stdout_nor_stdin() {
    let scratch = Scratch::new();
    scratch.start(&["READY", "READY"]);
    scratch.program_running("bob", "echo noise; echo noise >&2");
    for hook in ["pre-commit", "post-commit"] {
        scratch.script(&format!(".git/hooks/{hook}"), "cat > /dev/null; echo noise");
    }
    let mut client = Client::start(&scratch, &["--json"]);
    let report = client.call("turn", json!({}));
    assert!(
        report["commit"].is_string() && report["failures"][0].as_str().unwrap().starts_with("@bob"),
        "{report}"
    );
    client.hang_up();
}

#[test]
#[ignore = "needs the official SDK: MCP_PYTHON is a Python with PyPI's mcp"]
fn the_official_client_runs_a_turn() {
    let python = std::env::var("MCP_PYTHON").expect("MCP_PYTHON");
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/mcp/sdk_client.py");
    for (mode, version) in [("auto", STATELESS), ("legacy", "2025-11-25")] {
        let mut scratch = Scratch::new();
        Vendor::start(&mut scratch);
        scratch.start_personas(&["ann", "bob"], PROPOSAL);
        let run = scratch.exec(&python, &[script, mode], "");
        assert_eq!(run.code, 0, "{}", run.stderr);
        let seen: Value = serde_json::from_str(&run.stdout).unwrap();
        assert_eq!(seen["version"], version);
        assert_eq!(column(&seen["report"]["responses"], "vote"), ["READY", "READY"]);
        assert!(seen["progress"].as_array().unwrap().contains(&"ann: READY".into()), "{seen}");
        assert_eq!(scratch.bodies(), ["Is it sound?", "Remark by ann.", "Remark by bob."]);
        scratch.assert_clean();
    }
}
