//! The terminal says each thing once, and offers both ways on.

use serde_json::json;

use crate::support::*;

#[test]
fn show_and_the_status_of_a_decision_do_not_repeat_a_concern() {
    let scratch = Scratch::new();
    scratch.start(&["READY"]);
    let concern = json!({"text": "No rollback.", "detail": "A bad release stays."});
    scratch.program_printing("ann", &json!({"concerns": [concern], "vote": "READY"}));
    scratch.run(&["turn"]);
    assert_eq!(scratch.run(&["show"]).matches("A bad release stays.").count(), 1);
    assert!(scratch.run(&["vote", "ready"]).contains("With READY you accept"));
    assert_eq!(scratch.run(&["status"]).matches("No rollback.").count(), 1);
    assert!(!scratch.run(&["vote", "ready"]).contains("With READY you accept"));
}

#[test]
fn why_gives_a_guess_one_line_beside_a_real_answer() {
    let scratch = Scratch::new();
    let record = |title: &str, status: &str, text: &str| {
        format!("# {title}\n\n## Status\n\n{status}\n\n## Decision\n\n{text}\n")
    };
    scratch.commit("src/outbox.py", "def relay_outbox(): pass\n");
    scratch.commit("adr/1.md", record("Polling", "Superseded by ADR 2", "Poll in `src/outbox.py`."));
    scratch.commit("adr/2.md", record("Pushing", "Accepted", "Push in `src/outbox.py`."));
    scratch
        .commit("adr/3.md", record("Outbox retention", "Accepted", "The relay empties the outbox weekly."));
    let said = scratch.run(&["why", "src/outbox.py"]);
    assert_eq!(said.matches("Push in").count(), 1, "{said}");
    assert!(said.contains("only share its words:\nrecorded  adr/3.md") && !said.contains("weekly"), "{said}");
}

#[test]
fn a_code_review_offers_the_fix_beside_the_answer() {
    let scratch = Scratch::new();
    scratch.git(&["checkout", "-qb", "topic"]);
    scratch.commit("src/main.rs", "fn main() {}\n");
    scratch.program_printing("ann", &json!({"concerns": ["It does nothing."], "vote": "CHANGES"}));
    let said = scratch.run(&["review", "@ann"]);
    let (_, offered) = said.split_once("or commit a fix, then: git discuss ").unwrap();
    scratch.commit("src/main.rs", "fn main() { serve() }\n");
    scratch.calls();
    scratch.run(&offered.split_whitespace().collect::<Vec<_>>());
    assert!(scratch.calls()[0].stdin.contains("serve()"));
}
