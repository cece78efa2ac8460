//! One decision taking another's place.

use serde_json::{Value, json};

use crate::records::{commit_all, record};
use crate::support::vendor::Vendor;
use crate::support::{DOC, Scratch};

const NEW: &str = "plans/two queues.md";
const PLAIN: &str = "adr/1-polling.md";

/// The usual document is accepted, and covers `src/x.py` as the plain record does. The new one is open.
fn decided() -> Scratch {
    let scratch = Scratch::new();
    scratch.start_with(
        &["READY"],
        &record("One queue", "Proposed", "In `src/x.py`."),
        &["--template", "adr"],
    );
    scratch.run(&["turn"]);
    scratch.run(&["vote", "ready"]);
    let polling = record("Polling", "Accepted", "Poll in `src/x.py`.");
    commit_all(&scratch, &[("src/x.py", ""), (PLAIN, &polling), (NEW, "# Two queues\n\nOne is too few.\n")]);
    scratch
}

#[track_caller]
fn why(scratch: &Scratch, path: &str) -> Value {
    let found = scratch.json(&["why", "src/x.py"]);
    found.as_array().unwrap().iter().find(|item| item["path"] == path).unwrap().clone()
}

fn last_commit(scratch: &Scratch) -> String {
    scratch.git(&["show", "--name-only", "--format="])
}

#[test]
fn the_commit_that_accepts_the_new_one_closes_the_old_ones() {
    let scratch = decided();
    let before = why(&scratch, DOC);
    scratch.run(&["open", NEW, "@ann", "--supersedes", "cache", "--supersedes", PLAIN]);
    assert_eq!(why(&scratch, DOC), before);
    assert!(scratch.run(&["status", NEW]).contains("Once accepted, it supersedes docs/cache.md, adr/"));

    assert!(scratch.run(&["vote", NEW, "ready"]).contains("adr/1-polling.md is now superseded by plans/"));
    assert_eq!(last_commit(&scratch), [PLAIN, DOC, NEW].join("\n"));
    scratch.assert_clean();
    scratch.run(&["check", "--base", "HEAD~"]);
    scratch.exits(1, &["check", DOC, "--require", "accepted"]);
    for old in [DOC, PLAIN] {
        let now = why(&scratch, old);
        assert_eq!(
            [&now["status"], &now["superseded_by"], &now["in_force"]],
            [&json!("superseded"), &json!(NEW), &json!(false)]
        );
        assert!(
            scratch.read(old).contains("## Status\n\nSuperseded by [two queues](../plans/two%20queues.md)\n")
        );
    }
    let now = why(&scratch, DOC);
    for key in ["status", "by", "date", "entry"] {
        assert_eq!(now["outcome"][key], before["outcome"][key], "{key}");
    }
    assert!(scratch.read(DOC).contains("**Outcome: accepted**"));
    assert!(scratch.read(NEW).contains("Supersedes [cache](../docs/cache.md)."));
    assert!(!scratch.read(PLAIN).contains("discuss"));

    // Accepting it once more finds nothing left to close.
    scratch.run(&["reopen", NEW]);
    scratch.run(&["turn", NEW]);
    scratch.run(&["vote", NEW, "ready"]);
    assert_eq!(last_commit(&scratch), NEW);
}

#[test]
fn one_that_is_turned_down_replaces_nothing() {
    let scratch = decided();
    scratch.run(&["open", NEW, "@ann", "--supersedes", DOC]);
    scratch.run(&["close", NEW, "--as", "rejected"]);
    assert_eq!(scratch.state(), "accepted");
    assert!(!scratch.read(NEW).contains("Supersedes"));
}

#[test]
fn by_hand_each_links_to_the_other_and_reopen_takes_it_back() {
    let scratch = decided();
    scratch.run(&["new", NEW, "@ann"]);
    scratch.run(&["close", DOC, "--as", "superseded", "--by", "queues", "-m", "It overflowed."]);
    assert_eq!(last_commit(&scratch), [DOC, NEW].join("\n"));
    let old = why(&scratch, DOC);
    assert_eq!(old["deciders"], json!(["ann", "Tester"]));
    assert_eq!(old["outcome"]["superseded"]["reason"], "It overflowed.");
    assert!(scratch.read(NEW).contains("supersedes: [docs/cache.md]"));
    scratch.run(&["check"]);

    scratch.run(&["reopen", DOC]);
    assert_eq!((scratch.state(), &why(&scratch, DOC)["superseded_by"]), ("open".to_owned(), &Value::Null));
    assert!(scratch.read(DOC).contains("## Status\n\nProposed\n"));
}

