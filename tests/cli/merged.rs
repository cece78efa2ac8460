//! What a review's votes are bound to: through a rebase, and after each kind of merge.

use crate::support::Scratch;

const REVIEW: &str = "discussions/review-queue.md";
const CODE: &str = "src/queue.js";
const REQUIRE: [&str; 4] = ["check", REVIEW, "--require", "accepted"];

fn spell(scratch: &Scratch, number: u32, word: &str) {
    scratch.commit(CODE, scratch.read(CODE).replacen(&format!("\n{number}\n"), &format!("\n{word}\n"), 1));
}

fn on_a_branch() -> Scratch {
    let scratch = Scratch::new();
    scratch.program("ann", "READY");
    scratch.commit(CODE, (1..=100).map(|number| format!("{number}\n")).collect::<String>());
    scratch.git(&["switch", "-qc", "queue"]);
    spell(&scratch, 5, "five");
    scratch
}

fn accepted() -> Scratch {
    let scratch = on_a_branch();
    scratch.run(&["review", "@ann"]);
    scratch.run(&["vote", "ready"]);
    scratch
}

fn merge(scratch: &Scratch, how: &str) {
    if how == "rebase" {
        scratch.git(&["rebase", "-q", "main", "queue"]);
        scratch.git(&["switch", "-q", "main"]);
    }
    scratch.git(&["merge", "-q", "--no-edit", if how == "rebase" { "--ff-only" } else { how }, "queue"]);
    if how == "--squash" {
        scratch.git(&["commit", "-qm", "Squash"]);
    }
}

#[track_caller]
fn assert_vouched(scratch: &Scratch, is_vouched: bool) {
    scratch.exits(i32::from(!is_vouched), &REQUIRE);
    assert_eq!(scratch.json(&["why", CODE])[0]["outdated"], !is_vouched);
}

#[test]
fn late_code_shows_after_any_merge_and_later_commits_do_not() {
    for how in ["--no-ff", "--squash", "rebase"] {
        for is_late in [false, true] {
            println!("{how}, late code: {is_late}");
            let scratch = accepted();
            if is_late {
                spell(&scratch, 50, "late");
            }
            scratch.git(&["switch", "-q", "main"]);
            spell(&scratch, 7, "seven");
            merge(&scratch, how);
            assert_vouched(&scratch, !is_late);
            spell(&scratch, 90, "later");
            assert_vouched(&scratch, !is_late);
            scratch.git(&["branch", "-qD", "queue"]);
            assert_vouched(&scratch, !is_late);
            assert_eq!(scratch.run(&["why", CODE]).contains("not the code that it read"), is_late);
        }
    }
}

#[test]
fn a_forges_rebase_shows_late_code_in_a_clone_that_never_had_the_branch() {
    for is_late in [false, true] {
        let mut scratch = accepted();
        if is_late {
            spell(&scratch, 50, "late");
        }
        scratch.set_env("GIT_COMMITTER_DATE", "2090-01-01T10:00:00Z");
        scratch.git(&["rebase", "-q", "--force-rebase", "main"]);
        scratch.git(&["switch", "-qC", "main"]);
        scratch.git(&["branch", "-qD", "queue"]);
        scratch.set_env("GIT_COMMITTER_DATE", "2090-01-01T10:05:00Z");
        spell(&scratch, 90, "later");
        assert_vouched(&scratch, !is_late);
    }
}

#[test]
fn code_added_in_the_squash_shows_also_after_the_review_is_moved() {
    for is_late in [false, true] {
        let scratch = accepted();
        scratch.git(&["switch", "-q", "main"]);
        scratch.git(&["merge", "-q", "--squash", "queue"]);
        if is_late {
            scratch.commit("src/extra.js", "extra();\n");
        }
        scratch.git(&["commit", "-qm", "Squash", "--allow-empty"]);
        assert_vouched(&scratch, !is_late);
        scratch.git(&["branch", "-qD", "queue"]);
        spell(&scratch, 90, "later");
        scratch.git(&["mv", REVIEW, "old.md"]);
        scratch.git(&["commit", "-qm", "Move"]);
        scratch.exits(i32::from(is_late), &["check", "old.md", "--require", "accepted"]);
    }
}

