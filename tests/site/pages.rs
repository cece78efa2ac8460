//! What a discussion's page says about its outcome, concerns and votes.

use serde_json::json;

use crate::support::vendor::Vendor;
use crate::support::{DOC, Scratch};
use crate::{assert_holds, assert_lacks, captures, exported_page};

/// The text between two places of a page, without its tags.
fn words_between(page: &str, start: &str, end: &str) -> String {
    let part = page.split_once(start).unwrap().1.split_once(end).unwrap().0;
    let plain = regex::Regex::new("<[^>]*>").unwrap().replace_all(part, " ");
    plain.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn the_outcome_comes_first_with_its_dissent() {
    let scratch = Scratch::new();
    scratch.start(&["READY", "READY", "READY"]);
    scratch
        .program_printing("cyd", &json!({"comment": "Not yet.\n\nCONCERN: no tenant id", "vote": "CHANGES"}));
    scratch.run(&["turn", DOC]);
    assert_holds(&exported_page(&scratch, DOC), &["Not decided yet", "Waiting for approval from a person"]);

    scratch.run(&["vote", DOC, "ready"]);
    let page = exported_page(&scratch, DOC);
    assert_eq!(
        captures("<section id=\"([a-z]+)", &page),
        ["outcome", "concerns", "proposal", "notes", "votes", "thread"]
    );
    let outcome = words_between(&page, "<h2>Outcome", "<section");
    assert_holds(
        &outcome,
        &[
            "Accepted on",
            "approval of ann program bob program Tester",
            "cyd program asked for changes Not yet.",
            "no tenant id",
        ],
    );
    assert_holds(&words_between(&page, "<h2>Open concerns", "</section>"), &["cyd", "no tenant id"]);
    assert_lacks(&page, &["edited since"]);

    scratch.edit("sixty", "ninety");
    assert_holds(&exported_page(&scratch, DOC), &["accepted, edited since", "not the one that was decided"]);
    assert_holds(&scratch.read("site/index.html"), &["accepted, edited since"]);
}

#[test]
fn the_picture_and_its_text_follow_each_vote() {
    let scratch = Scratch::new();
    scratch.start(&["READY", "REJECT"]);
    scratch.run(&["turn", DOC]);
    scratch.edit("sixty", "ninety");
    scratch.program("bob", "CHANGES");
    scratch.run(&["turn", DOC, "@bob"]);
    let page = exported_page(&scratch, DOC);
    assert_eq!(
        words_between(&page, "</defs>", "</svg>"),
        "Revision 1 Turn 1 Revision 2 Turn 2 outdated rejects changes"
    );
    assert_eq!(
        words_between(&page, "as text</summary>", "</details>"),
        "ann (program): approves (turn 1, revision 1, outdated). \
         bob (program): rejects (turn 1, revision 1), then changes (turn 2, revision 2)."
    );
}

#[test]
fn a_long_history_is_drawn_in_part_and_told_in_full() {
    let scratch = Scratch::new();
    scratch.start(&["READY"]);
    scratch.run(&["turn", DOC]);
    for vote in ["changes", "reject"].repeat(16) {
        scratch.run(&["vote", DOC, vote]);
    }
    let page = exported_page(&scratch, DOC);
    assert_holds(&page, &["The latest 30 of 32 steps."]);
    assert_eq!(page.matches("<use ").count(), 30);
    assert_eq!(words_between(&page, "as text</summary>", "</details>").matches("revision 1").count(), 33);
}

#[test]
fn whatever_is_undecided_is_listed_as_open() {
    let scratch = Scratch::new();
    scratch.start(&["READY"]);
    scratch.run(&["turn", DOC]);
    scratch.run(&["vote", DOC, "ready"]);
    exported_page(&scratch, DOC);
    assert_lacks(&scratch.read("site/index.html"), &["data-open", "value=\"open\""]);
    scratch.edit("sixty", "ninety");
    exported_page(&scratch, DOC);
    assert_holds(&scratch.read("site/index.html"), &["data-status=\"accepted\" data-open", "value=\"open\""]);
}

#[test]
fn it_says_whom_it_waits_for_and_what_nobody_read() {
    let mut scratch = Scratch::new();
    Vendor::start(&mut scratch);
    scratch.commit("docs/plan.bin", b"\0\x01");
    let flags = ["--reviewer", "quill@corp.example"];
    scratch.start_personas(&["ann"], "# Other\n");
    scratch.commit("docs/b.md", "# B\n\nSee [the plan](plan.bin).\n");
    scratch.run(&[&["new", "docs/b.md", "@ann"], &flags[..]].concat());
    scratch.run(&["turn", "docs/b.md"]);
    let page = exported_page(&scratch, "docs/b.md");
    assert_holds(&page, &["approval from an invited reviewer", "could not read docs&#x2f;plan.bin"]);
    assert_lacks(&page, &["quill"]);
}
