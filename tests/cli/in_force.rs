//! What a review is told of the decisions in force.

use serde_json::json;

use crate::records::{commit_all, record};
use crate::support::vendor::Vendor;
use crate::support::{PROPOSAL, Scratch};

#[test]
fn a_proposal_is_sent_a_line_for_each_and_the_whole_of_those_that_bear_on_it() {
    let mut scratch = Scratch::new();
    let vendor = Vendor::start(&mut scratch);
    let long =
        |opening: &str, end: &str| format!("{opening}\n\n{}{end}", "Filler goes on and on.\n\n".repeat(300));
    commit_all(
        &scratch,
        &[
            ("src/x.py", ""),
            ("adr/1-files.md", &record("Jobs", "Accepted", &long("In `src/x.py`.", "End of covering."))),
            ("adr/2-named.md", &record("Logs", "Accepted", &long("Rotate.", "End of named."))),
            (
                "adr/3-words.md",
                &record("No cache of responses", "Accepted", &long("None.", "End of similar.")),
            ),
            ("adr/4-other.md", &record("Tabs", "Accepted", &long("Indent by tabs.", "End of unrelated."))),
            ("adr/5-ended.md", &record("Ended idea", "Rejected", "In `src/x.py`.")),
            ("adr/6-open.md", &record("Open idea", "Proposed", "In `src/x.py`.")),
            ("adr/7-odd.md", &record("Odd", "Parked by the board", "Wait.")),
        ],
    );
    scratch.start_personas(&["ann"], &format!("{PROPOSAL}\nIt changes `src/x.py`, as ADR-0002 allows.\n"));
    scratch.write("adr/2-named.md", record("Logs", "Accepted", "Not committed."));
    scratch.run(&["turn"]);
    let sent = vendor.requests().pop().unwrap().text;
    for wanted in [
        "End of covering.",
        "End of named.",
        "End of similar.",
        "Tabs. Indent by tabs.",
        "Parked by the board",
    ] {
        assert!(sent.contains(wanted), "{wanted}");
    }
    for unwanted in ["End of unrelated.", "Ended idea", "Open idea", "Not committed."] {
        assert!(!sent.contains(unwanted), "{unwanted}");
    }
}

#[test]
fn a_decision_is_sent_whole_that_covers_a_file_named_without_its_folder_or_shares_few_words() {
    let mut scratch = Scratch::new();
    let vendor = Vendor::start(&mut scratch);
    let long = "Filler goes on and on.\n\n".repeat(1500);
    for number in 1..=4 {
        let text = record("Cache API responses", "Accepted", "Responses are in the cache.");
        scratch.write(&format!("adr/{number}-cache.md"), text);
    }
    commit_all(
        &scratch,
        &[
            ("src/store/merge.go", ""),
            (
                "adr/5-jobs.md",
                &record("Jobs", "Accepted", &format!("In `src/store/merge.go`.\n\n{long}End of covering.")),
            ),
            (
                "adr/6-flags.md",
                &record("Flags", "Accepted", "Off by default.\n\n## More\n\nSo is any cache. End of short."),
            ),
            ("adr/7-long.md", &record("Long", "Accepted", &format!("A cache.\n\n{long}End of long."))),
        ],
    );
    scratch.start_personas(&["ann"], &format!("{PROPOSAL}\nIt changes merge.go too.\n"));
    assert!(!scratch.run(&["turn"]).contains("did not fit"));
    let sent = vendor.requests().pop().unwrap().text;
    assert!(sent.contains("End of covering.") && sent.contains("End of short."));
    assert!(!sent.contains("End of long."));
}

#[test]
fn a_branch_is_held_to_its_bases_decisions_whatever_it_makes_of_them() {
    let mut scratch = Scratch::new();
    let vendor = Vendor::start(&mut scratch);
    let rule = |title: &str| record(title, "Accepted", "A rule.");
    commit_all(
        &scratch,
        &[("adr/1.md", &rule("Sign")), ("adr/2.md", &rule("Seal")), ("adr/3.md", &rule("Stamp"))],
    );
    scratch.git(&["checkout", "-qb", "topic"]);
    scratch.git(&["rm", "-q", "adr/1.md"]);
    commit_all(&scratch, &[("adr/2.md", &record("Seal", "Rejected", "A rule.")), ("adr/4.md", &rule("Wax"))]);
    scratch.git(&["commit", "-q", "--allow-empty", "-m", "Go on\n\nThis follows adr/3.md."]);
    scratch.run(&["review", "@architect"]);
    let sent = vendor.requests().pop().unwrap().text;
    for number in 1..=4 {
        assert!(
            sent.contains(&format!("<decision path=\"adr/{number}.md\" status=\"recorded\" why=\"named")),
            "{sent}"
        );
    }
    assert!(sent.contains("departs from"));
}

#[test]
fn past_their_size_the_best_ranked_lines_are_sent_and_a_lookup_lists_the_rest() {
    let mut scratch = Scratch::new();
    let vendor = Vendor::start(&mut scratch);
    for number in 100..400 {
        scratch.write(
            &format!("adr/{number}.md"),
            record(&format!("Rule {number}"), "Accepted", &"Obey. ".repeat(30)),
        );
    }
    commit_all(&scratch, &[("adr/999.md", &record("Never cache", "Accepted", "Nothing is kept."))]);
    scratch.start_personas(&["ann"], PROPOSAL);
    let asks = |request: &str| json!({"lookups": [request], "comment": "", "vote": "NONE"});
    vendor.script(
        "ann",
        &[asks("decisions 290"), asks("decisions rule 250"), json!({"comment": "Fine.", "vote": "READY"})],
    );
    assert!(scratch.run(&["turn"]).contains("best-ranked"));
    let sent: Vec<String> = vendor.requests().into_iter().map(|request| request.text).collect();
    assert!(
        sent[0].contains("Never cache")
            && sent[0].contains("lists the rest")
            && !sent[0].contains("Rule 399")
    );
    assert!(sent[1].contains("Rule 399") && !sent[1].contains("Rule 250"));
    assert!(sent[2].contains("Rule 250"));
}