#[test]
fn a_review_kept_on_main_is_compared_with_the_later_merge() {
    for (how, is_late) in [("--no-ff", true), ("--squash", true), ("--squash", false), ("rebase", false)] {
        let scratch = on_a_branch();
        scratch.git(&["switch", "-q", "main"]);
        scratch.run(&["review", "queue", "@ann"]);
        scratch.run(&["vote", "ready"]);
        spell(&scratch, 80, "meanwhile");
        if is_late {
            scratch.git(&["switch", "-q", "queue"]);
            spell(&scratch, 50, "late");
            scratch.git(&["switch", "-q", "main"]);
        }
        merge(&scratch, how);
        scratch.git(&["branch", "-qD", "queue"]);
        spell(&scratch, 90, "later");
        assert_vouched(&scratch, !is_late);
    }
}

#[test]
fn a_merge_by_way_of_a_third_branch_brings_no_late_code() {
    let scratch = accepted();
    scratch.git(&["switch", "-qc", "develop", "main"]);
    merge(&scratch, "--no-ff");
    spell(&scratch, 90, "other");
    scratch.git(&["switch", "-q", "main"]);
    scratch.git(&["merge", "-q", "--no-ff", "--no-edit", "develop"]);
    assert_vouched(&scratch, true);
}

#[test]
fn a_rebase_keeps_the_votes_and_the_same_line_elsewhere_does_not() {
    let scratch = on_a_branch();
    let twin = "a\nb\nc\nd\ne\nf\n";
    let guarded = twin.replace("d\n", "guard\nd\n");
    scratch.git(&["switch", "-q", "main"]);
    scratch.commit("src/twins.js", [twin, twin].concat());
    scratch.git(&["rebase", "-q", "main", "queue"]);
    scratch.commit("src/twins.js", [&guarded, twin].concat());
    scratch.run(&["review", "@ann"]);
    scratch.run(&["vote", "ready"]);
    scratch.git(&["switch", "-q", "main"]);
    spell(&scratch, 95, "two\nlines");
    scratch.git(&["rebase", "-q", "main", "queue"]);
    scratch.run(&REQUIRE);
    for other in [[twin, &guarded].concat(), [&guarded.replace("guard", "guard "), twin].concat()] {
        scratch.commit("src/twins.js", other);
        scratch.exits(1, &REQUIRE);
    }
}

#[test]
fn a_review_by_the_first_release_keeps_its_votes() {
    let scratch = on_a_branch();
    scratch.commit("src/{{name}}.js", "x\n");
    scratch.commit(REVIEW, include_str!("../fixtures/review-0.1.0.txt"));
    scratch.run(&["comment", REVIEW, "-m", "Still fine."]);
    scratch.run(&REQUIRE);
    spell(&scratch, 50, "late");
    scratch.exits(1, &REQUIRE);
    scratch.git(&["reset", "-q", "--hard", "HEAD~"]);
    scratch.git(&["switch", "-q", "main"]);
    spell(&scratch, 90, "meanwhile");
    merge(&scratch, "--no-ff");
    assert_vouched(&scratch, true);
}

#[test]
fn a_review_outlives_the_name_of_its_remote() {
    let mut scratch = on_a_branch();
    scratch.git(&["switch", "-q", "main"]);
    scratch.git(&["clone", "-q", ".", "../clone"]);
    scratch.enter("clone");
    scratch.git(&["switch", "-q", "queue"]);
    scratch.run(&["review", "@ann"]);
    scratch.run(&["vote", "ready"]);
    assert!(scratch.read(REVIEW).contains("origin/main...queue"));
    scratch.git(&["remote", "rename", "origin", "upstream"]);
    scratch.run(&REQUIRE);
    scratch.git(&["switch", "-q", "main"]);
    merge(&scratch, "--no-ff");
    assert_vouched(&scratch, true);
    scratch.git(&["remote", "remove", "upstream"]);
    assert_vouched(&scratch, true);
}

#[test]
fn a_reviews_own_text_has_no_template_tag_and_no_long_line() {
    let scratch = on_a_branch();
    let long = format!("docs/{}.txt", ["a long name"; 9].join(" "));
    scratch.commit("{{{name}}}/{% x.txt", "x\n");
    scratch.commit(&long, "x\n");
    scratch.git(&["commit", "-qm", &"Use {{< note >}} and {% if %} ``` ".repeat(5), "--allow-empty"]);
    scratch.run(&["review", "@ann"]);
    let text = scratch.read(REVIEW);
    let own = &text[..text.find("<!-- discussion").unwrap()];
    assert!(!own.contains("{{") && !own.contains("{%"), "{own}");
    assert!(own.lines().all(|line| !line.chars().skip(80).any(char::is_whitespace)), "{own}");
    for path in ["{{{name}}}/{% x.txt", &long] {
        assert_eq!(scratch.json(&["why", path])[0]["via"], "diff");
    }
}
