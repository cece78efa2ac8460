//! One call tells an agent what holds for the files that it is about to change.

use serde_json::json;

use crate::client::Client;
use crate::support::{Scratch, column};

#[test]
fn why_gives_what_holds_now_and_the_exceptions() {
    let scratch = Scratch::new();
    let record = |status: &str, rule: &str| format!("# Rule\n\nStatus: {status}\n\n## Decision\n\n{rule}\n");
    scratch.commit("src/a.py", "poll()\n");
    scratch.commit("adr/1.md", record("Superseded by ADR 2", "Poll in `src/a.py`."));
    scratch.commit("adr/2.md", record("Accepted", "Push from an outbox."));
    scratch.git(&["checkout", "-qb", "topic"]);
    scratch.commit("src/b.py", "send()\n");
    let departure = json!({"text": "It skips the outbox.", "at": "src/b.py:1", "decision": "adr/2.md"});
    scratch.program_printing("ann", &json!({"concerns": [departure], "vote": "CHANGES"}));
    let raised = column(&scratch.json(&["review", "@ann"])["open_concerns"], "id");
    scratch.run(&["resolve", &raised[0], "--as", "accepted", "-m", "Alerts cannot wait."]);

    let found = Client::start(&scratch, &[]).call("why", json!({"paths": ["src/a.py", "src/b.py"]}));
    let of = |path: &str| found["discussions"].as_array().unwrap().iter().find(|item| item["path"] == path);
    assert_eq!(
        of("adr/1.md").unwrap()["in_its_place"],
        json!({"path": "adr/2.md", "summary": "Push from an outbox."})
    );
    assert_eq!(column(&of("adr/2.md").unwrap()["exceptions"], "reason"), ["Alerts cannot wait."]);
}