#[test]
fn a_plain_record_changes_only_where_it_states_its_status() {
    let link = "[2-new](2-new.md)";
    for (before, after) in [
        ("# A\n\n## Status\n\nAccepted\n", format!("# A\n\n## Status\n\nSuperseded by {link}\n")),
        (
            "# A\r\n\r\n* Status: Accepted on 2019-03-04.\r\n",
            format!("# A\r\n\r\n* Status: Accepted on 2019-03-04, superseded by {link}\r\n"),
        ),
        (
            "---\nstatus: \"accepted\"\n---\n# A\n",
            "---\nstatus: \"superseded by 2-new.md\"\n---\n# A\n".to_owned(),
        ),
        (
            "# A\n\n| Status | Date |\n|-|-|\n| Parked | 2019-03-04 |\n",
            format!("# A\n\n| Status | Date |\n|-|-|\n| Superseded by {link} | 2019-03-04 |\n"),
        ),
        ("# A\n\nText.\n", format!("# A\n\nSuperseded by {link}\n\nText.\n")),
        ("## Context\n\nText.\n", format!("Superseded by {link}\n\n## Context\n\nText.\n")),
    ] {
        let scratch = Scratch::new();
        let code = "\n## Decision\n\nIn `src/x.py`.\n";
        let new = record("B", "Accepted", "In `src/x.py`.");
        commit_all(
            &scratch,
            &[("src/x.py", ""), (PLAIN, &format!("{before}{code}")), ("adr/2-new.md", &new)],
        );
        let date = why(&scratch, PLAIN)["date"].clone();
        scratch.run(&["close", PLAIN, "--by", "adr/2-new.md"]);
        scratch.assert_clean();
        assert_eq!(scratch.read(PLAIN), after + code);
        assert_eq!(
            scratch.read("adr/2-new.md"),
            new.replace("Accepted\n", "Accepted\n\nSupersedes [1-polling](1-polling.md)\n")
        );
        let old = why(&scratch, PLAIN);
        assert_eq!([&old["superseded_by"], &old["date"]], [&json!("adr/2-new.md"), &date]);
        assert_eq!(why(&scratch, "adr/2-new.md")["in_force"], true);
    }
}

#[test]
fn an_adopted_record_keeps_its_own_day() {
    let scratch = decided();
    scratch.run(&["new", "adr/", "--template", "adr"]);
    scratch.run(&["close", PLAIN, "--by", DOC]);
    let old = why(&scratch, PLAIN);
    assert_eq!([&old["status"], &old["date"], &old["superseded_by"]], ["superseded", "2019-03-04", DOC]);
    assert!(scratch.read(DOC).contains("Supersedes [1-polling](../adr/1-polling.md)."));
    scratch.run(&["check"]);
    scratch.run(&["check", DOC, "--require", "accepted"]);
}

#[test]
fn bad_input_is_refused_and_nothing_is_written() {
    let scratch = decided();
    commit_all(&scratch, &[("adr/3.md", &record("C", "Rejected", "No.")), ("b.md", "# B\n\nText.\n")]);
    scratch.run(&["new", NEW, "@ann", "--supersedes", PLAIN]);
    scratch.run(&["new", "b.md", "@ann", "--supersedes", NEW]);
    scratch.run(&["close", PLAIN, "--by", DOC]);
    let commits = scratch.commits();
    for (arguments, cause) in [
        (&["close", DOC, "--by", DOC][..], "cannot supersede itself"),
        (&["open", NEW, "--supersedes", NEW], "cannot supersede itself"),
        (&["close", DOC, "--by", "docs/cahce.md"], "Did you mean docs/cache.md?"),
        (&["new", "A title", "--supersedes", "none.md"], "no such markdown file"),
        (&["new", "A title", "--supersedes", "README.md"], "neither a discussion nor a decision record"),
        (&["new", "A title", "--supersedes", PLAIN], "superseded already, by docs/cache.md"),
        (&["close", PLAIN, "--by", NEW], "superseded already, by docs/cache.md"),
        (&["close", DOC, "--by", PLAIN], "circle"),
        (&["open", NEW, "--supersedes", "b.md"], "circle"),
        (&["close", DOC, "--by", "adr/3.md"], "adr/3.md is rejected"),
        (&["close", DOC, "--as", "rejected", "--by", NEW], "has no successor"),
        (&["new", "A title", "--template", "question", "--supersedes", DOC], "nothing would accept it"),
        (&["open", DOC, "--supersedes", NEW], "accepted already"),
        (&["new", "adr/", "--supersedes", DOC], "is a folder"),
    ] {
        scratch.refuses(arguments, cause);
    }
    assert_eq!(scratch.commits(), commits);
    scratch.assert_clean();

    // Another has taken the old one's place meanwhile.
    scratch.run(&["turn", NEW]);
    scratch.refuses(&["vote", NEW, "ready"], "superseded already, by docs/cache.md\nhint: Mend `supersedes`");
    scratch.assert_clean();
}

