//! Commands in comments, and reviews as votes.

use serde_json::json;

use crate::support::mock::Host;
use crate::support::pull::Pull;
use crate::support::{FILE, discussion};

fn after(pull: &Pull, user: &'static str, comment: &str) -> String {
    pull.say(user, comment);
    pull.run()
}

#[test]
fn a_debate_runs_round_by_round() {
    let pull = Pull::reviewed();
    after(&pull, "writer", "/next");
    pull.assert_answers("no debate has been started. Start one with /discuss.");
    after(&pull, "writer", "/discuss 3");
    pull.assert_answers("Round 1/3 complete");
    after(&pull, "author", "/next");
    after(&pull, "writer", "/stop");
    pull.assert_answers("Discussion stopped at round 2");
    assert_eq!(pull.calls(), 9);

    pull.prints("moderator", &json!({ "agreements": ["A minute is right"], "disagreements": [] }));
    assert_eq!(after(&pull, "writer", "/consensus"), "pending");
    pull.assert_says("A minute is right");
}

#[test]
fn commands_that_waited_run_once_each_in_order() {
    for host in [Host::GitHub, Host::GitLab] {
        let pull = Pull::on(host, &[]);
        pull.propose();
        pull.run();
        for comment in ["/vote reject", "/turn @security Is it safe?", "Thanks.", "/vote", "/VOTE ready"] {
            pull.say("writer", comment);
        }
        assert_eq!((pull.run().as_str(), pull.calls()), ("success", 4));
        pull.assert_answers("/vote is not complete");
        assert_eq!(pull.read(FILE).matches("Is it safe?").count(), 1);
    }
}

#[test]
fn a_command_can_name_its_discussion() {
    let pull = Pull::on(Host::GitHub, &[]);
    pull.write("discussions/other.md", &discussion("Another."));
    pull.propose();
    pull.run();
    assert_eq!(after(&pull, "writer", "/vote other.md ready"), "pending");
    assert!(pull.read("discussions/other.md").contains("status: accepted"));
    assert_eq!(after(&pull, "writer", "/vote ready"), "success");
}

#[test]
fn a_writer_but_not_the_author_can_overrule() {
    let pull = Pull::rejected();
    assert_eq!(after(&pull, "author", "/overrule @security It is wrong"), "failure");
    pull.assert_answers("author cannot overrule");
    assert_eq!(after(&pull, "writer", "/overrule @security There is one tenant"), "success");
}

#[test]
fn a_persons_concern_holds_until_it_is_resolved() {
    let pull = Pull::reviewed();
    assert_eq!(after(&pull, "writer", "/vote ready\nCONCERN: no eviction"), "failure");
    let status: serde_json::Value = serde_json::from_str(&pull.discuss("status --json")).unwrap();
    let id = status["concerns"][0]["id"].as_str().unwrap();
    assert_eq!(after(&pull, "author", &format!("/resolve {id} Not needed")), "failure");
    assert_eq!(after(&pull, "author", &format!("/resolve {id}")), "failure");
    assert_eq!(after(&pull, "writer", &format!("/resolve {id}")), "success");
}

#[test]
fn a_revision_survives_a_push_that_lands_meanwhile() {
    let pull = Pull::proposed(&[]);
    pull.replies("security", "CHANGES", "CONCERN: too long");
    pull.run();
    let edit = json!({ "old": "a minute", "new": "a second", "concern": "too long" });
    pull.prints("editor", &json!({ "edits": [edit] }));
    pull.meanwhile("editor", "git commit -q --allow-empty -m Late; git push -q origin HEAD:topic");
    pull.replies("security", "READY", "Sound.");
    let before = pull.calls();
    after(&pull, "author", "/revise");
    assert!(pull.read(FILE).contains("Cache responses for a second."), "{}", pull.summary());
    assert!(pull.git("log --format=%s").contains("Late"));
    assert_eq!(pull.calls(), before + 4);
}

#[test]
fn requested_changes_block_until_that_reviewer_approves() {
    for host in [Host::GitHub, Host::GitLab] {
        let pull = Pull::on(host, &[]);
        pull.propose();
        pull.review("writer", false);
        pull.run();
        pull.assert_says("CHANGES from writer blocks");
        pull.approve("writer");
        assert_eq!(pull.run(), "success");
    }
}

