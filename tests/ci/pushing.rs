//! When a job's commits reach the author's branch.

use serde_json::json;

use crate::support::desk::{printed, succeed};
use crate::support::mock::{Host, Review};
use crate::support::pull::Pull;
use crate::support::{FILE, discussion};

/// A job, after which the author has only what the branch has.
fn job(pull: &Pull) -> String {
    succeed(&mut pull.job_for("issue_comment"));
    pull.pull_branch();
    pull.gate().unwrap().state
}

fn subjects(pull: &Pull, range: &str) -> Vec<String> {
    let log = pull.remote(&format!("log --reverse --format=%s {range}"));
    log.lines().map(|subject| subject.trim_start_matches("docs(discuss): ").to_owned()).collect()
}

#[test]
fn the_turns_are_pushed_together_once_it_is_decided() {
    for host in [Host::GitHub, Host::GitLab] {
        let pull = Pull::on(host, &[("README.md", "# Project\n")]);
        pull.propose();
        let head = pull.head();
        job(&pull);
        pull.say("writer", "Why a minute?");
        job(&pull);
        assert_eq!(pull.head(), head);
        assert_eq!(subjects(&pull, "refs/discuss/pull/7")[0], "cache turn 1: 3 READY");
        // Beside the copy lies what its links lead to.
        assert_eq!(pull.remote("show refs/discuss/pull/7:files/README.md"), "# Project");

        pull.replace(FILE, "a minute", "a second");
        pull.commit();
        pull.git("push --quiet origin HEAD:topic");
        job(&pull);
        pull.approve("writer");
        assert_eq!(job(&pull), "success");
        let turns = [
            "cache turn 1: 3 READY",
            "cache comment",
            "cache turn 2: 3 READY",
            "cache vote: READY, now accepted",
        ];
        assert_eq!(subjects(&pull, "main..topic")[2..], turns);
        for (back, votes) in [(3, 3), (2, 3), (1, 6), (0, 7)] {
            let then = pull.git(&format!("show HEAD~{back}:{FILE}"));
            assert!(then.matches("· READY").count() == votes && then.contains("for a second"), "{then}");
        }
        pull.discuss("check --require accepted --base main");
    }
}

#[test]
fn a_revision_is_pushed_at_once_and_so_is_all_if_the_base_says_so() {
    let pull = Pull::proposed(&[]);
    pull.replies("security", "CHANGES", "CONCERN: too long");
    job(&pull);
    pull.prints(
        "editor",
        &json!({ "edits": [{ "old": "a minute", "new": "a second", "concern": "too long" }] }),
    );
    pull.say("author", "/revise");
    job(&pull);
    assert!(
        pull.read(FILE).contains("for a second")
            && subjects(&pull, "main..topic")[1].starts_with("cache turn 1")
    );
    pull.assert_answers("revised the proposal");

    let pull = Pull::proposed(&[(".discuss/ci.yml", "push: always")]);
    assert_eq!(job(&pull), "pending");
    assert_eq!(subjects(&pull, "main..topic")[1..], ["cache turn 1: 3 READY"]);
}

#[test]
fn it_settles_where_a_push_dismisses_approvals() {
    for host in [Host::GitHub, Host::GitLab] {
        let pull = Pull::on(host, &[]);
        pull.write(".discuss/participants/new.md", "A guarded change.\n");
        pull.propose();
        job(&pull);
        pull.approve("writer");
        assert_eq!(job(&pull), "success");
        let head = pull.head();
        pull.dismiss_stale_approvals();
        assert_eq!(job(&pull), "success");
        pull.say("colleague", "Thanks!");
        pull.submit(Review {
            user: "writer",
            approves: true,
            body: "Again.".to_owned(),
            ..Review::default()
        });
        assert_eq!((job(&pull).as_str(), pull.head()), ("success", head));

        pull.dismiss_last_review();
        assert_ne!(job(&pull), "success");
        assert!(pull.read(FILE).contains("status: open"));
    }
}

#[test]
fn an_approval_that_a_push_dismissed_does_not_cover_what_that_pushed() {
    let pull = Pull::reviewed();
    pull.approve("writer");
    pull.push_edit("a minute", "ever");
    pull.dismiss_stale_approvals();
    assert_eq!(job(&pull), "pending");
}

#[test]
fn an_adopted_document_and_the_code_need_one_approval() {
    let pull = Pull::on(
        Host::GitHub,
        &[(".discuss/ci.yml", "review_code: true\ndocuments: [{paths: docs/adr, template: adr}]")],
    );
    pull.write("docs/adr/1.md", "---\nstatus: proposed\n---\n# Use it\n");
    pull.write("main.rs", "fn first() {}\n");
    pull.push();
    assert_eq!([job(&pull), job(&pull)], ["pending", "pending"]);
    pull.approve("writer");
    assert_eq!(job(&pull), "success");
    let head = pull.head();
    assert_eq!((job(&pull).as_str(), pull.calls(), pull.head()), ("success", 6, head));
}

#[test]
fn sync_brings_the_record_in() {
    let pull =
        Pull::on(Host::GitHub, &[(".discuss/ci.yml", "review_code: true\ndocuments: [{paths: docs}]")]);
    pull.write("docs/plain.md", "# Plain\n");
    pull.write("main.rs", "fn first() {}\n");
    pull.propose();
    job(&pull);
    pull.replace(FILE, "a minute", "an hour");
    let refusal = printed(&pull.tool().arg("sync").output().unwrap());
    assert!(refusal.contains("uncommitted changes") && pull.read(FILE).contains("an hour"), "{refusal}");
    pull.git(&format!("checkout {FILE}"));

    assert!(pull.discuss("sync").contains(FILE));
    assert_eq!(subjects(&pull, "main..topic").len(), 4);
    for file in [FILE, "docs/plain.md", "discussions/review-pull-7.md"] {
        assert_eq!(pull.read(file).matches("· READY").count(), 3);
    }
    pull.discuss("sync");
    assert_eq!((job(&pull).as_str(), pull.calls(), subjects(&pull, "main..topic").len()), ("pending", 9, 4));
    assert!(!pull.summary().contains("count for nothing"));
}

#[test]
fn the_accepting_push_closes_what_it_supersedes() {
    for old in [
        "# Old\n\n## Status\n\nAccepted\n".to_owned(),
        discussion("The old way.").replace("abc123", "old123"),
    ] {
        let pull = Pull::on(
            Host::GitHub,
            &[("docs/adr/1.md", &old), (".discuss/ci.yml", "documents: [{paths: docs/adr}]")],
        );
        pull.write(
            FILE,
            &discussion("The new way.").replace("  phase:", "  supersedes: [docs/adr/1.md]\n  phase:"),
        );
        pull.write("discussions/other.md", &discussion("Another.").replace("abc123", "xyz123"));
        pull.push();
        job(&pull);
        // Decided one job before it is pushed.
        pull.say("writer", "/vote cache.md ready");
        assert_eq!((job(&pull).as_str(), pull.read("docs/adr/1.md")), ("pending", old));
        pull.approve("writer");
        assert_eq!(job(&pull), "success");
        let accepting = pull.git("log -1 --format=%s -- docs/adr/1.md");
        assert!(
            accepting.contains("cache vote: READY") && pull.read("docs/adr/1.md").contains("uperseded"),
            "{accepting}"
        );
        let head = pull.head();
        assert_eq!((job(&pull).as_str(), pull.calls(), pull.head()), ("success", 6, head));
    }
}
