//! The votes suffice, though one reviewer's call has failed.

use crate::support::*;

const MISSING: &str = "Not reviewed by cyd.";

fn with_a_failure() -> Scratch {
    let scratch = Scratch::new();
    scratch.start(&["READY"; 3]);
    scratch.program_running("cyd", "exit 1");
    scratch
}

#[test]
fn nobody_is_led_to_ready_and_the_outcome_says_who_is_missing() {
    let scratch = with_a_failure();
    for said in [scratch.exits(3, &["turn"]).stdout, scratch.run(&["status"])] {
        assert!(said.contains(MISSING) && said.contains("Next: git discuss turn"), "{said}");
        assert!(!said.contains("Waiting for READY"), "{said}");
    }
    assert!(scratch.run(&["vote", "ready"]).contains(MISSING));
    assert_eq!(scratch.status()["outcome"]["unheard"], serde_json::json!(["cyd"]));
    assert!(scratch.run(&["status"]).contains(MISSING));
    assert!(scratch.read(DOC).split("### ann").next().unwrap().contains(MISSING));
    scratch.run(&["check", "--require", "accepted"]);
}

#[test]
fn a_turn_that_decides_says_so_too() {
    let scratch = with_a_failure();
    scratch.run(&["vote", "ready"]);
    assert!(scratch.exits(3, &["turn"]).stdout.contains(MISSING));
    assert_eq!(scratch.state(), "accepted");
    assert!(scratch.git(&["log", "-1", "--format=%B"]).replace('\n', " ").contains(MISSING));
}

#[test]
fn a_vote_on_an_earlier_text_is_no_review_and_a_pass_is_one() {
    let scratch = Scratch::new();
    scratch.start(&["READY", "READY", "CHANGES"]);
    assert!(!scratch.run(&["turn"]).contains("Not reviewed"));
    scratch.edit("sixty", "ten");
    scratch.program_running("cyd", "exit 1");
    assert!(scratch.exits(3, &["turn"]).stdout.contains(MISSING));
    scratch.program_running("cyd", r#"echo '{"sentinel": "NO_RESPONSE"}'"#);
    scratch.run(&["turn"]);
    scratch.run(&["vote", "ready"]);
    assert_eq!(scratch.state(), "accepted");
    assert!(!scratch.read(DOC).contains("Not reviewed"));
}
