//! What `diff`, `sync`, `log` and a callout tell their reader.

use serde_json::json;

use crate::support::*;

/// Bob has pushed a REJECT that this clone has yet to fetch.
fn behind_a_colleague() -> Scratch {
    let mut scratch = Scratch::new();
    scratch.start(&["READY"]);
    scratch.run(&["turn"]);
    scratch.git(&["clone", "-q", "--bare", ".", "../remote"]);
    scratch.git(&["remote", "add", "origin", "../remote"]);
    scratch.git(&[
        "clone",
        "-q",
        "-c",
        "user.name=Bob",
        "-c",
        "user.email=bob@example.com",
        "../remote",
        "../bob",
    ]);
    scratch.enter("bob");
    scratch.run(&["vote", "reject", "-m", "Too dear.", "--push"]);
    scratch.enter("repo");
    scratch
}

#[test]
fn sync_says_whether_it_merged_and_whether_it_pushed() {
    let mut scratch = behind_a_colleague();
    let first_line = |scratch: &Scratch| scratch.run(&["sync"]).lines().next().unwrap().to_owned();
    assert_eq!(first_line(&scratch), "Merged new commits from main on origin. There was nothing to push.");
    assert_eq!(first_line(&scratch), "In step with main on origin. There was nothing to merge or push.");
    scratch.run(&["comment", "-m", "Why?"]);
    assert_eq!(first_line(&scratch), "Pushed to main on origin. There was nothing to merge.");
    scratch.enter("bob");
    scratch.run(&["comment", "-m", "Memory."]);
    assert_eq!(first_line(&scratch), "Merged new commits from main on origin, and pushed yours.");
    scratch.git(&["switch", "-qc", "new"]);
    assert_eq!(scratch.json(&["sync"])["pushed"], true);
    assert_eq!(scratch.json(&["sync"])["pushed"], false);
}

#[test]
fn sync_says_what_arrived_and_diff_shows_it_whatever_its_time() {
    let scratch = behind_a_colleague();
    scratch.run(&["comment", "-m", "Any news?"]);
    assert!(
        scratch.run(&["sync"]).contains("docs/cache.md: Bob · REJECT\nNext: git discuss diff docs/cache.md")
    );
    assert_eq!(scratch.json(&["sync"])["arrived"], json!([]));
    scratch.git(&["mv", DOC, "docs/moved.md"]);
    scratch.git(&["commit", "-qm", "Move it"]);
    assert_eq!(column(&scratch.json(&["diff"])["entries"], "body"), ["Too dear."]);
    scratch.run(&["comment", "-m", "Seen."]);
    assert_eq!(scratch.json(&["diff"])["entries"], json!([]));
}

#[test]
fn a_push_that_merges_says_what_arrived() {
    let scratch = behind_a_colleague();
    assert!(
        scratch
            .run(&["comment", "-m", "Any news?", "--push"])
            .contains("Arrived in docs/cache.md: Bob · REJECT")
    );
}

#[test]
fn diff_shows_what_a_rebase_has_put_below_my_comment() {
    let scratch = behind_a_colleague();
    scratch.run(&["init"]);
    scratch.run(&["comment", "-m", "Any news?"]);
    scratch.git(&["pull", "-q", "--rebase", "--autostash", "origin", "main"]);
    assert_eq!(column(&scratch.json(&["diff"])["entries"], "body"), ["Too dear."]);
}

#[test]
fn log_has_every_move_of_a_squashed_branch() {
    let scratch = Scratch::new();
    scratch.start(&["CHANGES", "READY"]);
    scratch.git(&["switch", "-qc", "topic"]);
    scratch.run(&["turn"]);
    scratch.edit("sixty", "ninety");
    scratch.program("ann", "READY");
    scratch.run(&["turn", "@ann"]);
    let newest = |key: &str| scratch.json(&["log", "-n1"])[0][key].clone();
    assert_eq!(newest("votes"), json!(["ann READY (was CHANGES)", "bob READY (now stale)"]));
    scratch.git(&["switch", "-q", "main"]);
    scratch.git(&["merge", "-q", "--squash", "topic"]);
    scratch.git(&["commit", "-qm", "Squashed"]);
    let moves = ["ann CHANGES (new)", "bob READY (new)", "ann READY (was CHANGES)", "bob READY (now stale)"];
    assert_eq!((newest("votes"), newest("status")), (json!(moves), json!("open")));
}

#[test]
fn a_callout_holds_the_whole_question_and_not_another_s() {
    let scratch = Scratch::new();
    scratch.start(&["READY"; 2]);
    for (comment, for_ann, for_bob) in [
        (
            "@ann is it safe? Think of tenants. @bob and the cost? Per month.",
            "@ann is it safe? Think of tenants.",
            "@bob and the cost? Per month.",
        ),
        (
            "Keys are shared. Is that safe, @ann?\n\n@bob two things:\n\n- cost\n- time",
            "Keys are shared. Is that safe, @ann?",
            "@bob two things: cost time",
        ),
        (
            "@ann look. The @Override is odd.\n\nIs it cheap? @bob",
            "@ann look. The @Override is odd.",
            "Is it cheap? @bob",
        ),
    ] {
        scratch.run(&["turn", "-m", comment]);
        let callouts: Vec<String> = scratch.calls().into_iter().map(|call| call.callout).collect();
        assert_eq!(callouts, [for_ann, for_bob]);
    }
}
