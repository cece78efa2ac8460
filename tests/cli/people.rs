//! Named reviewers, questions to people, and `list --mine`.

use serde_json::{Value, json};

use crate::support::*;

const DANA: &str = "dana.lee@example.com";

fn act_as(scratch: &Scratch, name: &str, email: &str) {
    scratch.git(&["config", "user.name", name]);
    scratch.git(&["config", "user.email", email]);
}

fn as_dana(scratch: &Scratch) {
    act_as(scratch, "Dana Lee", "Dana.Lee@Example.com");
}

fn as_author(scratch: &Scratch) {
    act_as(scratch, "Tester", "tester@example.com");
}

fn mine(scratch: &Scratch) -> Vec<String> {
    column(&scratch.json(&["list", "--mine"]), "path")
}

/// Three READY from programs, and Dana's missing.
fn waiting_for_dana() -> Scratch {
    let scratch = Scratch::new();
    scratch.start_with(&["READY"; 3], PROPOSAL, &["--reviewer", "Dana Lee <DANA.lee@example.com>"]);
    scratch.run(&["turn"]);
    assert_eq!(scratch.called(), PANEL);
    scratch
}

#[test]
fn no_majority_decides_without_a_named_reviewer() {
    let scratch = waiting_for_dana();
    let report = scratch.json(&["vote", "ready"]);
    assert_eq!(
        report["consensus"]["reason"],
        format!("4 of 5 READY (2/3 needed). Waiting for READY from {DANA}.")
    );
    assert_eq!((&report["next"], mine(&scratch).len()), (&Value::Null, 0));
    scratch.git(&["remote", "add", "origin", "../elsewhere"]);
    assert_eq!(scratch.status()["next"], "git discuss sync");
    assert!(scratch.run(&["status"]).contains(&format!("{DANA}  no vote  person")));

    as_dana(&scratch);
    assert_eq!(mine(&scratch), [DOC]);
    assert_eq!(scratch.status()["next"], format!("git discuss vote {DOC} ready"));
    scratch.run(&["vote", "changes", "-m", "Too long."]);
    assert!(mine(&scratch).is_empty());
    scratch.edit("sixty", "ten");
    assert_eq!(mine(&scratch), [DOC]);
    scratch.run(&["turn"]);
    scratch.run(&["vote", "ready"]);
    assert_eq!((scratch.state(), mine(&scratch).len()), ("accepted".to_owned(), 0));
    scratch.run(&["check", "--require", "accepted"]);

    let by = "Dana Lee (person); ann, bob, cyd (programs)";
    assert!(scratch.read(DOC).contains(&format!("> READY: {by}.")));
    assert!(scratch.run(&["status", DOC]).contains(by));
    assert_eq!(scratch.status()["outcome"]["people"], json!(["Dana Lee"]));
    assert!(scratch.git(&["log", "-1", "--format=%b"]).contains("- Dana Lee (person) READY (was CHANGES)"));
    assert!(scratch.run(&["log", DOC]).contains("Dana Lee (person) READY"));
    scratch.edit("ten", "five");
    assert_eq!(mine(&scratch), [DOC]);
}

#[test]
fn a_reviewer_who_never_voted_can_be_overruled() {
    let scratch = waiting_for_dana();
    scratch.run(&["overrule", "@dana.lee", "-m", "On leave until May."]);
    assert_eq!(scratch.state(), "open");
    scratch.run(&["vote", "ready"]);
    assert_eq!(scratch.state(), "accepted");
    scratch.run(&["check", "--require", "accepted"]);
    assert!(scratch.read(DOC).contains(&format!("Decided without {DANA}, overruled by Tester (On leave")));
    as_dana(&scratch);
    assert!(mine(&scratch).is_empty());
}

#[test]
fn a_decision_that_lacks_its_reviewers_vote_fails_the_check() {
    let scratch = waiting_for_dana();
    scratch.run(&["vote", "ready"]);
    as_dana(&scratch);
    scratch.run(&["vote", "ready"]);
    let status = scratch.status();
    let own = status["comments"].as_array().unwrap().last().unwrap()["id"].as_str().unwrap();
    scratch.edit(&format!(",{own}"), "");
    assert!(scratch.exits(1, &["check", "--require", "accepted"]).stdout.contains("it is open"));
}

#[test]
fn a_reviewer_is_their_address_through_the_mailmap() {
    let scratch = waiting_for_dana();
    scratch.commit(".mailmap", format!("Dana Lee <dana@new.example> <{DANA}>\n"));
    act_as(&scratch, "D", "dana@new.example");
    assert_eq!(mine(&scratch), [DOC]);
    assert!(scratch.json(&["open", DOC, "--reviewer", "dana@new.example"])["commit"].is_null());
    scratch.run(&["vote", "ready"]);
    scratch.commit(".mailmap", "Dana Lee <dana@third.example> Dana Lee <dana@new.example>\n");
    scratch.run(&["check", "--require", "accepted"]);
}

#[test]
fn a_reviewer_can_join_later_and_only_by_an_address() {
    let scratch = Scratch::new();
    scratch.start(&["READY"]);
    scratch.refuses(&["open", DOC, "--reviewer", "dana"], "`dana` is no e-mail address");
    scratch.refuses(&["open", DOC, DANA], "--reviewer");
    scratch.run(&["open", DOC, "--reviewer", DANA]);
    assert_eq!(scratch.status()["metadata"]["participants"], json!(["ann", DANA]));
    assert_eq!(scratch.called(), ["ann"]);
    scratch.assert_clean();
    scratch.run(&["doctor", DOC]);
    scratch.run(&["close"]);
    scratch.refuses(&["open", DOC, "--reviewer", "eve@example.com"], "reopen");
}

