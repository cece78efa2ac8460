//! Decisions in a job, which checks no file out.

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
