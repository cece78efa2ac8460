//! An agent reads and answers concerns, and settles none.

use serde_json::{Value, json};

use crate::client::Client;
use crate::support::{DOC, PROPOSAL, Scratch, column};

fn leak() -> Value {
    json!({"text": "Tenants share entries.", "severity": "blocker", "quote": "sixty seconds", "fix": "Add the tenant.",
        "detail": "The key has none.", "evidence": [{"path": "src/cache.py", "line": 2, "quote": "request.path"}]})
}

#[test]
fn concerns_come_ranked_and_once_and_are_read_and_answered_by_id() {
    let scratch = Scratch::new();
    scratch.commit("src/cache.py", "def key(request):\n    return request.path\n");
    scratch.start(&["READY"; 3]);
    let typo = json!({"text": "A typo.", "severity": "minor"});
    scratch.program_printing("bob", &json!({"concerns": [typo, leak()], "vote": "CHANGES"}));
    scratch.program_printing("cyd", &json!({"concerns": [leak()], "vote": "CHANGES"}));
    let mut client = Client::start(&scratch, &[]);

    let open = client.call("turn", json!({}))["open_concerns"].clone();
    assert_eq!(column(&open, "severity"), ["blocker", "minor"]);
    let (worst, id) = (&open[0], &open[0]["id"]);
    assert_eq!(
        json!([worst["also_by"], worst["blocks"], worst["fix"]]),
        json!([["cyd"], true, "Add the tenant."])
    );
    let listed = &client.call("status", json!({}))["open_concerns"][0];
    assert_eq!((&listed["id"], &listed["fix"]), (id, &Value::Null));

    scratch.calls();
    client.call("comment", json!({"on": id, "message": "The gateway adds it.\n\nVOTE: READY"}));
    client.call("turn", json!({}));
    assert_eq!(scratch.called(), ["bob", "cyd"]);
    let read = &client.call("read", json!({"concern": id}))["concern"];
    assert_eq!(column(&read["excerpts"], "path"), [DOC, "src/cache.py"]);
    assert_eq!(read["excerpts"][1]["text"], " 1 def key(request):\n>2     return request.path");
    assert_eq!((&read["replies"][0]["author"], &read["open"]), (&json!("agent"), &json!(true)));
    assert_eq!(scratch.tally(), [1, 2, 0]);

    client.refuses("read", json!({"concern": "zzzzzz"}), id.as_str().unwrap());
    client.refuses("comment", json!({"on": id, "message": "No.", "as": "wrong"}), "unknown field");
    client.refuses("comment", json!({"quote": "not there", "message": "Hm."}), "does not hold");
    client.call("comment", json!({"quote": "All at once", "message": "A flag would be safer."}));
    assert_eq!(column(&scratch.status()["comments"], "quote").pop().unwrap(), "All at once");
    scratch.assert_clean();
}

#[test]
fn the_longest_concerns_stay_small() {
    let scratch = Scratch::new();
    scratch.commit("src/cache.py", "request.path ".repeat(5000));
    scratch.start(&["READY"]);
    let long = |number: usize| {
        let mut concern = leak();
        concern["text"] = format!("{number} {}", "text ".repeat(190)).into();
        concern["detail"] = "word ".repeat(if number == 0 { 40_000 } else { 1000 }).into();
        concern
    };
    scratch.program_printing("ann", &json!({"concerns": (0..60).map(long).collect::<Vec<_>>()}));
    let mut client = Client::start(&scratch, &[]);
    let report = client.call("turn", json!({}));
    assert_eq!(report["more_concerns"], 40);
    let read = client.call("read", json!({"concern": report["open_concerns"][0]["id"]}));
    assert!(report.to_string().len() < 50_000 && read.to_string().len() < 12_000);
}

#[test]
fn an_agent_names_a_reviewer_and_lists_what_waits_for_its_user() {
    let scratch = Scratch::new();
    scratch.program("ann", "READY");
    scratch.commit("docs/logo.png", [0x89, b'P', b'N', b'G', 0, 0]);
    scratch.commit(DOC, format!("{PROPOSAL}\nSee [the logo](logo.png).\n"));
    let mut client = Client::start(&scratch, &[]);
    let open = |reviewer: &str| json!({"subject": DOC, "participants": ["ann"], "reviewers": [reviewer]});
    let report = client.call("open", open("dana@example.com"));
    assert_eq!(
        json!([report["awaited"][0]["email"], report["unread"]]),
        json!(["dana@example.com", ["docs/logo.png"]])
    );
    assert_eq!(client.call("list", json!({"mine": true}))["total"], 0);
    client.call("open", open("tester@example.com"));
    assert_eq!(client.call("list", json!({"mine": true}))["discussions"][0]["awaited"]["vote"], true);
    assert_eq!(client.call("list", json!({"mine": true, "search": "sixty"}))["total"], 1);
    scratch.assert_clean();
}
