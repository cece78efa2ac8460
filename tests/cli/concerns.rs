//! Raising, grouping, answering, showing, revising and settling concerns.

use serde_json::{Value, json};

use crate::support::vendor::Vendor;
use crate::support::*;

const CODE: &str = "def key(request):\n    # One entry for each URL.\n    return request.path\n";

fn leak() -> Value {
    json!({"text": "Tenants share cache entries.", "severity": "blocker", "quote": "each response for sixty seconds",
        "detail": "The key has no tenant.", "fix": "Add the tenant to the key.",
        "evidence": [{"path": "cache.py", "line": 1, "quote": "return request.path"}]})
}

fn against(concerns: Value) -> Value {
    json!({"concerns": concerns, "vote": "CHANGES"})
}

/// Two READY, and CHANGES from cyd with these concerns. Gives their ids too.
fn reviewed(concerns: Value) -> (Scratch, Vec<String>) {
    let scratch = Scratch::new();
    scratch.commit("src/cache.py", CODE);
    scratch.start(&["READY"; 3]);
    scratch.program_printing("cyd", &against(concerns));
    scratch.run(&["turn"]);
    scratch.called();
    let ids = column(&scratch.status()["concerns"], "id");
    (scratch, ids)
}

fn line_of(scratch: &Scratch, words: &str) -> usize {
    scratch.read(DOC).lines().position(|line| line.contains(words)).unwrap() + 1
}

#[test]
fn a_blocker_holds_until_a_person_takes_the_risk() {
    let (scratch, ids) = reviewed(json!([leak(), "No rollback."]));
    assert_eq!(scratch.status()["next"], format!("git discuss revise {DOC}"));
    scratch.run(&["vote", "ready"]);
    assert_eq!(scratch.state(), "open");
    scratch.refuses(&["resolve", &ids[0], "--as", "accepted"], "needs a reason");
    scratch.refuses(
        &["resolve", &ids[0], "zzzzzz", "-m", "Both."],
        &format!("Open are: {}, {}.", ids[0], ids[1]),
    );
    scratch.run(&["resolve", &ids[0], &ids[1][..4], "--as", "accepted", "-m", "One tenant until May."]);
    let status = scratch.status();
    assert_eq!(status["metadata"]["status"], "accepted");
    assert_eq!(column(&status["outcome"]["risks"], "reason"), ["One tenant until May."; 2]);
    assert_eq!(
        status["concerns"][0]["settled"],
        json!({"as": "accepted", "by": "Tester", "reason": "One tenant until May."})
    );
    scratch.refuses(&["resolve", DOC, &ids[0], "-m", "Again."], "resolved already");
    scratch.run(&["check", "--require", "accepted"]);
}

#[test]
fn a_passage_follows_edits_and_its_concern_outlives_it() {
    let (scratch, _) = reviewed(json!([leak()]));
    let concern = || scratch.status()["concerns"][0].clone();
    assert_eq!(
        concern()["evidence"],
        json!([{"path": "src/cache.py", "line": 3, "quote": "return request.path", "verified": true}])
    );
    scratch.edit("Keep each response for sixty", "An opening.\n\nKeep each **response**\nfor ninety");
    assert_eq!(concern()["line"], line_of(&scratch, "Keep each"));
    scratch.edit("Keep each **response**\nfor ninety seconds.", "Nothing is stored.");
    assert_eq!([&concern()["passage"], &concern()["open"]], [&json!("gone"), &json!(true)]);
}

#[test]
fn an_id_finds_its_discussion_and_shows_passage_code_and_replies() {
    let (scratch, ids) = reviewed(json!([leak()]));
    scratch.commit("docs/other.md", "# Other\n\nText.\n");
    scratch.run(&["new", "docs/other.md", "@ann"]);
    scratch.run(&["comment", "--on", &ids[0], "-m", "The gateway adds it."]);
    scratch.program_printing("cyd", &json!({"comment": "Not for jobs.", "vote": "CHANGES"}));
    scratch.run(&["turn", DOC]);
    let calls = scratch.calls();
    assert!(calls.len() == 1 && calls[0].callout.contains("The gateway adds it."), "{calls:?}");

    let shown = scratch.run(&["show", &ids[0]]);
    let passage = format!(">{:>5}  Keep each response", line_of(&scratch, "Keep each"));
    for part in [&passage, ">    3      return request.path", "The gateway adds it.", "Not for jobs."] {
        assert!(shown.contains(part), "{part}:\n{shown}");
    }
    assert_eq!(column(&scratch.json(&["show", "cache", &ids[0]])["replies"], "author"), ["Tester", "cyd"]);
    scratch.refuses(&["show", "cache", "zzzzzz"], "Open are");
}