#[test]
fn an_edit_of_the_old_one_is_not_committed_and_a_failed_commit_loses_nothing() {
    let scratch = decided();
    scratch.run(&["open", NEW, "@ann", "--supersedes", DOC]);
    scratch.edit("One queue", "A queue");
    scratch.refuses(&["vote", NEW, "ready"], "docs/cache.md has uncommitted changes");
    scratch.git(&["checkout", DOC]);

    for command in [&["vote", NEW, "ready"][..], &["close", NEW, "--by", PLAIN]] {
        scratch.script(".git/hooks/pre-commit", "exit 1");
        assert_ne!(scratch.exec("git-discuss", command, "").code, 0);
        assert_eq!(scratch.git(&["diff", "--name-only", "HEAD"]), NEW);
        scratch.script(".git/hooks/pre-commit", "exit 0");
        scratch.run(command);
        scratch.assert_clean();
        assert_eq!(last_commit(&scratch).lines().count(), 2);
    }
    assert_eq!(scratch.read(NEW).matches("event=close").count(), 1);
}

#[test]
fn the_panel_reads_the_old_one_whole_and_is_told_that_it_is_to_go() {
    let mut scratch = decided();
    let vendor = Vendor::start(&mut scratch);
    scratch.run(&["open", NEW, "@architect", "--supersedes", PLAIN]);
    let sent = vendor.requests().pop().unwrap().text;
    assert!(
        sent.contains("why=\"to be superseded by this\"")
            && sent.contains("this supersedes adr/1-polling.md")
    );
}

#[test]
fn what_holds_now_is_given_for_the_files_that_the_old_one_covered() {
    let mut scratch = Scratch::new();
    let vendor = Vendor::start(&mut scratch);
    commit_all(
        &scratch,
        &[
            ("src/x.py", ""),
            (PLAIN, &record("Polling", "Superseded by ADR 2", "Poll in `src/x.py`.")),
            ("adr/2.md", &record("Hooks", "Superseded by ADR 3", "Call back.")),
            ("adr/3.md", &record("Outbox", "Accepted", "Push.")),
            ("adr/4.md", &record("Hen", "Superseded by ADR 5", "In `src/x.py`.")),
            ("adr/5.md", &record("Egg", "Superseded by ADR 4", "None.")),
        ],
    );
    assert!(scratch.run(&["why", "src/x.py"]).contains("In force now, adr/3.md: Push."));
    assert_eq!(why(&scratch, "adr/4.md")["in_its_place"], Value::Null);
    scratch.run(&["open", "Should we rewrite `src/x.py`?", "@architect"]);
    let whole = "<decision path=\"adr/3.md\" status=\"recorded\" why=\"covers these files\"";
    assert!(vendor.requests()[0].text.contains(whole));
}

#[test]
fn slash_commands_say_the_same() {
    use git_discuss::actions::{Action, Command, slash};
    let parsed = |text: &str| slash::parse(text).unwrap().ok();
    let superseded = Command::Act(Action::Supersede("b.md".to_owned()), "Slow.".to_owned());
    for flags in ["--as superseded --by", "superseded --by", "superseded by", "--by"] {
        assert_eq!(parsed(&format!("/close {flags} b.md Slow.")).as_ref(), Some(&superseded), "{flags}");
    }
    let in_prose = Command::Act(Action::Close("superseded".to_owned()), "by events".to_owned());
    assert_eq!(parsed("/close superseded by events"), Some(in_prose));
    for incomplete in ["/close --by", "/close rejected --by b.md", "/open b.md --supersedes"] {
        assert_eq!(parsed(incomplete), None, "{incomplete}");
    }
    let Some(Command::Open { setup, .. }) = parsed("/open b.md --supersedes a.md @ann") else { panic!() };
    assert_eq!([setup.related.supersedes, setup.names], [["a.md"], ["@ann"]]);
}
