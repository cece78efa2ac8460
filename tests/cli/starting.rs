//! Starting from a skeleton, a copy, a long path, or settings that were pasted from a page.

use serde_json::json;

use crate::support::*;

#[test]
fn an_untouched_skeleton_is_sent_to_nobody() {
    let scratch = Scratch::new();
    scratch.program("ann", "READY");
    scratch.run(&["new", "A plan", "@ann"]);
    let path = "discussions/a-plan.md";
    for args in [&["turn"][..], &["turn", "-m", "Well?"], &["run"], &["debate"], &["open", path]] {
        scratch.refuses(args, "empty skeleton");
    }
    assert!(scratch.called().is_empty());
    scratch.assert_clean();
    scratch.write(path, scratch.read(path).replace("## Risks", "## Risks\n\nNone."));
    scratch.run(&["turn"]);
    scratch.run(&["new", "A question", "@ann", "--template", "question"]);
    scratch.run(&["turn", "question", "-m", "Postgres or SQLite?"]);
    assert_eq!(scratch.called(), ["ann", "ann"]);
}

#[test]
fn a_copy_with_new_text_is_marked_and_starts_afresh_without_its_thread() {
    let scratch = Scratch::new();
    scratch.start_with(&["READY"], PROPOSAL, &["--template", "adr"]);
    scratch.run(&["turn"]);
    scratch.run(&["close", "--as", "rejected"]);
    let copy = scratch.read(DOC).replace("Cache API responses", "Drop the audit log");
    scratch.commit("docs/audit.md", &copy);
    let listed = scratch.json(&["list"]);
    assert_eq!([&listed[0]["outdated"], &listed[1]["outdated"]], [true, false]);
    scratch.refuses(&["new", "docs/audit.md"], "remove its `discuss:` key");

    let without_thread = copy.split("All at once.").next().unwrap();
    scratch.commit("docs/audit.md", without_thread);
    let started = scratch.json(&["new", "docs/audit.md"]);
    assert_eq!((&started["status"], &started["comments"]), (&json!("open"), &json!([])));
    assert!(!scratch.read("docs/audit.md").contains("rejected"));
    scratch.run(&["check"]);

    // The original has lost its thread, and is no copy.
    scratch.write(DOC, without_thread);
    scratch.refuses(&["new", DOC], "starts the thread is missing");
}

#[test]
fn no_line_of_a_commit_message_is_too_long_for_commitlint() {
    let scratch = Scratch::new();
    scratch.program("ann", "READY");
    for name in ["n".repeat(80), "n".repeat(200), "long name ".repeat(12), "𠀀".repeat(55)] {
        let path = format!("docs/{name}.md");
        scratch.commit(&path, PROPOSAL);
        scratch.run(&["open", &path, "@ann"]);
        let message = scratch.git(&["log", "-1", "--format=%B"]);
        assert!(message.lines().all(|line| line.encode_utf16().count() <= 100), "{message}");
        let trailer = scratch.git(&["log", "-1", "--format=%(trailers:key=Discussion,valueonly,unfold)"]);
        assert_eq!(trailer.replace(' ', "").replace("%20", " "), path);
    }
}

#[test]
fn a_no_break_space_is_a_space_where_yaml_needs_one() {
    let scratch = Scratch::new();
    let template = "---\ndescription:~Ten~km\nparticipants:~[ann,~bob]\nphases:~\n~~-~name~:~one\n~~~~instructions:~|\n~~~~~~Key:~look.\n~~~~voting:~true~\n---\n";
    scratch.commit(".discuss/templates/own.md", template.replace('~', "\u{a0}"));
    scratch.commit(".discuss/participants/bob.md", "---\nvoting:\u{202f}false\n---\nYou advise.\n");
    scratch.program("ann", "READY");
    scratch.commit(DOC, PROPOSAL);
    scratch.run(&["new", DOC, "--template", "own"]);
    assert_eq!(scratch.status()["silent"], json!(["ann"]));
    scratch.write(DOC, scratch.read(DOC).replace(": ", ":\u{a0}").replace("\n  ", "\n\u{a0}\u{a0}"));
    scratch.run(&["turn", "@ann"]);
    scratch.run(&["vote", "ready"]);
    assert_eq!(scratch.state(), "accepted");
    scratch.run(&["check"]);
}
