//! Each format's fixture, and the step from one to the next.

use serde_json::Value;

use crate::support::*;

const FORMAT_1: &str = include_str!("../fixtures/format-1.md");

/// A later release may add keys.
#[track_caller]
fn assert_holds(actual: &Value, expected: &Value, place: &str) {
    match (actual, expected) {
        (_, Value::Object(keys)) => {
            keys.iter().for_each(|(key, value)| assert_holds(&actual[key], value, &format!("{place}.{key}")))
        }
        (Value::Array(actual), Value::Array(expected)) if actual.len() == expected.len() => {
            actual.iter().zip(expected).for_each(|(actual, expected)| assert_holds(actual, expected, place))
        }
        _ => assert_eq!(actual, expected, "{place}"),
    }
}

fn reading(text: &str, json: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.commit(DOC, text);
    assert_holds(&scratch.status(), &serde_json::from_str(json).unwrap(), "status");
    scratch
}

/// Every later release must read these files to these results. None of them is ever regenerated.
#[test]
fn each_format_reads_as_it_always_has() {
    reading(FORMAT_1, include_str!("../fixtures/format-1.json")).run(&[
        "check",
        "--require",
        "ready-for-implementation",
    ]);
    reading(include_str!("../fixtures/format-2.md"), include_str!("../fixtures/format-2.json")).run(&[
        "check",
        "--require",
        "accepted",
    ]);
}

#[test]
fn a_write_upgrades_a_file_and_changes_nothing_that_it_says() {
    let scratch = reading(FORMAT_1, "{}");
    let before = scratch.status();
    scratch.run(&["comment", DOC, "-m", "Still true."]);
    assert!(scratch.read(DOC).contains("format: 2"));
    let mut after = scratch.status();
    after["comments"].as_array_mut().unwrap().pop();
    for key in ["metadata", "comments", "events", "concerns", "votes", "outcome"] {
        assert_eq!(after[key], before[key], "{key}");
    }
    scratch.run(&["check", "--base", "HEAD~1", "--require", "ready-for-implementation"]);
}

#[test]
fn a_branch_in_format_1_merges_with_one_in_format_2() {
    let last_entry = FORMAT_1.rfind("\n### ").unwrap();
    let scratch = reading(&FORMAT_1[..last_entry], "{}");
    scratch.git(&["checkout", "-qb", "old"]);
    scratch.commit(DOC, FORMAT_1);
    let old = scratch.status();
    scratch.git(&["checkout", "-q", "main"]);
    scratch.run(&["comment", DOC, "-m", "From the new release."]);
    scratch.run(&["init"]);
    scratch.git(&["merge", "-q", "--no-edit", "old"]);
    let merged = scratch.status();
    let ids = |status: &Value| [column(&status["comments"], "id"), column(&status["events"], "id")].concat();
    assert!(ids(&old).iter().all(|id| ids(&merged).contains(id)));
    assert!(scratch.bodies().contains(&"From the new release.".to_owned()));
    assert_eq!(merged["metadata"]["status"], old["metadata"]["status"]);
    scratch.run(&["check", DOC]);
}

#[test]
fn an_unknown_event_is_kept_unless_it_bears_on_the_count() {
    let scratch = Scratch::new();
    scratch.start(&["READY"]);
    scratch.run(&["turn"]);
    let text = scratch.read(DOC);
    let with_event = |facts: &str| {
        let entry = format!(
            "### ann · waved\n\n<!-- entry 07ZZZZZZZZ0000000000000000 v=3 event=wave {facts} phase=review rev=x -->"
        );
        scratch.commit(
            DOC,
            text.replace("<!-- prettier-ignore-end", &format!("{entry}\n\n<!-- prettier-ignore-end")),
        );
        entry
    };
    let entry = with_event("hand=left");
    scratch.run(&["vote", "ready"]);
    assert!(scratch.read(DOC).contains(&entry));
    assert_eq!(scratch.state(), "accepted");
    with_event("counts=true");
    scratch.refuses(&["status", DOC], "Upgrade");
}
