//! Decision records: adopting them, their own status line, `why` and `search`.

use serde_json::{Value, json};

use crate::support::{DOC, Scratch, column};

pub fn record(title: &str, status: &str, decision: &str) -> String {
    format!("# {title}\n\nDate: 2019-03-04\n\n## Status\n\n{status}\n\n## Decision\n\n{decision}\n")
}

pub fn commit_all(scratch: &Scratch, files: &[(&str, &str)]) {
    files.iter().for_each(|(path, text)| scratch.write(path, text));
    scratch.git(&["add", "-A"]);
    scratch.git(&["commit", "-qm", "Work"]);
}

/// Each as "path via".
fn why(scratch: &Scratch, path: &str) -> Vec<String> {
    let found = scratch.json(&["why", path]);
    column(&found, "path")
        .iter()
        .zip(column(&found, "via"))
        .map(|(path, via)| format!("{path} {via}"))
        .collect()
}

fn accepted(status: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.start_with(&["READY"], &record("One queue", status, "Use one queue."), &["--template", "adr"]);
    scratch.run(&["turn"]);
    scratch.run(&["vote", "ready"]);
    scratch
}

#[test]
fn a_folder_is_adopted_in_one_commit_that_names_what_it_skips() {
    let scratch = Scratch::new();
    scratch.write("keps/5-latin.md", b"# Caf\xe9\n");
    commit_all(
        &scratch,
        &[
            ("keps/1-queue.md", &record("One queue", "Accepted", "Use one.")),
            ("keps/2-odd.md", &record("Odd", "Parked by the board", "Wait.")),
            ("keps/3-cache/README.md", "## Summary\n\nCache it.\n"),
            ("keps/3-cache/kep.yaml", "title: A cache\nstatus: replaced\ncreation-date: 2020-1-2\n"),
            ("keps/3-cache/notes.md", "# Notes\n"),
            ("keps/4-pod-template.md", &record("Pod template", "In review", "Have one.")),
            ("keps/6-old.adoc", "= Old\n"),
            ("keps/0-template.md", "# Title\n"),
        ],
    );
    let before = scratch.commits();
    let printed = scratch.run(&["new", "keps/"]);
    assert_eq!(scratch.commits(), before + 1);
    scratch.assert_clean();
    let message = scratch.git(&["log", "-1", "--format=%B"]);
    for skipped in ["notes.md", "5-latin.md", "6-old.adoc", "0-template.md"] {
        assert!(printed.contains(skipped) && message.contains(skipped), "{skipped}:\n{printed}\n{message}");
    }
    assert!(printed.contains("Parked by the board"), "{printed}");
    let listed = scratch.json(&["list"]);
    assert_eq!(column(&listed, "status"), ["recorded", "unknown", "superseded", "open"]);
    assert_eq!(column(&listed, "title"), ["One queue", "Odd", "A cache", "Pod template"]);
    assert_eq!(scratch.json(&["status", "3-cache/README"])["outcome"]["date"], "2020-01-02");
    assert!(scratch.read("keps/1-queue.md").contains("on 2019-03-04"));
    scratch.run(&["check"]);
}

#[test]
fn adopting_goes_on_after_a_failed_commit() {
    let scratch = Scratch::new();
    commit_all(&scratch, &[("adr/1.md", "# A\n"), ("adr/2.md", "# B\n")]);
    scratch.script(".git/hooks/pre-commit", "exit 1");
    assert_ne!(scratch.exec("git", &["discuss", "new", "adr/"], "").code, 0);
    scratch.script(".git/hooks/pre-commit", "exit 0");
    scratch.run(&["new", "adr/"]);
    scratch.assert_clean();
    assert_eq!(column(&scratch.json(&["list"]), "status"), ["recorded", "recorded"]);
}

#[test]
fn the_status_line_follows_the_log_wherever_it_stands() {
    for (open, closed) in [
        ("## Status\n\n**Proposed** (see #12)\n", "\n**Accepted** (see #12)\n"),
        ("* Status: proposed\n", "* Status: accepted\n"),
        ("| Status | Date |\n|---|---|\n| DRAFT | 2019-03-04 |\n", "| ACCEPTED | 2019-03-04 |"),
        ("## Status: In review\n", "## Status: Accepted\n"),
    ] {
        let scratch = Scratch::new();
        scratch.start_with(&["READY"], &format!("# One queue\n\n{open}"), &["--template", "adr"]);
        scratch.run(&["turn"]);
        scratch.run(&["vote", "ready"]);
        assert!(
            scratch.read(DOC).contains(closed) && !scratch.read(DOC).contains("\nstatus:"),
            "{}",
            scratch.read(DOC)
        );
        scratch.run(&["check", "--require", "accepted"]);
        scratch.run(&["reopen", "-m", "Think again."]);
        assert!(scratch.read(DOC).split("---\n").nth(2).unwrap().to_lowercase().contains("proposed"));
        scratch.run(&["check"]);
    }
}

#[test]
fn only_an_edit_of_the_status_line_is_editorial() {
    let scratch = accepted("Proposed");
    scratch.edit("\nAccepted\n", "\nImplemented in 2.1\n");
    scratch.run(&["check", "--require", "accepted"]);
    scratch.run(&["comment", "-m", "Shipped."]);
    assert!(scratch.read(DOC).contains("\nImplemented in 2.1\n"));
    scratch.edit("in 2.1\n", "in 2.1\n\nBut use two.\n");
    scratch.exits(1, &["check", "--require", "accepted"]);
}