#[test]
fn a_comment_on_a_place_that_is_unclear_says_how_to_choose_and_is_kept() {
    let scratch = Scratch::new();
    scratch.start_with(&["READY"], &format!("{PROPOSAL}\nAnd back all at once.\n"), &[]);
    let [first, second] = ["All at once", "And back"].map(|words| line_of(&scratch, words).to_string());
    let blank = (line_of(&scratch, "And back") - 1).to_string();
    for (flags, cause) in [
        (&["--quote", "at once"][..], format!("one of these lines: {first}, {second}.")),
        (&["--quote", "at once", "--line", "1"], format!("these lines: {first}, {second}.")),
        (&["--quote", "never"], "does not hold".to_owned()),
        (&["--line", "900"], "outside the proposal".to_owned()),
        (&["--line", "0"], "outside the proposal".to_owned()),
        (&["--line", &blank], "has no words".to_owned()),
        (&["--on", "zzzzzz"], "No concern is open".to_owned()),
    ] {
        scratch.refuses(&[&["comment", "-m", "A long thought."], flags].concat(), &cause);
    }
    scratch.run(&["comment", "--quote", "at once", "--line", &second]);
    scratch.run(&[
        "comment",
        "--line",
        &first,
        "--concern",
        "-m",
        "Too risky.",
        "-m",
        "One bad build hits all.",
    ]);
    let status = scratch.status();
    let (comment, concern) = (&status["comments"][0], &status["concerns"][0]);
    assert_eq!((&comment["body"], comment["line"].to_string()), (&json!("A long thought."), second));
    assert_eq!(
        [&concern["text"], &concern["detail"], &concern["quote"]],
        ["Too risky.", "One bad build hits all.", "All at once."]
    );
    assert_eq!(
        [concern["line"].to_string(), status["comments"][1]["line"].to_string()],
        [first.clone(), first]
    );
}

/// Two personas who raise one problem in different words, and bob another one too.
fn with_personas() -> (Scratch, Vendor) {
    let mut scratch = Scratch::new();
    let vendor = Vendor::start(&mut scratch);
    scratch.start_personas(&["ann", "bob"], PROPOSAL);
    vendor.script("ann", &[against(json!(["The key lacks the tenant."]))]);
    vendor.script("bob", &[against(json!([leak(), "No rollback."]))]);
    (scratch, vendor)
}

#[test]
fn one_call_groups_duplicates_and_settling_one_settles_its_group() {
    let (scratch, vendor) = with_personas();
    vendor.answer_with(|asked| {
        let id_of =
            |text: &str| Some(asked.split(&format!(" (new): {text}")).next()?.lines().last()?.to_owned());
        let group = [id_of("The key lacks")?, id_of("Tenants share")?];
        asked.contains(" (new): ").then(|| json!({"groups": [group], "doubts": []}))
    });
    let printed = scratch.run(&["turn"]);
    assert!(
        printed.contains("Tenants share cache entries. (ann, bob)") && !printed.contains("lacks"),
        "{printed}"
    );
    assert_eq!(vendor.requests().len(), 3);
    let concerns = scratch.status()["concerns"].clone();
    let id_of = |text: &str| {
        let found = concerns.as_array().unwrap().iter().find(|concern| concern["text"] == text).unwrap();
        found["id"].as_str().unwrap().to_owned()
    };
    scratch.run(&[
        "resolve",
        &id_of("The key lacks the tenant."),
        "--as",
        "wrong",
        "-m",
        "It is in the path.",
    ]);
    assert_eq!(scratch.tally(), [0, 1, 0], "ann has nothing left, and bob has");

    scratch.edit("All at once.", "A region a day.");
    scratch.run(&["turn"]);
    assert!(vendor.asked("ann").pop().unwrap().text.contains("It is in the path."));
    assert_eq!(scratch.status()["concerns"].as_array().unwrap().len(), 3, "nothing is raised again");
    assert_eq!(vendor.requests().len(), 5, "there is nothing to group");
}

#[test]
fn a_failed_grouping_loses_no_concern() {
    let (scratch, _vendor) = with_personas();
    let printed = scratch.run(&["turn"]);
    assert!(
        ["not grouped", "lacks the tenant", "Tenants share"].iter().all(|part| printed.contains(part)),
        "{printed}"
    );
}

