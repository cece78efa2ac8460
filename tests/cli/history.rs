use serde_json::json;

use crate::support::*;

#[test]
fn log_and_diff_follow_a_rename() {
    let scratch = Scratch::new();
    scratch.start(&["CHANGES"]);
    scratch.run(&["turn", "-m", "Well?"]);
    scratch.edit("All at once.", "One region a day.");
    scratch.program("ann", "READY");
    scratch.run(&["turn"]);
    scratch.git(&["mv", DOC, "docs/moved.md"]);
    scratch.git(&["commit", "-qm", "Move"]);
    let log = scratch.json(&["log", "moved"]);
    let votes: Vec<_> = log.as_array().unwrap().iter().map(|commit| commit["votes"].clone()).collect();
    assert_eq!(json!(votes), json!([[], ["ann READY (was CHANGES)"], ["ann CHANGES (new)"], [], []]));
    let diff = scratch.json(&["diff"]);
    assert!(diff["diff"].as_str().unwrap().contains("-All at once.\n+One region a day."));
    assert_eq!(column(&diff["entries"], "vote"), ["CHANGES", "READY"]);
}

#[test]
fn list_search_and_names_find_what_is_meant() {
    let scratch = Scratch::new();
    scratch.start(&["READY"]);
    scratch.run(&["turn", "-m", "ΣΊΓΜΑ is a Vec<String>\nthat wraps."]);
    scratch.run(&["new", "Cache keys", "@ann", "--template", "adr"]);
    scratch.refuses(&["status"], "several discussions are undecided");
    scratch.refuses(&["status", "cach"], "names several");
    assert_eq!(
        [scratch.json(&["status", "cache"]), scratch.json(&["status", "KEYS"])]
            .map(|status| status["path"].clone()),
        [DOC, "discussions/cache-keys.md"]
    );
    scratch.run(&["vote", "cache", "ready"]);
    let paths = |args: &[&str]| column(&scratch.json(args), "path");
    for args in [
        &["list", "--status", "Accepted"][..],
        &["list", "--participant", "tester@example.com"],
        &["search", "σίγμα"],
        &["search", "vec<string> that"],
    ] {
        assert_eq!(paths(args), [DOC], "{args:?}");
    }
    for args in [["list", "--pending"], ["list", "--template=adr"]] {
        assert_eq!(paths(&args), ["discussions/cache-keys.md"]);
    }
    assert!(paths(&["search", "participants"]).is_empty());
}

#[test]
fn colour_follows_git_and_no_color() {
    let mut scratch = Scratch::new();
    scratch.start(&["READY"]);
    assert!(!scratch.run(&["list"]).contains('\u{1b}'));
    scratch.git(&["config", "color.ui", "always"]);
    assert!(scratch.run(&["list"]).contains("\u{1b}[33m"));
    scratch.set_env("NO_COLOR", "1");
    assert!(!scratch.run(&["list"]).contains('\u{1b}'));
}

#[test]
fn a_rename_that_is_not_committed_yet_is_committed_whole() {
    for mover in [&["git", "mv"][..], &["mv"]] {
        let scratch = Scratch::new();
        scratch.start(&["READY"]);
        scratch.run(&["turn"]);
        scratch.exec(mover[0], &[&mover[1..], &[DOC, "docs/moved.md"]].concat(), "");
        let report = scratch.json(&["comment", "docs/moved.md", "-m", "Moved."]);
        assert_eq!(column(&report["entries"], "body"), ["Moved."]);
        assert_eq!(scratch.git(&["ls-tree", "-r", "--name-only", "HEAD", "docs"]), "docs/moved.md");
        assert_eq!(scratch.git(&["log", "-1", "--format=%s"]), "docs(discuss): moved comment");
        assert_eq!(scratch.json(&["log", "moved"]).as_array().unwrap().len(), 4);
        scratch.assert_clean();
    }
}

#[test]
fn log_has_what_another_branch_said_under_the_old_name() {
    let scratch = Scratch::new();
    scratch.start(&["READY"]);
    scratch.run(&["turn"]);
    scratch.git(&["branch", "other"]);
    scratch.git(&["mv", DOC, "docs/moved.md"]);
    scratch.git(&["commit", "-qm", "Move it"]);
    scratch.git(&["switch", "-q", "other"]);
    scratch.run(&["vote", DOC, "reject"]);
    scratch.git(&["switch", "-q", "main"]);
    scratch.git(&["merge", "-q", "--no-edit", "other"]);
    scratch.commit(DOC, "# Another document under the old name\n");
    let log = scratch.json(&["log", "moved"]);
    let mut subjects = column(&log, "subject");
    subjects.sort();
    let own = ["start", "turn 1: 1 READY", "vote: REJECT"].map(|step| format!("docs(discuss): cache {step}"));
    assert_eq!(subjects, [&["Move it".to_owned(), "Write a file".to_owned()], &own[..]].concat());
}

#[test]
fn typed_text_keeps_its_author_and_log_its_commits_through_a_move_that_git_cannot_see() {
    for stub in [None, Some("Moved.\n")] {
        let scratch = Scratch::new();
        scratch.start(&["READY"]);
        scratch.write(DOC, scratch.read(DOC) + "\nVOTE: REJECT\n");
        scratch.git(&["commit", "-qam", "Object", "--author", "Bob <bob@example.com>"]);
        scratch.exec("mv", &[DOC, "docs/moved.md"], "");
        stub.inspect(|stub| scratch.write(DOC, stub));
        let report = scratch.json(&["comment", "docs/moved.md", "-m", &"A long remark.\n".repeat(200)]);
        assert_eq!(column(&report["entries"], "author"), ["Bob", "Tester"]);
        assert_eq!(column(&scratch.json(&["list"]), "path"), ["docs/moved.md"]);
        assert_eq!(column(&scratch.json(&["log", "moved"]), "path"), ["docs/moved.md", DOC, DOC, DOC]);
        scratch.assert_clean();
    }
}