#[test]
fn an_end_written_by_hand_is_honoured_and_an_acceptance_is_not() {
    let scratch = accepted("Accepted");
    scratch.commit("docs/0002-two.md", "# Two queues\n");
    scratch.edit("\nAccepted\n", "\nAccepted\n\nSuperseded by ADR 2\n");
    scratch.run(&["comment", "-m", "See the new one."]);
    assert!(scratch.read(DOC).contains("\nAccepted\n\nSuperseded by ADR 2\n"));
    assert_eq!(scratch.state(), "superseded");
    assert_eq!(scratch.status()["outcome"]["status"], "accepted");
    scratch.run(&["check"]);
    scratch.exits(1, &["check", "--require", "accepted"]);
    scratch.refuses(&["reopen", DOC], "own status line");
    assert_eq!(scratch.json(&["why", "queue.rs"])[0]["superseded_by"], "docs/0002-two.md");

    let scratch = Scratch::new();
    scratch.start_with(&["READY"], &record("One queue", "Proposed", "Use one."), &["--template", "adr"]);
    scratch.edit("\nProposed\n", "\nAccepted\n");
    scratch.exits(1, &["check"]);
    assert_eq!(scratch.state(), "open");
}

#[test]
fn a_record_covers_code_by_any_name_and_through_renames() {
    let scratch = Scratch::new();
    scratch.git(&["remote", "add", "origin", "git@git.example:me/shop.git"]);
    let named = [
        ("[it][x]\n\n[x]: <../../src/a b.py>", "src/a b.py", "link"),
        ("[it](../../src/%C3%A9.py#L1)", "src/é.py", "link"),
        ("<a href=\"../../src/html.py\">it</a>", "src/html.py", "link"),
        ("https://git.example/acme/shop/-/blob/release/1/src/url.py#L2.", "src/url.py", "link"),
        ("`app/[id]/page.tsx`", "app/[id]/page.tsx", "path"),
        ("`only.py`", "src/deep/only.py", "path"),
        ("`lib/`", "lib/any.py", "path"),
        ("see cited.py:3", "src/cited.py", "citation"),
        ("A RetryBudget caps it.", "src/limits.py", "identifier"),
        ("`src/first.py`", "src/third.py", "path"),
    ];
    for (number, (text, path, _)) in named.iter().enumerate() {
        let common = if path.ends_with(".py") { "def to_string(): pass" } else { "" };
        scratch.write(&format!("docs/adr/{number}.md"), format!("# Rule\n\n{text}\n"));
        scratch.write(&path.replace("third", "first"), format!("# File {number}\n{common}\n"));
    }
    let vague = "# Rule\n\n`main.py`, `to_string` and https://git.example/acme/other/blob/main/src/url.py\n";
    let others = [("src/main.py", ""), ("app/main.py", ""), ("src/limits.py", "class RetryBudget: pass\n")];
    commit_all(&scratch, &[&others[..], &[("docs/adr/vague.md", vague)]].concat());
    for (old, new) in [("first", "second"), ("second", "third")] {
        scratch.git(&["mv", &format!("src/{old}.py"), &format!("src/{new}.py")]);
        commit_all(&scratch, &[]);
    }
    let covering = |path: &str| {
        Vec::from_iter(why(&scratch, path).into_iter().filter(|found| !found.ends_with("words")))
    };
    for (number, (_, path, via)) in named.iter().enumerate() {
        assert_eq!(covering(path), [format!("docs/adr/{number}.md {via}")], "{path}");
    }
    assert_eq!(covering("src/main.py"), [""; 0]);
    scratch.assert_clean();
}

#[test]
fn why_says_what_was_decided_and_then_offers_what_shares_its_words() {
    let scratch = Scratch::new();
    scratch.write("notes/5-latin.md", b"# Caf\xe9\n");
    commit_all(
        &scratch,
        &[
            (".adr-dir", "notes\n"),
            ("src/outbox.py", ""),
            ("notes/1-old.md", &record("Poll", "Superseded by [2](2-new.md)", "`src/outbox.py` polls.")),
            ("notes/2-new.md", &record("Push", "Accepted", "`src/outbox.py` **pushes**.")),
            ("notes/3-words.md", &record("An outbox per tenant", "Accepted", "Each has an outbox.")),
            ("notes/4-other.md", &record("Logs", "Accepted", "Keep them.")),
            ("docs/guide.md", "# Guide\n\n`src/outbox.py` is no decision here.\n"),
        ],
    );
    assert_eq!(
        why(&scratch, "src/outbox.py"),
        ["notes/2-new.md path", "notes/1-old.md path", "notes/3-words.md words"]
    );
    let run = scratch.exits(0, &["why", "src/outbox.py", "--json"]);
    assert!(run.stderr.contains("5-latin.md"), "{run:?}");
    let found: Value = serde_json::from_str(&run.stdout).unwrap();
    let facts = |place: usize| {
        json!(["status", "in_force", "summary", "date", "superseded_by"].map(|key| &found[place][key]))
    };
    assert_eq!(facts(0), json!(["recorded", true, "`src/outbox.py` pushes.", "2019-03-04", null]));
    assert_eq!(
        facts(1),
        json!(["superseded", false, "`src/outbox.py` polls.", "2019-03-04", "notes/2-new.md"])
    );

    let search = |words: &[&str]| column(&scratch.json(&[&["search"], words].concat()), "path");
    assert_eq!(search(&["TENANT", "has an", "outbox"]), ["notes/3-words.md"]);
    assert_eq!(search(&["tenant", "an has"]), [""; 0]);
    assert_eq!(scratch.json(&["list"]), json!([]));

    scratch.run(&["export", "--output", "../site"]);
    let pages = std::fs::read_dir(scratch.home().join("site/discussions")).unwrap().flatten();
    let old =
        pages.map(|page| std::fs::read_to_string(page.path()).unwrap()).find(|page| page.contains(">Poll<"));
    assert!(old.unwrap().contains("Replaced by <a href=\"..&#x2f;discussions&#x2f;2-new-"));
}
