//! Code reviews, after their branch has been merged.

use crate::support::{Scratch, column};

const REVIEW: &str = "discussions/review-queue.md";

/// On the branch `queue`, which changes src/queue.js.
fn on_a_branch() -> Scratch {
    let scratch = Scratch::new();
    scratch.program("ann", "READY");
    scratch.git(&["switch", "-qc", "queue"]);
    scratch.commit("src/queue.js", "push();\n");
    scratch
}

fn accept_and_squash(scratch: &Scratch) -> String {
    let path = scratch.json(&["review", "@ann"])["path"].as_str().unwrap().to_owned();
    scratch.run(&["vote", &path, "ready"]);
    scratch.git(&["switch", "-q", "main"]);
    scratch.git(&["merge", "-q", "--squash", "queue"]);
    scratch.git(&["commit", "-qm", "Merge the queue"]);
    scratch.git(&["branch", "-qD", "queue"]);
    path
}

#[test]
fn a_branch_name_that_is_used_again_gets_a_new_review() {
    let scratch = on_a_branch();
    let mut paths = vec![accept_and_squash(&scratch)];
    for round in 0..3 {
        scratch.git(&["switch", "-qc", "queue"]);
        scratch.commit("src/other.js", format!("{round}\n"));
        scratch.run(&["check", "--require", "accepted"]);
        let first = scratch.json(&["review", "@ann"]);
        assert_eq!(first["turn"], 1);
        let path = accept_and_squash(&scratch);
        assert!(first["path"] == path && !paths.contains(&path), "{path}");
        paths.push(path);
    }
}

#[test]
fn a_review_kept_on_main_stays_bound_to_its_branch() {
    let scratch = on_a_branch();
    scratch.git(&["switch", "-q", "main"]);
    assert_eq!(scratch.json(&["review", "queue", "@ann"])["path"], REVIEW);
    scratch.run(&["vote", "ready"]);
    scratch.git(&["switch", "-q", "queue"]);
    scratch.git(&["rebase", "-q", "main"]);
    scratch.run(&["check", REVIEW, "--require", "accepted"]);
    scratch.commit("src/queue.js", "drop();\n");
    scratch.exits(1, &["check", REVIEW, "--require", "accepted"]);
}

#[test]
fn why_knows_the_files_that_a_merged_review_covered() {
    let scratch = on_a_branch();
    accept_and_squash(&scratch);
    for path in ["src/queue.js", "src/queue.js:1", "src"] {
        assert_eq!(column(&scratch.json(&["why", path]), "via"), ["diff"], "{path}");
    }
    assert_eq!(scratch.json(&["why", "README.md"]), serde_json::json!([]));
}

#[test]
fn a_review_of_many_files_lists_their_folders() {
    let scratch = on_a_branch();
    (0..150).for_each(|number| scratch.write(&format!("lib/part{}/{number}.js", number % 2), "x\n"));
    scratch.git(&["add", "."]);
    scratch.git(&["commit", "-qm", "Add many"]);
    accept_and_squash(&scratch);
    assert!(scratch.read(REVIEW).contains("- `lib/part0/`\n- `lib/part1/`\n- `src/queue.js`\n"));
    assert_eq!(column(&scratch.json(&["why", "lib/part1/7.js"]), "via"), ["diff"]);
}

#[test]
fn an_unmerged_review_follows_its_code_under_any_name() {
    let scratch = on_a_branch();
    scratch.run(&["review", "@ann"]);
    scratch.run(&["vote", "ready"]);
    scratch.git(&["branch", "-m", "renamed"]);
    scratch.run(&["check", "--require", "accepted"]);
    scratch.commit("src/queue.js", "drop();\n");
    scratch.git(&["switch", "-q", "--detach"]);
    assert!(scratch.exits(1, &["check", "--require", "accepted"]).stdout.contains("has changed since"));
    scratch.git(&["branch", "-qD", "main"]);
    assert!(scratch.exits(1, &["check", "--require", "accepted"]).stdout.contains("cannot tell"));
}

#[test]
fn a_review_kept_on_main_is_over_when_the_name_holds_other_files() {
    let scratch = on_a_branch();
    scratch.git(&["switch", "-q", "main"]);
    scratch.run(&["review", "queue", "@ann"]);
    scratch.run(&["vote", "ready"]);
    scratch.git(&["merge", "-q", "--no-edit", "queue"]);
    scratch.git(&["switch", "-qC", "queue"]);
    scratch.commit("src/other.js", "other();\n");
    scratch.git(&["switch", "-q", "main"]);
    scratch.run(&["check", "--require", "accepted"]);
    assert_ne!(scratch.json(&["review", "queue", "@ann"])["path"], REVIEW);
}

#[test]
fn a_review_of_the_last_commits_on_main_stays_with_those() {
    let scratch = Scratch::new();
    scratch.program("ann", "READY");
    scratch.commit("src/queue.js", "push();\n");
    scratch.run(&["review", "HEAD~1..HEAD", "@ann"]);
    scratch.run(&["vote", "ready"]);
    scratch.commit("src/other.js", "other();\n");
    scratch.run(&["check", "--require", "accepted"]);
}

#[test]
fn the_list_of_files_follows_the_branch() {
    let scratch = on_a_branch();
    scratch.run(&["review", "@ann"]);
    scratch.commit("src/later.js", "later();\n");
    accept_and_squash(&scratch);
    assert_eq!(column(&scratch.json(&["why", "src/later.js"]), "status"), ["accepted"]);
    scratch.run(&["check", "--require", "accepted"]);
}
