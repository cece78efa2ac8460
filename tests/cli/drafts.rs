//! `--draft`: a turn's report, and nothing written.

use serde_json::json;

use crate::support::*;

/// All that a draft must leave alone.
fn footprint(scratch: &Scratch) -> (Vec<u8>, [String; 3]) {
    let index = std::fs::read(scratch.repo.join(".git/index")).unwrap();
    let asked: [&[&str]; 3] = [
        &["--no-optional-locks", "status", "--porcelain", "--ignored"],
        &["show-ref", "--head"],
        &["reflog", "--all"],
    ];
    (index, asked.map(|args| scratch.git(args)))
}

#[test]
fn a_draft_of_a_document_reports_like_a_turn_and_decides_nothing() {
    let scratch = Scratch::new();
    scratch.program("ann", "READY");
    scratch.commit(
        ".discuss/templates/auto.md",
        "---\nphases:\n  - {name: one, voting: true, human_required: false}\n---\n",
    );
    scratch.write(DOC, PROPOSAL);
    let before = footprint(&scratch);
    let args = ["open", DOC, "@ann", "--template", "auto"];
    let draft = scratch.json(&[&args[..], &["--draft"]].concat());
    assert_eq!((footprint(&scratch), scratch.read(DOC)), (before, PROPOSAL.to_owned()));
    assert_eq!(
        json!([draft["draft"], draft["status"], draft["commit"], draft["next"]]),
        json!([true, "open", null, null])
    );
    let real = scratch.json(&args);
    for key in ["path", "turn", "responses", "vote_summary", "consensus"] {
        assert_eq!(draft[key], real[key], "{key}");
    }

    scratch.edit("sixty", "ninety");
    scratch.calls();
    let edited = scratch.read(DOC);
    assert_eq!(scratch.json(&["open", DOC, "--draft"])["turn"], 2);
    assert!(scratch.calls()[0].stdin.contains("Remark by ann.") && scratch.read(DOC) == edited);
    scratch.commit(".gitignore", "private.md\n");
    scratch.write("private.md", PROPOSAL);
    scratch.refuses(&["open", "private.md", "@ann", "--draft"], "ignored");
}

#[test]
fn a_draft_review_reads_the_work_tree_but_no_ignored_file() {
    for is_split in ["false", "true"] {
        let scratch = Scratch::new();
        scratch.git(&["config", "core.splitIndex", is_split]);
        scratch.program("ann", "CHANGES");
        scratch.commit(".gitignore", ".env\n");
        scratch.commit("src/old.py", "gone()\n");
        scratch.commit("src/a.py", "first()\n");
        scratch.refuses(&["review", "@ann", "--draft"], "no changes");
        scratch.git(&["switch", "-qc", "topic"]);
        scratch.commit("src/b.py", "committed()\n");
        scratch.write("src/staged.py", "staged()\n");
        scratch.git(&["add", "src/staged.py"]);
        scratch.write("src/a.py", "unstaged()\n");
        scratch.write("src/new.py", "untracked()\n");
        scratch.write(".env", "private()\n");
        std::fs::remove_file(scratch.repo.join("src/old.py")).unwrap();
        for has_review in [false, true] {
            let before = footprint(&scratch);
            let report = scratch.json(&["review", "@ann", "--draft"]);
            assert_eq!(
                (&report["path"], footprint(&scratch)),
                (&json!("discussions/review-topic.md"), before)
            );
            let sent = scratch.calls().remove(0).stdin;
            for words in ["committed()", " staged()", "unstaged()", "untracked()", "src/old.py"] {
                assert!(sent.contains(words), "{words}: {sent}");
            }
            assert_eq!((sent.contains("private()"), sent.contains("Remark by ann.")), (false, has_review));
            scratch.run(&["review", "@ann"]);
            assert!(scratch.calls().iter().all(|call| !call.stdin.contains("untracked()")));
        }
        scratch.run(&["review", "main~1..main", "@ann", "--draft"]);
        assert!(!scratch.calls()[0].stdin.contains("untracked()"));
    }
}

#[test]
fn a_draft_shows_every_concern_grouped_and_at_its_line_in_the_file_as_it_is() {
    let mut scratch = Scratch::new();
    let vendor = vendor::Vendor::start(&mut scratch);
    let leak = json!({"text": "Tenants share entries.", "severity": "blocker", "quote": "All at once"});
    let typo = json!({"text": "A typo.", "severity": "minor"});
    vendor.script("security", &[json!({"concerns": [leak, typo], "vote": "CHANGES"})]);
    vendor.script("architect", &[json!({"concerns": ["The key lacks the tenant."], "vote": "CHANGES"})]);
    scratch.write(DOC, PROPOSAL);
    let printed = scratch.run(&["open", DOC, "@security", "@architect", "--draft"]);
    assert!(printed.contains("line 7: \"All at once\"") && printed.contains("A typo."), "{printed}");
    assert_eq!(vendor.requests().len(), 3, "two reviews, and the grouping");
}
