use serde_json::json;

use crate::support::vendor::Vendor;
use crate::support::*;

fn as_reviewer(scratch: &Scratch, args: &[&str]) {
    scratch.git(
        &[&["-c", "user.name=Reviewer", "-c", "user.email=Reviewer@example.com", "discuss"], args].concat(),
    );
}

fn accepted() -> Scratch {
    let scratch = Scratch::new();
    scratch.start(&["READY"; 3]);
    scratch.run(&["turn"]);
    assert_eq!(scratch.json(&["vote", "ready"])["new_status"], "accepted");
    scratch.calls();
    scratch
}

#[test]
fn each_built_in_template_reaches_its_last_status_by_the_suggested_commands() {
    for (template, last) in [
        ("review", "accepted"),
        ("feature", "ready-for-implementation"),
        ("brainstorm", "accepted"),
        ("adr", "accepted"),
        ("code-review", "accepted"),
        ("question", "closed"),
    ] {
        let mut scratch = Scratch::new();
        let vendor = Vendor::start(&mut scratch);
        vendor.script("moderator", &[json!({"agreements": ["Go"], "disagreements": []})]);
        scratch.commit(DOC, PROPOSAL);
        let mut next = scratch.json(&["new", DOC, "--template", template])["next"].clone();
        for _ in 0..20 {
            let Some(command) = next.as_str() else { break };
            next = scratch.json(&command.split(' ').skip(2).collect::<Vec<_>>())["next"].clone();
        }
        scratch.run(&["check", "--require", last]);
        assert!(
            !scratch.run(&["show"]).lines().any(|line| line.contains("Consensus") && line.contains(": open"))
        );

        for phase in scratch.json(&["templates", template])["phases"].as_array().unwrap() {
            let has = |text: &str| {
                ["goal", "instructions"].iter().all(|key| text.contains(phase[key].as_str().unwrap()))
            };
            assert!(vendor.requests().iter().any(|asked| has(&asked.text)), "{template}: {phase}");
        }
    }
}

#[test]
fn a_decision_is_bound_to_its_revision() {
    let scratch = accepted();
    scratch.edit("sixty", "ninety");
    scratch.exits(1, &["check", "--require", "accepted"]);
    scratch.run(&["comment", "-m", "Only a remark."]);
    assert_eq!(scratch.state(), "accepted");
    scratch.refuses(&["reaffirm"], "needs a reason");
    scratch.run(&["reaffirm", "-m", "A typo."]);
    scratch.run(&["check", "--require", "accepted"]);
    scratch.edit("ninety", "nine");
    scratch.run(&["turn"]);
    assert_eq!((scratch.state(), scratch.tally(), scratch.called().len()), ("open".to_owned(), [3, 0, 0], 3));
    assert!(!scratch.read(DOC).contains("Outcome"));
}

#[test]
fn an_objection_or_reopen_takes_a_decision_back() {
    for (objection, remedy) in [
        (["vote", "reject", "-m", "No."], "overrule"),
        (["vote", "changes", "-m", "No."], "overrule"),
        (["comment", DOC, "-m", "CONCERN: cost"], "resolve"),
    ] {
        let scratch = accepted();
        as_reviewer(&scratch, &objection);
        assert_eq!(scratch.state(), "open");
        let target = if remedy == "resolve" {
            column(&scratch.status()["concerns"], "id").remove(0)
        } else {
            "@reviewer".to_owned()
        };
        scratch.refuses(&[remedy, &target], "REASON");
        scratch.refuses(&[remedy, &target, "-m", "REASON"], "placeholder");

        scratch.run(&[remedy, &target, "-m", "The risk is accepted."]);
        scratch.run(&["check", "--require", "accepted"]);
    }
    let scratch = accepted();
    scratch.run(&["reopen"]);
    assert_eq!(scratch.tally(), [0, 0, 0]);
    scratch.run(&["turn"]);
    assert_eq!((scratch.state(), scratch.tally()), ("open".to_owned(), [3, 0, 0]));
}

#[test]
fn the_overruled_are_called_only_by_name_or_for_a_new_revision() {
    let scratch = Scratch::new();
    scratch.start(&["READY", "READY", "REJECT"]);
    scratch.run(&["turn"]);
    scratch.refuses(&["overrule", "@cid", "-m", "x"], "Did you mean @cyd?");
    scratch.run(&["overrule", "@cyd", "-m", "Known."]);
    scratch.calls();
    scratch.run(&["turn", "-m", "Anything else?"]);
    assert_eq!((scratch.called(), scratch.tally()), (vec!["ann".to_owned(), "bob".to_owned()], [2, 0, 0]));
    scratch.edit("sixty", "ninety");
    scratch.run(&["turn"]);
    assert_eq!(scratch.tally(), [2, 0, 1]);
}

#[test]
fn the_outcome_keeps_the_dissent_and_outlives_its_template() {
    let scratch = Scratch::new();
    scratch.commit(
        ".discuss/templates/own.md",
        "---\nphases: [{name: ballot, threshold: 0.67, promote_to: agreed}]\n---\n",
    );
    scratch.start_with(&["READY"; 3], PROPOSAL, &["--template", "own"]);
    scratch.program_printing(
        "cyd",
        &json!({"comment": "Risky.", "concerns": ["One", "Two", "Three", "Four"], "vote": "CHANGES"}),
    );
    scratch.run(&["turn"]);
    assert!(scratch.run(&["vote", "ready"]).contains("you accept these open concerns"));
    assert_eq!(
        column(&scratch.status()["outcome"]["dissent"], "text"),
        ["Risky.", "One", "Two", "Three", "Four"]
    );
    scratch.git(&["rm", "-q", ".discuss/templates/own.md"]);
    scratch.run(&["check", "--require", "agreed"]);
}