#[test]
fn a_templates_people_stay_on_a_roster_that_names_its_panel() {
    let scratch = Scratch::new();
    let template =
        format!("---\nparticipants: [skeptic, {DANA}]\nphases:\n  - {{name: one, voting: true}}\n---\n");
    scratch.commit(".discuss/templates/signed.md", template);
    scratch.start_with(&["READY"], PROPOSAL, &["--template", "signed"]);
    assert_eq!(scratch.status()["metadata"]["participants"], json!(["ann", DANA]));
}

#[test]
fn a_question_to_a_person_waits_for_them_and_calls_nobody() {
    let scratch = Scratch::new();
    scratch.start(&["READY"]);
    as_dana(&scratch);
    scratch.run(&["turn", "-m", "I have read it."]);
    scratch.calls();
    for handle in ["Dana", "dana.lee", "dana-lee", DANA] {
        as_author(&scratch);
        let question = format!("@{handle}, is a minute safe?");
        let report = scratch.json(&["turn", "-m", &question]);
        assert_eq!(report["awaited"][0]["question"], json!({"by": "Tester", "text": question}));
        assert_eq!((scratch.called().len(), mine(&scratch).len()), (0, 0), "{handle}");
        as_dana(&scratch);
        assert!(scratch.run(&["list", "--mine"]).contains(&format!("Tester asks: {question}")));
        assert_eq!(scratch.status()["next"], format!("git discuss comment {DOC} -m ANSWER"));
        scratch.run(&["turn", "-m", "It is."]);
        assert_eq!((scratch.called().len(), mine(&scratch).len()), (1, 0));
    }

    as_author(&scratch);
    scratch.refuses(&["turn", "@dana"], "@dana is a person");
    scratch.run(&["turn", "@dana", "-m", "And an hour?"]);
    assert_eq!(
        (scratch.called().len(), scratch.bodies().pop().unwrap()),
        (0, "@dana And an hour?".to_owned())
    );
    scratch.run(&["turn", "@dana", "@ann", "-m", "And a day?"]);
    assert_eq!(scratch.called(), ["ann"]);
    scratch.run(&["close"]);
    as_dana(&scratch);
    assert!(mine(&scratch).is_empty());
}

#[test]
fn an_answer_to_a_persons_concern_waits_for_them() {
    let scratch = Scratch::new();
    scratch.start(&["READY"]);
    as_dana(&scratch);
    let report = scratch.json(&["comment", "--concern", "-m", "No rollback."]);
    as_author(&scratch);
    scratch.run(&[
        "comment",
        "--on",
        report["open_concerns"][0]["id"].as_str().unwrap(),
        "-m",
        "A flag does it.",
    ]);
    as_dana(&scratch);
    assert_eq!(scratch.json(&["list", "--mine"])[0]["awaited"]["question"]["text"], "A flag does it.");
}

#[test]
fn the_stages_keep_a_concern_whole_and_wait_for_blockers_and_reviewers() {
    let scratch = Scratch::new();
    scratch.commit("src/cache.py", "def key(request):\n    return request.path\n");
    scratch.start_with(&["READY"; 3], PROPOSAL, &["--reviewer", DANA]);
    let leak = json!({"text": "Tenants share entries.", "severity": "blocker", "quote": "sixty seconds", "fix": "Add it.",
        "detail": "The key has no tenant.", "evidence": [{"path": "src/cache.py", "line": 1, "quote": "request.path"}]});
    scratch.program_printing("cyd", &json!({"concerns": [leak], "vote": "CHANGES"}));
    let stage = |args: &[&str], input: &str| {
        let run = scratch.exec(BINARY, &[&["stage"], args].concat(), input);
        assert_eq!(run.code, 0, "{run:?}");
        run.stdout
    };
    let value = |text: &str| serde_json::from_str::<Value>(text).unwrap();
    let parsed = || stage(&["parse"], &scratch.read(DOC));
    let promotes = || value(&stage(&["promote"], &stage(&["count"], &parsed())))["should_promote"] == true;

    let mut replies = json!(PANEL.map(|name| value(&stage(&["call", name], &scratch.read(DOC)))));
    replies[0]["unread"] = json!(["logo.png"]);
    scratch.write("../replies.json", replies.to_string());
    scratch.commit(DOC, stage(&["append", "--responses", "../replies.json"], &scratch.read(DOC)));
    let status = value(&parsed());
    let concern = &status["concerns"][0];
    assert_eq!((&status["unread"], &concern["evidence"][0]["line"]), (&json!(["logo.png"]), &json!(2)));
    assert!(["severity", "quote", "detail", "fix"].iter().all(|key| concern[key] == leak[key]), "{concern}");

    let id = concern["id"].as_str().unwrap();
    scratch.run(&["comment", "--on", id, "-m", "Is it so?"]);
    assert_eq!(value(&stage(&["route"], &parsed()))["participants_to_call"], json!(["cyd"]));
    let agrees_with_status = |words: &str| {
        let consensus = &value(&stage(&["count"], &parsed()))["consensus"];
        assert_eq!(*consensus, scratch.status()["consensus"]);
        assert!(consensus["reason"].as_str().unwrap().contains(words) && !promotes(), "{consensus}");
    };
    scratch.run(&["vote", "ready"]);
    agrees_with_status(&format!("The blocker {id} from cyd is open"));
    scratch.run(&["resolve", id, "--as", "wrong", "-m", "The gateway adds it."]);
    agrees_with_status(&format!("3 of 4 READY (2/3 needed). Waiting for READY from {DANA}"));
}
