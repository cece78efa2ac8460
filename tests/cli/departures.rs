//! Holding code to the decisions: departures, `review --against` and exceptions.

use serde_json::{Value, json};

use crate::records::{commit_all, record};
use crate::support::vendor::Vendor;
use crate::support::{Scratch, column};

const RULE: &str = "adr/0002-signing.md";

/// On a branch that reads a key from the environment.
fn departing() -> Scratch {
    let scratch = Scratch::new();
    let rule = record(
        "Sign jobs",
        "Accepted",
        "Sign in `src/queue.py`.\nKeys **never** come\nfrom the environment.",
    );
    commit_all(
        &scratch,
        &[
            ("src/queue.py", "sign()\n"),
            (RULE, &rule),
            ("adr/0003-old.md", &record("Old", "Rejected", "No.")),
        ],
    );
    scratch.git(&["checkout", "-qb", "topic"]);
    scratch.commit("src/keys.py", "import os\nKEY = os.environ['X']\n");
    scratch
}

fn departure(decision: &str, quote: &str) -> Value {
    let evidence = [json!({"path": decision, "line": 1, "quote": quote})];
    let concern = json!({"text": "A key comes from the environment.", "at": "src/keys.py:2", "decision": decision, "evidence": evidence});
    json!({"concerns": [concern], "vote": "CHANGES"})
}

#[test]
fn a_departure_quotes_the_code_and_the_decision_that_binds() {
    for named in [RULE, "0002-signing.md", "ADR-2"] {
        let scratch = departing();
        scratch.commit(RULE, record("Sign jobs", "Accepted", "Anything goes."));
        scratch.program_printing("ann", &departure(named, "Keys never come from the environment"));
        let shown = scratch.run(&["review", "@ann"]);
        assert!(shown.contains("src/keys.py:2: \"KEY = os.environ['X']\""), "{shown}");
        assert!(
            shown.contains(&format!("Breaks {RULE}:12: \"Keys never come from the environment\"\n")),
            "{shown}"
        );
    }
}

#[test]
fn a_word_or_a_sentence_is_not_taken_for_a_decision() {
    for filler in ["NONE", "The latency of /invoices is too high."] {
        let scratch = departing();
        scratch.program_printing("ann", &departure(filler, ""));
        let shown = scratch.run(&["review", "@ann"]);
        assert!(shown.contains("A key comes from the environment.") && !shown.contains("Breaks"), "{shown}");
    }
}

#[test]
fn evidence_that_is_repeated_is_shown_once() {
    let scratch = departing();
    let evidence = vec![json!({"path": "src/keys.py", "line": 2}); 3];
    scratch.program_printing("ann", &json!({"concerns": [{"text": "A leak.", "evidence": evidence}]}));
    let shown = scratch.run(&["review", "@ann"]);
    assert!(shown.contains("See src/keys.py:2.\n"), "{shown}");
}

#[test]
fn words_that_the_decision_lacks_are_marked() {
    let scratch = departing();
    scratch.program_printing("ann", &departure(RULE, "Use the vault"));
    assert!(scratch.run(&["review", "@ann"]).contains("\"Use the vault\" (not found there)"));
}

#[test]
fn against_sends_the_decision_whole_and_asks_one_reviewer_for_the_list() {
    let mut scratch = departing();
    let vendor = Vendor::start(&mut scratch);
    let asked = |words: &str| vendor.requests().iter().filter(|request| request.text.contains(words)).count();
    scratch.run(&["review", "@architect", "@security"]);
    assert_eq!(asked("raise a concern that quotes both"), 2);

    let planned = scratch.json(&["review", "--against", RULE, "--dry-run"]).to_string();
    assert_eq!(planned.matches("Go through that decision point by point").count(), 2);
    assert_eq!(planned.matches("list every point").count(), 1);
    scratch.run(&["review", "--against", RULE]);
    assert_eq!(asked("why=\"to go through point by point\""), 2);
    assert!(scratch.run(&["review", "--against", RULE]).contains("Nobody was called"));
    scratch.assert_clean();

    scratch.refuses(&["review", "--against", "adr/0003-old.md"], "is rejected");
    scratch.refuses(&["review", "--against", "adr/none.md"], "no such markdown file");
}

#[test]
fn a_branch_is_held_to_what_its_base_has_decided_since() {
    let mut scratch = departing();
    let vendor = Vendor::start(&mut scratch);
    scratch.git(&["checkout", "-q", "main"]);
    scratch.commit("adr/0004-vault.md", record("Vault", "Accepted", "Secrets live in the vault."));
    scratch.git(&["checkout", "-q", "topic"]);
    scratch.run(&["review", "@architect"]);
    assert!(vendor.requests()[0].text.contains("Secrets live in the vault."));
}

#[test]
fn an_accepted_departure_is_shown_with_its_decision_from_then_on() {
    let mut scratch = departing();
    let vendor = Vendor::start(&mut scratch);
    scratch.program_printing("ann", &departure(RULE, "from the environment"));
    let report = scratch.json(&["review", "@ann"]);
    let (review, id) = (report["path"].as_str().unwrap(), &column(&report["open_concerns"], "id")[0]);
    let reasons =
        |scratch: &Scratch| column(&scratch.json(&["why", "src/queue.py"])[0]["exceptions"], "reason");
    assert!(reasons(&scratch).is_empty());
    scratch.run(&["resolve", id, "--as", "accepted", "-m", "Until the vault is ready."]);
    assert_eq!(reasons(&scratch), ["Until the vault is ready."]);
    assert!(scratch.run(&["why", "src/queue.py"]).contains("Exception for src/keys.py: A key comes from"));

    assert!(column(&scratch.json(&["why", "src/keys.py"]), "via").contains(&"exception".to_owned()));

    scratch.git(&["mv", "adr", "decisions"]);
    scratch.git(&["commit", "-qm", "Move"]);
    scratch.run(&["open", "Rotate the logs?", "@architect"]);
    assert!(vendor.requests()[0].text.contains("Until the vault is ready."));

    scratch.run(&["close", review, "--as", "withdrawn"]);
    assert!(reasons(&scratch).is_empty());
}