#[test]
fn people_without_write_access_get_nowhere() {
    for host in [Host::GitHub, Host::GitLab] {
        let pull = Pull::on(host, &[]);
        pull.propose();
        pull.run();
        for user in ["reader", "stranger"] {
            pull.approve(user);
            pull.say(user, "/vote ready");
            pull.say(user, "/discuss");
        }
        assert_ne!(pull.run(), "success");
        assert_eq!(pull.calls(), 3);
        assert!(!pull.read(FILE).contains("reader"));
    }
}

#[test]
fn the_author_approves_only_where_the_base_allows_it() {
    for (config, state) in [("", "pending"), ("author_may_approve: true", "success")] {
        let pull = Pull::proposed(&[(".discuss/ci.yml", config)]);
        pull.run();
        assert_eq!(after(&pull, "author", "/vote ready"), state);
    }
}

#[test]
fn an_edited_comment_is_nobodys_command() {
    for host in [Host::GitHub, Host::GitLab] {
        let pull = Pull::on(host, &[]);
        pull.propose();
        pull.run();
        let remark = pull.say("writer", "I will read it tomorrow.");
        pull.forge().edit_comment(remark, "/vote ready");
        assert_ne!(pull.run(), "success");
        pull.assert_answers("the comment was edited");
    }
}

#[test]
fn a_vote_is_not_carried_to_a_text_pushed_after_it() {
    let pull = Pull::reviewed();
    pull.say("writer", "/vote ready");
    pull.push_edit("a minute", "ever");
    assert_eq!(pull.run(), "pending");
    pull.assert_answers("the text has changed");
    assert_eq!(pull.run(), "pending");
}

#[test]
fn an_approval_holds_for_the_revision_that_was_reviewed() {
    for host in [Host::GitHub, Host::GitLab] {
        let pull = Pull::on(host, &[]);
        pull.propose();
        pull.approve("writer");
        pull.push_edit("a minute", "ever");
        assert_ne!(pull.run(), "success");
        pull.assert_says("READY, stale");

        pull.approve("writer");
        pull.write("other.txt", "Not the proposal.");
        pull.push();
        assert_eq!(pull.run(), "success");
        pull.push_edit("ever", "a year");
        assert_ne!(pull.run(), "success");
    }
}

#[test]
fn a_dismissed_approval_is_taken_back() {
    for host in [Host::GitHub, Host::GitLab] {
        let pull = Pull::on(host, &[]);
        pull.propose();
        pull.run();
        pull.say("author", "/vote ready");
        pull.approve("writer");
        assert_eq!(pull.run(), "success");
        pull.dismiss_last_review();
        assert_ne!(pull.run(), "success");
        assert!(pull.read(FILE).contains("status: open"));
        pull.discuss("check");
        pull.approve("writer");
        assert_eq!(pull.run(), "success");
    }
}

#[test]
fn a_dismissed_request_for_changes_stands() {
    let pull = Pull::proposed(&[(".discuss/ci.yml", "author_may_approve: true")]);
    pull.review("writer", false);
    pull.run();
    pull.dismiss_last_review();
    assert_eq!(after(&pull, "author", "/vote ready"), "failure");
}

#[test]
fn a_writer_but_not_the_author_can_reaffirm_or_close() {
    let pull = Pull::reviewed();
    assert_eq!(after(&pull, "writer", "/vote ready"), "success");
    assert_eq!(after(&pull, "writer", "/reopen The load has tripled"), "pending");
    for (command, refusal) in [("/close", "end a discussion"), ("/reaffirm Typos", "call an edit editorial")]
    {
        assert_eq!(after(&pull, "author", command), "pending");
        pull.assert_answers(&format!("author cannot {refusal}"));
    }
    after(&pull, "writer", "/close withdrawn Not needed");
    assert!(pull.read(FILE).contains("status: withdrawn"));
}

#[test]
fn reaffirming_carries_an_approval_over_an_edit() {
    let pull = Pull::reviewed();
    assert_eq!(after(&pull, "writer", "/vote ready"), "success");
    pull.push_edit("a minute", "one minute");
    assert_eq!(pull.run(), "pending");
    assert_eq!(after(&pull, "writer", "/reaffirm Only wording"), "success");
}
