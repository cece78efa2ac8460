//! What the tools do, and how much they return.

use serde_json::{Value, json};

use crate::client::Client;
use crate::support::vendor::Vendor;
use crate::support::{DOC, PROPOSAL, Scratch, column};

#[test]
fn an_agent_takes_a_proposal_to_a_decision_that_why_finds() {
    let mut scratch = Scratch::new();
    let vendor = Vendor::start(&mut scratch);
    let objection = json!({"comment": "CONCERN: the key omits the tenant.", "vote": "CHANGES"});
    vendor.script("security", &[objection, json!({"comment": "Mended.", "vote": "READY"})]);
    vendor.script(
        "architect",
        &["CHANGES", "READY"].map(|vote| json!({"comment": "See above.", "vote": vote})),
    );
    scratch.commit("src/cache.rs", "fn key() {}\n");
    scratch.write(DOC, PROPOSAL);
    // Paths are from the root, wherever the server is started.
    scratch.enter("repo/src");
    let mut client = Client::start(&scratch, &[]);
    scratch.enter("repo");

    let first = client.call(
        "open",
        json!({"subject": DOC, "participants": ["architect", "@security"], "context": ["src"]}),
    );
    assert_eq!(column(&first["responses"], "vote"), ["CHANGES", "CHANGES"]);
    assert_eq!(first["open_concerns"][0]["text"], "the key omits the tenant.");
    assert!(first["next"].as_str().unwrap().starts_with("Edit the proposal"), "{first}");
    assert!(vendor.asked("security")[0].text.contains("fn key()"));

    scratch.edit("sixty seconds", "sixty seconds per tenant");
    let second =
        client.call("turn", json!({"file": first["path"], "message": "The key has the tenant now."}));
    assert_eq!(second["vote_summary"]["READY"], 2);
    assert!(second["next"].as_str().unwrap().starts_with("A person must"), "{second}");
    assert_eq!(client.call("status", json!({}))["consensus"]["reached"], false);
    scratch.assert_clean();

    scratch.run(&["vote", "ready"]);
    let reason = &client.call("why", json!({"path": "src/cache.rs"}))["discussions"][0];
    assert_eq!((&reason["path"], &reason["outcome"]["status"]), (&DOC.into(), &"accepted".into()));
    assert_eq!(reason["outcome"]["dissent"][0]["author"], "security");
    let all = client.call("why", json!({"paths": ["README.md", "src/cache.rs"]}));
    assert_eq!(json!([all["total"], all["discussions"][0]["in_force"]]), json!([1, true]));
    assert_eq!(client.call("why", json!({"path": "README.md"})), json!({"total": 0}));
    assert_eq!(client.call("list", json!({"search": "per tenant", "status": "accepted"}))["total"], 1);
    assert_eq!(client.call("list", json!({"status": "open"}))["total"], 0);
}

#[test]
fn it_opens_a_question_and_a_branch() {
    let mut scratch = Scratch::new();
    let vendor = Vendor::start(&mut scratch);
    scratch.git(&["switch", "-qc", "work"]);
    scratch.commit("src/new.rs", "fn brand_new() {}\n");
    let mut client = Client::start(&scratch, &[]);
    let review = client.call("open", json!({"range": "main", "participants": ["security"]}));
    assert_eq!(review["path"], "discussions/review-work.md");
    assert!(vendor.asked("security")[0].text.contains("brand_new"));
    let question = client.call(
        "open",
        json!({"subject": "Postgres or SQLite?\n\nWe have one writer.", "template": "question"}),
    );
    assert!(
        client.call("read", json!({"file": question["path"]}))["proposal"]
            .as_str()
            .unwrap()
            .ends_with("one writer.")
    );
    assert_eq!(column(&client.call("list", json!({}))["discussions"], "path").len(), 2);
    scratch.assert_clean();
}

#[test]
fn a_draft_reviews_uncommitted_work_and_writes_nothing() {
    let mut scratch = Scratch::new();
    let vendor = Vendor::start(&mut scratch);
    scratch.write("src/new.rs", "fn brand_new() {}\n");
    let mut client = Client::start(&scratch, &[]);
    let review = client.call("open", json!({"draft": true, "participants": ["security"]}));
    assert_eq!(column(&review["responses"], "participant"), ["security"]);
    assert!(vendor.asked("security")[0].text.contains("brand_new"));
    assert_eq!((scratch.commits(), scratch.git(&["status", "--porcelain"])), (1, "?? src/".to_owned()));
}

#[test]
fn results_stay_small_on_a_long_thread() {
    let scratch = Scratch::new();
    scratch.start(&["READY"]);
    let replies: Value = (1..=300).map(|number| json!({"participant": "ann", "comment": format!("CONCERN: number {number}\n\n{}", "word ".repeat(1000))})).collect();
    scratch.write("../replies.json", replies.to_string());
    let appended = scratch.exec(
        "git",
        &["discuss", "stage", "append", "--responses", "../replies.json"],
        &scratch.read(DOC),
    );
    scratch.commit(DOC, appended.stdout);
    scratch.program_printing("ann", &json!({"comment": "word ".repeat(100_000), "vote": "CHANGES"}));

    let mut client = Client::start(&scratch, &[]);
    for (tool, arguments, limit) in [
        ("turn", json!({"participants": ["ann"]}), 50_000),
        ("status", json!({}), 4000),
        ("read", json!({}), 50_000),
    ] {
        let size = client.call(tool, arguments).to_string().len();
        assert!(size < limit, "{tool} returned {size} bytes");
    }
    assert_eq!(client.call("status", json!({}))["more_concerns"], 280);
    let page = client.call("read", json!({"from": 42}));
    assert_eq!((&page["total"], &page["entries"][9]["number"]), (&301.into(), &51.into()));
    assert!(page["entries"][0]["text"].as_str().unwrap().starts_with("CONCERN: number 42\n"));
    assert_eq!(client.call("read", json!({"from": 999})), json!({"path": DOC, "total": 301}));
}

#[test]
fn calls_at_once_lose_nothing() {
    let scratch = Scratch::new();
    scratch.start(&["READY"]);
    let mut client = Client::start(&scratch, &[]);
    let mut ids: Vec<u64> =
        (0..8).map(|number| client.begin("comment", json!({"message": format!("Note {number}.")}))).collect();
    ids.push(client.begin("turn", json!({})));
    ids.into_iter().for_each(|id| drop(client.value(id)));
    assert_eq!(scratch.bodies().len(), 9);
    scratch.assert_clean();
}

#[test]
fn a_failed_commit_is_finished_by_the_same_call() {
    let scratch = Scratch::new();
    scratch.start(&["READY"]);
    scratch.script(".git/hooks/pre-commit", "echo not today; exit 1");
    let mut client = Client::start(&scratch, &[]);
    assert!(client.refuses("turn", json!({}), "not today").contains("hint: Nothing is lost"));
    scratch.script(".git/hooks/pre-commit", "true");
    assert_eq!(client.call("turn", json!({}))["responses"][0]["vote"], "READY");
    assert_eq!(scratch.called(), ["ann"]);
    scratch.assert_clean();
}