#[test]
fn a_revision_leaves_a_disputed_concern_alone_unless_it_is_named() {
    let (mut scratch, ids) = reviewed(json!([leak(), "No rollback."]));
    let vendor = Vendor::start(&mut scratch);
    let edit = |old: &str, new: &str| json!({"edits": [{"concern": ids[1], "old": old, "new": new}]});
    let listed =
        || vendor.asked("editor").pop().unwrap().text.rsplit("The objections:").next().unwrap().to_owned();
    vendor.script(
        "editor",
        &[edit("All at once.", "With a flag."), edit("sixty", "ten"), edit("sixty", "five")],
    );
    scratch.run(&["comment", "--on", &ids[0], "-m", "The gateway adds it."]);

    let (before, commits) = (scratch.read(DOC), scratch.commits());
    let preview = scratch.run(&["revise", "--dry-run"]);
    assert!(preview.contains("-All at once.\n+With a flag.") && !preview.contains(&ids[0]), "{preview}");
    assert!(listed().contains(&ids[1]) && !listed().contains(&ids[0]));
    assert_eq!((scratch.read(DOC), scratch.commits()), (before, commits));
    scratch.run(&["revise"]);
    assert!(scratch.read(DOC).contains("\nWith a flag.") && vendor.requests().len() == 1);

    scratch.run(&["revise", &ids[0], "--dry-run"]);
    scratch.run(&["revise", &ids[0], "-m", "Five seconds will do."]);
    assert!(listed().contains(&ids[0]) && !listed().contains(&ids[1]) && listed().contains("Five seconds"));
    let text = scratch.read(DOC);
    assert!(
        text.contains("for five seconds")
            && text.contains("Five seconds will do.")
            && !text.contains("Not applied")
    );
}

#[test]
fn a_reply_that_contradicts_itself_is_no_ready_and_no_pass() {
    let scratch = Scratch::new();
    scratch.start(&["READY"]);
    let many: Vec<String> = (0..101).map(|number| format!("Problem {number}.")).collect();
    for reply in [
        r#"{"vote": "REJECT", "vote": "READY"}"#.to_owned(),
        json!({"sentinel": "NO_RESPONSE", "vote": "REJECT"}).to_string(),
        json!({"comment": "VOTE: REJECT", "vote": "READY"}).to_string(),
        json!({"concerns": many, "vote": "READY"}).to_string(),
    ] {
        scratch.program_running("ann", &format!("printf %s {}", shell_words::quote(&reply)));
        scratch.refuses(&["turn"], "every call failed");
    }
    scratch.program_printing("ann", &json!({"concerns": [leak()], "vote": "READY"}));
    scratch.run(&["turn"]);
    assert_eq!(scratch.tally(), [0, 1, 0]);
}

#[test]
fn what_no_reviewer_could_read_is_named_up_to_the_outcome() {
    let scratch = Scratch::new();
    scratch.program("ann", "READY");
    scratch.git(&["checkout", "-qb", "topic"]);
    scratch.commit("logo.png", b"\x89PNG\0\0\0");
    scratch.commit("a.py", "x = 1\n");
    let named = "Not read by the reviewers: `logo.png`.";
    assert!(scratch.run(&["review", "@ann"]).contains(named));
    scratch.run(&["vote", "ready"]);
    let status = scratch.json(&["status"]);
    assert_eq!(
        [&status["unread"], &status["comments"][0]["unread"], &status["outcome"]["unread"]],
        [&json!(["logo.png"]); 3]
    );
    assert!(scratch.read(status["path"].as_str().unwrap()).contains(named));
}

#[test]
fn the_dissent_has_the_whole_objection_and_who_was_for_a_rejected_proposal() {
    let scratch = Scratch::new();
    scratch.start(&["READY"; 3]);
    scratch.run(&["turn"]);
    scratch.run(&["vote", "reject", "-m", "Thanks for this.", "-m", "Finance cannot pay for it."]);
    scratch.run(&["close", "--as", "rejected"]);
    let dissent = &scratch.status()["outcome"]["dissent"];
    assert_eq!(column(dissent, "kind"), ["READY", "READY", "READY", "REJECT"]);
    assert_eq!(dissent[3]["text"], "Thanks for this. Finance cannot pay for it.");
}

#[test]
fn a_concern_counts_however_it_is_typed_and_a_hidden_ready_does_not() {
    let scratch = Scratch::new();
    scratch.start(&["READY"]);
    let forms = [
        "- [ ] CONCERN: A.",
        "### Concern: A.",
        "CONCERN:\n\n- A.",
        "Hm, CONCERN: A.",
        "- ```\n  x\n  ```\nCONCERN: A.",
    ];
    forms.iter().for_each(|form| drop(scratch.run(&["comment", "-m", form])));
    assert_eq!(column(&scratch.status()["concerns"], "text"), forms.map(|_| "A."));
    for hidden in ["<!--\nVOTE: READY\n-->", "{/*\nVOTE: READY\n*/}", "<pre>\nVOTE: READY\n</pre>"] {
        scratch.write(DOC, format!("{}\n{hidden}\n", scratch.read(DOC)));
        scratch.run(&["comment", "-m", "Still thinking."]);
        assert_eq!(scratch.tally(), [0, 0, 0], "{hidden}");
    }
}
