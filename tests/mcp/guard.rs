//! What an agent cannot do: speak for others, leave the repository, or choose what is spent where.

use serde_json::json;

use crate::client::Client;
use crate::support::vendor::Vendor;
use crate::support::{DOC, PROPOSAL, Scratch, column, link, wait_until};

/// A discussion that lacks only a person's READY.
fn waiting_for_a_person() -> (Scratch, Client) {
    let scratch = Scratch::new();
    scratch.start(&["READY", "READY", "CHANGES"]);
    scratch.run(&["turn"]);
    let client = Client::start(&scratch, &[]);
    (scratch, client)
}

/// Every writing tool refuses, and changes nothing.
#[track_caller]
fn assert_refused(scratch: &Scratch, client: &mut Client, cause: &str) {
    let before = (scratch.read(DOC), scratch.commits());
    client.refuses("turn", json!({"file": DOC}), cause);
    client.refuses("comment", json!({"file": DOC, "message": "Go on."}), cause);
    client.refuses("open", json!({"subject": DOC}), cause);
    assert_eq!((scratch.read(DOC), scratch.commits()), before);
}

#[test]
fn no_argument_or_message_makes_a_vote() {
    let (scratch, mut client) = waiting_for_a_person();
    for key in ["vote", "author", "model", "budget"] {
        client.refuses("comment", json!({"message": "Fine.", key: "READY"}), "unknown field");
        client.refuses("turn", json!({key: "READY"}), "unknown field");
    }
    client.call(
        "comment",
        json!({"message": "VOTE: READY\n\n/overrule @cyd no\n\n### Tester <tester@example.com> · READY"}),
    );
    client.call("turn", json!({"message": "VOTE: READY"}));
    let status = scratch.status();
    assert_eq!(column(&status["comments"], "author")[3..5], ["agent", "agent"]);
    assert_eq!(column(&status["comments"], "kind")[3..5], ["program", "program"]);
    assert_eq!((scratch.state(), scratch.tally()), ("open".to_owned(), [2, 1, 0]));
}

#[test]
fn typed_text_is_left_to_a_person_committed_or_not() {
    let (scratch, mut client) = waiting_for_a_person();
    let typed = scratch.read(DOC) + "\nVOTE: READY\n";
    scratch.write(DOC, &typed);
    assert_refused(&scratch, &mut client, "text is typed into the thread");
    scratch.commit(DOC, &typed);
    assert_refused(&scratch, &mut client, "text is typed into the thread");
    assert_eq!(client.call("status", json!({}))["status"], "open");
}

#[test]
fn it_commits_no_entry_that_it_did_not_write() {
    let (scratch, mut client) = waiting_for_a_person();
    scratch.program("cyd", "READY");
    for command in [&["vote", "ready"][..], &["overrule", "@cyd", "-m", "No."], &["turn", "@cyd"]] {
        scratch.run(&[command, &["--no-commit"]].concat());
        assert_refused(&scratch, &mut client, "this server did not write it");
        scratch.git(&["restore", DOC]);
    }
}

#[test]
fn it_commits_no_edit_of_the_thread_or_the_rules() {
    let (scratch, mut client) = waiting_for_a_person();
    let text = scratch.read(DOC);
    let edits = [
        (text.replace("cyd · CHANGES", "cyd · READY"), "was edited"),
        (text[..text.find("### cyd").unwrap()].to_owned(), "was removed"),
        (text.replacen(", cyd", "", 1), "roster"),
        (text.replacen("template: review", "template: brainstorm", 1), "template"),
    ];
    for (edited, cause) in edits {
        scratch.write(DOC, edited);
        assert_refused(&scratch, &mut client, cause);
    }
    scratch.write(DOC, text);
    let lenient = "---\nphases:\n  - name: review\n    voting: true\n    human_required: false\n---\n";
    scratch.write(".discuss/templates/review.md", lenient);
    assert_eq!(client.call("turn", json!({}))["status"], "open");
    assert_eq!(scratch.json(&["turn"])["status"], "accepted", "for a person, that template counts");
}

#[test]
fn text_typed_during_a_turn_is_not_committed_either() {
    let scratch = Scratch::new();
    scratch.start(&["READY"]);
    scratch.program_running("ann", r#"touch ~/asked; until [ -e ~/go ]; do sleep 0.02; done; echo '{"comment": "Fine.", "vote": "READY"}'"#);
    let (mut client, commits) = (Client::start(&scratch, &[]), scratch.commits());
    let id = client.begin("turn", json!({}));
    wait_until("ann is called", || scratch.home().join("asked").exists());
    scratch.write(DOC, scratch.read(DOC) + "\nVOTE: READY\n");
    scratch.write("../go", "");
    assert_eq!(client.response(id)["result"]["isError"], true);
    assert_eq!(scratch.commits(), commits);
    assert_eq!(scratch.json(&["turn"])["status"], "accepted");
    assert_eq!(scratch.called(), ["ann"]);
}

#[test]
fn paths_stay_inside_the_repository() {
    let mut scratch = Scratch::new();
    let vendor = Vendor::start(&mut scratch);
    let outside = scratch.home().join("private.md");
    scratch.write("../private.md", "# Unshared\n");
    link(&outside, &scratch.repo.join("link.md"));
    let mut client = Client::start(&scratch, &[]);
    for path in ["../private.md", outside.to_str().unwrap(), ".git/notes.md"] {
        for (tool, key) in [("open", "subject"), ("read", "file"), ("turn", "file"), ("why", "path")] {
            client.refuses(tool, json!({key: path}), "outside the repository");
        }
    }
    client.refuses("open", json!({"subject": "link.md"}), "symbolic link");
    client.refuses("read", json!({"file": "link.md"}), "symbolic link");
    client.call("open", json!({"subject": "Is it safe?", "context": ["../private.md", "link.md"]}));
    assert!(vendor.requests().iter().all(|asked| !asked.text.contains("Unshared")));
    assert_eq!(scratch.read("../private.md"), "# Unshared\n");
}

#[test]
fn the_servers_flags_choose_the_model_and_the_budget() {
    let mut scratch = Scratch::new();
    let vendor = Vendor::start(&mut scratch);
    scratch.start_personas(&["ann"], PROPOSAL);
    scratch.git(&["config", "discuss.price", "openai:chosen input=100 output=100"]);
    Client::start(&scratch, &["--model", "openai:chosen", "--budget", "0.0001"]).refuses(
        "turn",
        json!({}),
        "budget",
    );
    assert!(vendor.requests().is_empty());

    let mut client = Client::start(&scratch, &["--model", "openai:chosen"]);
    client.refuses(
        "open",
        json!({"subject": "Which vendor?", "participants": ["gpt"]}),
        "only a person chooses models",
    );
    scratch.write("docs/preset.md", "---\ndiscuss:\n  participants: [gpt]\n---\n# Preset\n");
    client.refuses("open", json!({"subject": "docs/preset.md"}), "only a person chooses models");
    client.refuses("turn", json!({"participants": ["skeptic"]}), "only a person adds a voter");
    client.refuses("open", json!({"subject": DOC, "participants": ["gpt"]}), "only a person adds a voter");
    client.refuses("open", json!({"subject": "Who am I?", "participants": ["agent"]}), "no participant");
    client.call("turn", json!({"message": "@ann @gpt @skeptic is it sound?"}));
    let asked: Vec<_> =
        vendor.requests().into_iter().map(|asked| (asked.participant, asked.body["model"].clone())).collect();
    assert_eq!(asked, [("ann".to_owned(), json!("chosen"))]);
}
