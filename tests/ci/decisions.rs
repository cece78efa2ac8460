//! Decisions in a job, which checks no file out.

use crate::support::desk::succeed;
use crate::support::mock::Host;
use crate::support::pull::Pull;
use crate::support::{FILE, discussion};

const OLD: &str = "docs/adr/0001-no-cache.md";
const RECORD: &str = "# No cache\n\n## Status\n\nAccepted\n\n## Decision\n\nResponses are never kept.\n";

fn superseding() -> String {
    discussion("Cache responses for a minute.").replacen(
        "discuss:\n",
        &format!("discuss:\n  supersedes: [{OLD}]\n"),
        1,
    )
}

#[test]
fn the_approval_that_accepts_the_new_one_closes_the_old_one() {
    let pull =
        Pull::proposed(&[(OLD, RECORD), (".discuss/ci.yml", "documents:\n  - paths: docs/adr/*.md\n")]);
    pull.write(FILE, &superseding());
    pull.push();
    assert_eq!((pull.run(), pull.read(OLD)), ("pending".to_owned(), RECORD.to_owned()));
    pull.approve("writer");
    assert_eq!(pull.run(), "success");
    assert!(pull.read(OLD).contains("\nSuperseded by ["));
    let head = pull.head();
    assert_eq!((pull.run(), pull.head()), ("success".to_owned(), head));
}

#[test]
fn an_approval_does_not_cover_superseding_that_came_after_it() {
    let pull = Pull::proposed(&[(OLD, RECORD)]);
    pull.approve("writer");
    pull.write(FILE, &superseding());
    pull.push();
    assert_eq!(pull.run(), "pending");
    pull.assert_says("supersede");
}

#[test]
fn the_panel_is_sent_the_decisions_in_force() {
    let persona = (".discuss/ci.yml", "documents:\n  - paths: '**'\n    participants: [skeptic]\n");
    let pull = Pull::proposed(&[persona, (".adr-dir", "rules\n"), ("rules/1.md", RECORD)]);
    pull.run();
    assert!(pull.forge().prompts[0].contains("Responses are never kept."));
}

#[test]
fn a_new_record_is_discussed_where_the_settings_ask_for_it() {
    const NEW: &str = "docs/adr/0002-cache.md";
    let start = ("docs/adr/0000-start.md", "# Start\n\nWe keep records.\n");
    let pull = Pull::on(Host::GitHub, &[(OLD, RECORD), start, (".discuss/ci.yml", "review_records: true")]);
    pull.replace(OLD, "never kept", "not kept");
    pull.git("mv docs/adr/0000-start.md docs/adr/0000-records.md");
    pull.write("docs/adr/README.md", "# Records\n");
    pull.push();
    assert_eq!((pull.run().as_str(), pull.calls()), ("success", 0));

    pull.write(NEW, "# Cache\n\n## Status\n\nProposed\n");
    pull.push();
    assert_eq!((pull.run().as_str(), pull.calls()), ("pending", 3));
    pull.approve("writer");
    assert_eq!(pull.run(), "success");
    assert!(pull.read(NEW).contains("template: adr") && pull.read(NEW).contains("\nAccepted\n"));

    let pull = Pull::on(Host::GitHub, &[]);
    pull.write(OLD, RECORD);
    pull.push();
    assert_eq!((pull.run().as_str(), pull.calls()), ("success", 0));
}

#[test]
fn a_record_that_is_ended_by_hand_needs_an_approval_and_gets_no_thread() {
    for settings in ["documents: [{paths: docs/adr}]", "review_records: true"] {
        let pull = Pull::on(Host::GitHub, &[(OLD, RECORD), (".discuss/ci.yml", settings)]);
        pull.replace(OLD, "Accepted", "Deprecated");
        pull.push();
        let head = pull.head();
        assert_eq!(pull.run(), "pending");
        pull.assert_says("as no longer in force");
        pull.say("writer", "/vote ready");
        assert_eq!((pull.run().as_str(), pull.calls(), pull.head()), ("success", 0, head));
        pull.assert_answers("Done.");
    }
}

#[test]
fn closing_by_a_successor_links_back_though_it_is_pushed_later() {
    // A job takes one of them before the file that it closes, and the other after.
    for new in ["discussions/a.md", "discussions/z.md"] {
        let pull = Pull::proposed(&[]);
        pull.write(new, &discussion("Cache nothing.").replace("abc123", "new123"));
        pull.push();
        succeed(&mut pull.job_for("issue_comment"));
        pull.say("writer", &format!("/close cache.md superseded --by {new}"));
        succeed(&mut pull.job_for("issue_comment"));
        pull.approve("writer");
        assert_eq!(pull.run(), "success", "{}", pull.summary());
        let pushed = |path: &str| pull.remote(&format!("show topic:{path}"));
        assert!(pushed(new).contains(&format!("supersedes: [{FILE}]")), "{}", pushed(new));
        assert!(pushed(FILE).contains("status: superseded"));
        let head = pull.head();
        assert_eq!((pull.run().as_str(), pull.head()), ("success", head));
    }
}

#[test]
fn closing_a_file_outside_the_pull_request_says_how_to_supersede_it() {
    let pull = Pull::proposed(&[(OLD, RECORD)]);
    pull.say("writer", &format!("/close {OLD} superseded --by {FILE}"));
    pull.run();
    pull.assert_answers("list it under `supersedes`");
}
