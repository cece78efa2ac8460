use serde_json::{Value, json};

use crate::support::vendor::Vendor;
use crate::support::*;

fn edit(old: &str, new: &str) -> Value {
    json!({"concern": "ann", "old": old, "new": new})
}

fn with_a_concern(text: &str) -> (Scratch, Vendor, String) {
    let mut scratch = Scratch::new();
    let vendor = Vendor::start(&mut scratch);
    vendor.script("ann", &[json!({"comment": "Too bold.", "concerns": ["A bad build would hit everyone."], "vote": "CHANGES"})]);
    scratch.start_personas(&["ann"], text);
    scratch.run(&["turn"]);
    let id = column(&scratch.status()["concerns"], "id").remove(0);
    (scratch, vendor, id)
}

#[test]
fn a_revision_is_its_own_commit_and_the_panel_sees_what_changed() {
    let (scratch, vendor, id) = with_a_concern(&PROPOSAL.replace('\n', "\r\n"));
    vendor.script("editor", &[json!({"edits": [{"concern": id, "old": "Rollout\n\nAll at once.", "new": "Rollout\n\nOne region a day."}], "comment": ""})]);
    vendor.script("ann", &[json!({"comment": "", "resolved": [id, "nobody"], "vote": "READY"})]);
    scratch.edit("sixty", "ninety");
    scratch.run(&["revise"]);
    let commit = scratch.git(&["show", "--unified=0"]);
    assert!(
        commit.contains(&format!("For {id}"))
            && commit.contains("Rollout +1 -1")
            && !commit.contains("+Keep"),
        "{commit}"
    );
    assert!(!scratch.read(DOC).replace("\r\n", "").contains('\n'));
    scratch.run(&["turn"]);
    let prompt = vendor.asked("ann").pop().unwrap().text;
    assert!(
        prompt.contains("-All at once.\n+One region a day.")
            && prompt.contains(&format!("- {id}: A bad build")),
        "{prompt}"
    );
    assert_eq!(scratch.status()["concerns"][0]["open"], false);
    scratch.refuses(&["revise"], "nothing to revise");
}

#[test]
fn an_edit_that_does_not_apply_exactly_changes_nothing() {
    let (scratch, vendor, _) = with_a_concern(PROPOSAL);
    let text = scratch.read(DOC);
    let marker = text.lines().find(|line| line.starts_with("<!-- discussion")).unwrap();
    for (bad, cause) in [
        (edit("all at once", "x"), "does not hold"),
        (edit("status: open", "status: accepted"), "does not hold"),
        (edit("e", "x"), "more than once"),
        (edit("for sixty", "x"), "overlap"),
        (edit("All at once.", &format!("\n{marker}\n")), "starts the thread"),
    ] {
        vendor.script("editor", &[json!({"edits": [edit("sixty", "ninety"), bad]})]);
        scratch.refuses(&["revise"], cause);
        assert_eq!(scratch.read(DOC), text);
    }
}

#[test]
fn run_revises_until_only_a_person_is_missing() {
    let (scratch, vendor, id) = with_a_concern(PROPOSAL);
    vendor.script("editor", &[json!({"edits": [edit("All at once.", "Slowly.")]})]);
    vendor.script("ann", &[json!({"comment": "Met.", "resolved": [id], "vote": "READY"})]);
    assert!(scratch.run(&["run", "--revise"]).contains("Only a person's vote is missing"));
    assert_eq!((scratch.tally(), vendor.requests().len()), ([1, 0, 0], 3));
}

#[test]
fn run_revises_three_times_at_most() {
    let (scratch, vendor, _) = with_a_concern(PROPOSAL);
    vendor.script("editor", &[json!({"edits": [edit("All at once.", "All at once. Really.")]})]);
    for _ in 0..2 {
        assert!(scratch.run(&["run", "--revise"]).contains("after 3 revisions"));
        assert_eq!(
            (vendor.asked("editor").len(), scratch.status()["concerns"].as_array().unwrap().len()),
            (3, 1)
        );
    }
}

#[test]
fn an_editor_with_no_edit_is_not_suggested_again() {
    let scratch = Scratch::new();
    scratch.start(&["CHANGES"]);
    scratch.run(&["turn"]);
    scratch.program_printing("editor", &json!({"edits": [], "comment": "The author must choose."}));
    assert_eq!(scratch.json(&["revise"])["next"], format!("git discuss turn {DOC} -m ANSWER"));
}

#[test]
fn a_proposal_that_is_settled_meanwhile_is_not_revised() {
    let scratch = Scratch::new();
    scratch.start(&["CHANGES"]);
    scratch.run(&["turn"]);
    let edits = json!({"edits": [{"concern": "ann", "old": "sixty", "new": "thirty"}]});
    scratch.program_running("editor", &format!("git discuss close >&2; echo '{edits}'"));
    scratch.refuses(&["revise"], "is unchanged: it is closed");
    assert!(scratch.read(DOC).contains("sixty"));
}