#[test]
fn a_person_is_their_address_through_the_mailmap() {
    let scratch = Scratch::new();
    scratch.start(&["READY"]);
    scratch.git(&["config", "user.name", "ann"]);
    scratch.run(&["turn"]);
    as_reviewer(&scratch, &["vote", "reject"]);
    scratch.run(&["vote", "ready"]);
    assert_eq!(scratch.tally(), [2, 0, 1]);
    scratch.write(".mailmap", "Tester <tester@example.com> <REVIEWER@example.com>\n");
    assert_eq!(scratch.tally(), [2, 0, 0]);
}

#[test]
fn check_sees_through_what_is_typed() {
    let scratch = Scratch::new();
    scratch.start(&["READY", "READY", "REJECT"]);
    scratch.run(&["turn"]);
    scratch.git(&["tag", "base"]);
    let sound = scratch.read(DOC);
    let last = &sound[sound.find("### cyd").unwrap()..];
    let decision = "### Consensus in review: accepted\n\n<!-- entry 03000000000000000000000000 event=decision status=accepted threshold=1/9 human=false phase=review rev=x -->\n";
    for (text, problem) in [
        (sound.replace("status: open", "status: accepted"), "its log says open"),
        (format!("{}\n{decision}", sound.replace("status: open", "status: accepted")), "its log says open"),
        (sound.replace("cyd · REJECT", "cyd · READY"), "was changed"),
        (sound.replace(last, ""), "is gone"),
        (format!("{sound}\nVOTE: READY\n"), "no comment yet"),
        (PROPOSAL.to_owned(), "discussion is gone"),
    ] {
        scratch.write(DOC, text);
        assert!(scratch.exits(1, &["check", "--base", "base"]).stdout.contains(problem), "{problem}");
    }
    scratch.write(DOC, sound);
    scratch.git(&["mv", DOC, "moved.md"]);
    scratch.run(&["check", "--base", "base"]);
}

#[test]
fn an_adr_keeps_its_own_key_in_step() {
    let scratch = Scratch::new();
    scratch.start_with(
        &["READY"],
        "---\nStatus: \"draft\" # by the review\n---\n# Use a cache\n",
        &["--template", "adr"],
    );
    scratch.run(&["turn"]);
    assert!(scratch.read(DOC).contains("Status: \"draft\" #"));
    for (command, shown) in [
        (&["vote", "ready"][..], "accepted"),
        (&["reopen"], "proposed"),
        (&["close", "--as", "rejected"], "rejected"),
        (&["reopen"], "proposed"),
    ] {
        scratch.run(command);
        assert!(scratch.read(DOC).contains(&format!("\nStatus: {shown} # by the review\n")), "{command:?}");
    }
    scratch.edit("Status: proposed", "Status: accepted");
    scratch.exits(1, &["check"]);
}

#[test]
fn advance_cannot_skip_a_vote_and_status_collects_notes() {
    let scratch = Scratch::new();
    scratch.start_with(&["READY"], PROPOSAL, &["--template", "feature"]);
    assert!(
        scratch
            .run(&["vote", "ready", "-m", "Q: who?\n- TODO: ask\n**Decision:** later\n```\nQ: no\n```"])
            .contains("only in a phase that votes")
    );
    let status = scratch.status();
    assert_eq!(
        ["questions", "todos", "decisions"].map(|key| column(&status[key], "text")),
        [["who?"], ["ask"], ["later"]]
    );
    scratch.run(&["advance"]);
    scratch.refuses(&["advance"], "cannot be skipped");
    assert_eq!(scratch.tally(), [0, 0, 0]);
}

#[test]
fn the_next_step_is_one_that_unblocks() {
    let scratch = Scratch::new();
    scratch.start(&["READY"; 3]);
    scratch.run(&["vote", "changes", "-m", "CONCERN: no size limit"]);
    scratch.edit("sixty", "thirty");
    let id = column(&scratch.status()["concerns"], "id").remove(0);
    assert_eq!(scratch.json(&["turn"])["next"], format!("git discuss resolve {DOC} {id}"));
    let printed = scratch.run(&["vote", "ready", "-m", "It has one now."]);
    assert!(
        printed.ends_with(&format!("resolve {DOC} {id}\n")) && !printed.contains("you accept"),
        "{printed}"
    );
    scratch.run(&["resolve", &id]);
    assert_eq!(scratch.state(), "accepted");
}

#[test]
fn status_says_when_an_objection_has_undone_the_decision() {
    let scratch = accepted();
    as_reviewer(&scratch, &["vote", DOC, "reject"]);
    assert!(scratch.run(&["status"]).contains("REJECT from Reviewer blocks. That has undone the decision."));
}

#[test]
fn a_key_in_a_reason_is_not_written() {
    let mut scratch = accepted();
    scratch.set_env("OPENAI_API_KEY", "a-key-of-some-length");
    scratch.run(&["reopen", "-m", "It has leaked a-key-of-some-length."]);
    assert!(
        scratch.read(DOC).contains("It has leaked") && !scratch.read(DOC).contains("a-key-of-some-length")
    );
}
