use serde_json::json;

use crate::support::vendor::Vendor;
use crate::support::*;

#[test]
fn rounds_are_sequential_and_survive_a_clone() {
    let mut scratch = Scratch::new();
    scratch.start(&["CHANGES"; 2]);
    scratch.refuses(&["next"], "no debate");
    assert!(scratch.run(&["debate", "--rounds", "2", "-m", "Why sixty?"]).contains("Round 1/2 complete"));
    let [ann, bob] = &scratch.calls()[..] else { panic!("two speak") };
    assert!(
        ann.stdin.contains("Why sixty?")
            && !ann.stdin.contains("Remark by")
            && bob.stdin.contains("Remark by ann")
    );
    scratch.refuses(&["debate"], "under way");
    scratch.git(&["clone", "-q", ".", "../clone"]);
    scratch.enter("clone");
    assert!(scratch.run(&["next"]).contains("Discussion complete (2 rounds)"));
    assert!(scratch.read(DOC).contains("\n### Round 2 of 2\n"));
    scratch.refuses(&["next"], "limit of 2 rounds");
    scratch.run(&["debate"]);
    assert!(scratch.run(&["stop"]).contains("Discussion stopped at round 1"));
    scratch.refuses(&["stop"], "was stopped");
}

#[test]
fn a_round_with_a_failure_or_a_refused_commit_is_finished_first() {
    let scratch = Scratch::new();
    scratch.start(&["CHANGES"; 3]);
    scratch.program_running("bob", "exit 1");
    scratch.exits(3, &["debate"]);
    scratch.calls();
    scratch.program("bob", "READY");
    assert!(scratch.run(&["next"]).contains("Round 1/3 complete"));
    assert_eq!(scratch.called(), ["bob"]);
    scratch.script(".git/hooks/pre-commit", "exit 1");
    scratch.exits(2, &["next"]);
    scratch.script(".git/hooks/pre-commit", "exit 0");
    assert!(scratch.run(&["next"]).contains("Round 2/3 complete"));
    assert_eq!((scratch.called().len(), scratch.bodies().len()), (3, 6));
}

#[test]
fn vendors_debate_a_question_without_knowing_who_is_who() {
    let mut scratch = Scratch::new();
    let vendor = Vendor::start(&mut scratch);
    scratch.git(&["config", "discuss.claude.model", "openai:one"]);
    vendor.script("panelist-1", &[json!({"comment": "Postgres. Why not, @panelist-2?", "vote": "READY"})]);
    vendor.script("panelist-2", &[json!({"comment": "SQLite.", "vote": null})]);
    let positions =
        json!([{"name": "panelist-1", "position": "Postgres"}, {"name": "panelist-2", "position": "SQLite"}]);
    vendor.script(
        "moderator",
        &[json!({"agreements": ["SQL"], "disagreements": [{"topic": "Which", "positions": positions}]})],
    );
    scratch.run(&["debate", "@claude", "@gpt", "-m", "Postgres or SQLite?"]);
    scratch.run(&["next"]);
    let last = vendor.asked("panelist-2").pop().unwrap();
    let by_role = |role: &str| {
        json!(
            last.body["messages"]
                .as_array()
                .unwrap()
                .iter()
                .filter(|message| message["role"] == role)
                .collect::<Vec<_>>()
        )
        .to_string()
    };
    assert!(
        by_role("assistant").contains("SQLite.")
            && !by_role("assistant").contains("Postgres.")
            && by_role("user").contains("Postgres.")
    );
    assert!(!last.text.contains("claude") && !last.text.contains("gpt") && !last.text.contains("openai"));
    assert_eq!(
        scratch.json(&["consensus"])["disagreements"],
        json!([{"topic": "Which", "positions": {"claude": "Postgres", "gpt": "SQLite"}}])
    );
    let (commits, again) = (scratch.commits(), scratch.json(&["consensus"]));
    assert_eq!(
        again["disagreements"],
        json!([{"topic": "Which", "positions": {"claude": "Postgres", "gpt": "SQLite"}}])
    );
    assert_eq!((vendor.asked("moderator").len(), scratch.commits()), (1, commits));
    let status = scratch.json(&["status"]);
    assert_eq!(
        (column(&status["comments"], "body")[0].as_str(), &status["votes"]),
        ("Postgres. Why not, @gpt?", &json!([]))
    );
}

#[test]
fn run_stops_by_itself_and_a_second_run_is_free() {
    let scratch = Scratch::new();
    scratch.start(&["READY", "CHANGES", "REJECT"]);
    assert!(scratch.run(&["run"]).contains("no vote moved"));
    assert_eq!(scratch.called().len(), 6);
    // One who never settles, and always asks for more, meets the cap.
    scratch.program_running("bob", r#"if rm flip; then v=READY; else touch flip; v=CHANGES; fi; echo "{\"comment\": \"@ann?\", \"vote\": \"$v\"}""#);
    scratch.edit("sixty", "ninety");
    assert!(scratch.run(&["run"]).contains("after 3 turns"));
    assert_eq!(scratch.called().len(), 9);
    let commits = scratch.commits();
    scratch.run(&["run"]);
    assert_eq!((scratch.called().len(), scratch.commits()), (0, commits));
}

#[test]
fn run_goes_through_phases_until_a_person_is_needed() {
    let scratch = Scratch::new();
    scratch.start_with(&["READY"], PROPOSAL, &["--template", "brainstorm"]);
    assert!(scratch.run(&["run"]).contains("Only a person's vote is missing"));
    assert_eq!((scratch.called().len(), scratch.status()["metadata"]["phase"].as_str()), (6, Some("decide")));
}

#[test]
fn a_comment_in_the_middle_of_a_round_is_committed_as_a_comment() {
    let scratch = Scratch::new();
    scratch.start(&["READY"; 2]);
    scratch.program_running("bob", r#"git discuss comment -m Wait >&2; echo '{"comment": "Heard."}'"#);
    scratch.run(&["debate"]);
    let subjects = scratch.git(&["log", "-2", "--format=%s"]);
    assert_eq!(subjects, "docs(discuss): cache round 1: 1 READY\ndocs(discuss): cache comment");
}

#[test]
fn a_stop_while_a_round_begins_holds() {
    let scratch = Scratch::new();
    scratch.start(&["READY"; 2]);
    scratch.run(&["debate"]);
    scratch.calls();
    scratch.program_running("ann", r#"git discuss stop >&2; echo '{"comment": "Late."}'"#);
    assert!(scratch.run(&["next"]).contains("stopped at round 1"));
    assert_eq!(
        (scratch.called(), &scratch.status()["debate"]["state"]),
        (vec!["ann".to_owned()], &json!("stopped"))
    );
}
