//! What was paid for and saved answers only what it was asked, and is never lost.

use serde_json::json;

use crate::support::*;

/// Has a command save `name`'s reply and then fail, because the branch was left meanwhile.
fn cut_short(scratch: &Scratch, name: &str, reply: &serde_json::Value, args: &[&str]) {
    scratch.program_running(name, &format!("git checkout -qB other; echo '{reply}'"));
    scratch.refuses(args, "began on main");
    scratch.git(&["checkout", "-q", "main"]);
    scratch.calls();
}

#[test]
fn a_saved_reply_is_kept_and_its_author_is_asked_what_is_new() {
    type Change = fn(&Scratch);
    let changes: [(Change, &[&str]); 5] = [
        (|_| (), &["turn", "@ann", "-m", "And the tenants?"]),
        (|scratch| drop(scratch.run(&["comment", "-m", "And the tenants?"])), &["turn"]),
        (|scratch| scratch.edit("sixty", "ninety"), &["turn"]),
        (|scratch| drop(scratch.run(&["advance"])), &["turn"]),
        (|scratch| drop(["close", "reopen"].map(|step| scratch.run(&[step]))), &["turn"]),
    ];
    for (place, (change, again)) in changes.into_iter().enumerate() {
        let scratch = Scratch::new();
        scratch.start_with(&["READY"], PROPOSAL, &["--template", "feature"]);
        cut_short(&scratch, "ann", &json!({"comment": "First."}), &["turn"]);
        scratch.program("ann", "");
        change(&scratch);
        scratch.run(again);
        let calls = scratch.calls();
        assert!(calls.len() == 1 && calls[0].stdin.contains("First."), "{place}: {calls:?}");
        let mut replies = scratch.bodies();
        replies.retain(|body| body != "And the tenants?");
        assert_eq!(replies, ["First.", "Remark by ann."], "{place}");
        scratch.assert_clean();
    }
}

#[test]
fn a_saved_summary_or_revision_serves_only_the_thread_that_it_read() {
    let summary = |text: &str| json!({"agreements": [text]});
    let revision = |text: &str| json!({"edits": [{"concern": "ann", "old": "sixty", "new": text}]});
    for (name, command, first, second) in [
        ("moderator", "consensus", summary("seventy"), summary("ninety")),
        ("editor", "revise", revision("seventy"), revision("ninety")),
    ] {
        for has_moved_on in [false, true] {
            let scratch = Scratch::new();
            scratch.start(&["CHANGES"]);
            scratch.run(&["turn"]);
            cut_short(&scratch, name, &first, &[command]);
            scratch.program_printing(name, &second);
            if has_moved_on {
                scratch.run(&["comment", "-m", "Mind the tenants."]);
            }
            let recorded = column(&scratch.json(&[command])["entries"], "body");
            assert_eq!(scratch.called().len(), usize::from(has_moved_on), "{command}");
            assert!(recorded[0].contains("seventy"), "{recorded:?}");
            assert_eq!(recorded.last().unwrap().contains("ninety"), has_moved_on, "{recorded:?}");
            assert_eq!(scratch.read(DOC).contains("for ninety seconds"), has_moved_on && name == "editor");
        }
    }
}
