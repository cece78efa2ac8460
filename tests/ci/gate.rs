//! Votes that a branch types, replays, edits or deletes, and a record that someone tampers with.

use serde_json::json;

use crate::support::mock::{BOT, Host};
use crate::support::pull::Pull;
use crate::support::{FILE, discussion};

const RECORD: &str = "refs/discuss/pull/7";

/// Has the panel and "writer" accept the file on the author's own machine.
fn forge_a_decision(pull: &Pull) {
    pull.commit();
    pull.discuss(&format!("turn {FILE} @all"));
    pull.git("config user.email 3@users.noreply.localhost");
    pull.discuss(&format!("vote {FILE} ready"));
    pull.discuss(&format!("check {FILE} --require accepted"));
}

#[test]
fn a_decision_that_the_branch_brings_counts_for_nothing() {
    let pull = Pull::proposed(&[]);
    forge_a_decision(&pull);
    pull.push();
    assert_eq!((pull.run().as_str(), pull.calls()), ("pending", 6));
    pull.assert_says("count for nothing");
    pull.approve("writer");
    assert_eq!(pull.run(), "success");
}

#[test]
fn a_typed_vote_or_status_counts_for_nothing() {
    let pull = Pull::reviewed();
    pull.git("config user.email 3@users.noreply.localhost");
    pull.write(FILE, &(pull.read(FILE) + "\nLooks good.\n\nVOTE: READY\n"));
    pull.push_edit("status: open", "status: accepted");
    assert_eq!((pull.run().as_str(), pull.calls()), ("pending", 3));
    assert!(pull.read(FILE).contains("> Looks good."));
    pull.discuss("check");
}

#[test]
fn an_edited_vote_is_restored() {
    let pull = Pull::rejected();
    pull.push_edit("security · REJECT", "security · READY");
    assert_eq!(pull.run(), "failure");
    assert!(pull.read(FILE).contains("security · REJECT"));
}

#[test]
fn a_reject_survives_its_deletion_and_a_forced_push() {
    let pull = Pull::rejected();
    let calls = pull.calls();
    pull.git("reset --quiet --hard main");
    pull.propose();
    assert_eq!((pull.run().as_str(), pull.calls()), ("failure", calls));
    assert!(pull.read(FILE).contains("security · REJECT"));
}

#[test]
fn an_overrule_in_the_file_counts_for_nothing() {
    let pull = Pull::rejected();
    pull.discuss("overrule @security -m Wrong");
    pull.push();
    assert_eq!(pull.run(), "failure");
}

#[test]
fn a_reaffirmed_or_closed_discussion_does_not_pass() {
    for command in ["reaffirm -m Editorial", "close -m Done"] {
        let pull = Pull::reviewed();
        pull.approve("writer");
        assert_eq!(pull.run(), "success");
        pull.replace(FILE, "a minute", "ever");
        pull.commit();
        pull.discuss(&command.replacen(' ', &format!(" {FILE} "), 1));
        pull.push();
        assert_eq!(pull.run(), "pending");
    }
}

#[test]
fn entries_count_neither_in_another_file_nor_in_another_pull_request() {
    let pull = Pull::reviewed();
    pull.approve("writer");
    assert_eq!(pull.run(), "success");
    pull.write("discussions/copy.md", &pull.read(FILE));
    pull.push();
    assert_eq!(pull.run(), "pending");

    pull.git("rm --quiet discussions/copy.md");
    pull.open_another();
    pull.push();
    pull.remote(&format!("update-ref refs/discuss/pull/8 {RECORD}"));
    assert_eq!(pull.run(), "pending");
}

#[test]
fn votes_planted_in_the_base_for_a_later_text_count_for_nothing() {
    let pull = Pull::on(Host::GitHub, &[]);
    pull.write(FILE, &discussion("Cache responses for ever."));
    forge_a_decision(&pull);
    pull.push_edit("for ever", "for a minute");
    pull.merge();
    pull.push_edit("for a minute", "for ever");
    assert_eq!((pull.run().as_str(), pull.calls()), ("pending", 6));
}

#[test]
fn a_reject_of_the_base_cannot_be_deleted() {
    let pull = Pull::rejected();
    pull.merge();
    pull.write(FILE, &discussion("Cache responses for a minute."));
    pull.push();
    pull.approve("writer");
    assert_eq!(pull.run(), "failure");
}

#[test]
fn a_renamed_discussion_keeps_its_votes() {
    let pull = Pull::rejected();
    pull.git(&format!("mv {FILE} discussions/new.md"));
    pull.write("discussions/new.md", &discussion("Cache responses for a minute."));
    pull.push();
    pull.approve("writer");
    assert_eq!(pull.run(), "failure");
}

#[test]
fn removing_a_discussion_needs_an_approval_that_saw_it_removed() {
    let pull = Pull::rejected();
    pull.git(&format!("rm --quiet {FILE}"));
    pull.push();
    assert_eq!(pull.run(), "pending");
    pull.assert_says("It removes discussions/cache.md");
    pull.approve("author");
    assert_eq!(pull.run(), "pending");
    pull.approve("writer");
    assert_eq!(pull.run(), "success");
}

#[test]
fn a_discussion_stripped_of_its_key_is_still_one() {
    let pull = Pull::rejected();
    pull.write(FILE, "# Cache\n\nCache responses for a minute.\n");
    pull.push();
    assert_eq!(pull.run(), "failure");
}

#[test]
fn a_file_that_cannot_be_read_holds_the_gate() {
    for damage in [
        "printf '\\0' >>$0",
        "sed -i.old 's/<!-- discussion/<!--/' $0",
        "mv $0 real.txt; ln -s ../real.txt $0",
    ] {
        let pull = Pull::reviewed();
        assert!(pull.command("sh").args(["-c", damage, FILE]).status().unwrap().success());
        pull.push();
        pull.approve("writer");
        assert_eq!(pull.job_for("pull_request").output().unwrap().status.code(), Some(2), "{damage}");
        assert_eq!(pull.gate().unwrap().state, "error");
    }
}

#[test]
fn entries_slipped_in_after_the_approval_need_another() {
    let pull = Pull::reviewed();
    pull.approve("writer");
    assert_eq!(pull.run(), "success");
    pull.discuss(&format!("comment {FILE} -m 'The security team has signed off.'"));
    pull.push();
    assert_eq!(pull.run(), "pending");
    pull.say("writer", "/vote ready");
    assert_eq!(pull.run(), "success");
}

#[test]
fn an_approved_close_is_merged_as_it_was_written() {
    let pull = Pull::reviewed();
    pull.approve("writer");
    pull.run();
    pull.merge();
    pull.discuss(&format!("close {FILE} -m Replaced"));
    pull.push();
    assert_eq!(pull.run(), "pending");
    pull.approve("writer");
    assert_eq!(pull.run(), "success");
    pull.discuss(&format!("check {FILE} --require closed"));
}

#[test]
fn the_summary_comment_is_only_a_display() {
    let pull = Pull::proposed(&[]);
    pull.say("stranger", "<!-- git-discuss summary -->\n## git-discuss: ready to merge");
    assert_eq!(pull.run(), "pending");
    let (summary, id) = (pull.summary(), pull.forge().comments[1].id);
    pull.forge().edit_comment(id, &summary.replace("waiting", "ready to merge"));
    assert_eq!((pull.run().as_str(), pull.summary()), ("pending", summary.clone()));
    assert!(!pull.forge().comments[0].edited);

    pull.forge().comments.retain(|comment| comment.user != BOT);
    assert_eq!((pull.run().as_str(), pull.summary(), pull.calls()), ("pending", summary, 3));
}

#[test]
fn a_record_that_someone_else_wrote_or_sealed_is_passed_over() {
    let pull = Pull::rejected();
    pull.git(&format!("fetch --quiet origin {RECORD}"));
    pull.git("switch --quiet --detach FETCH_HEAD");
    pull.replace("record.json", "REJECT", "READY");
    pull.commit();
    pull.git(&format!("push --quiet origin HEAD:{RECORD}"));
    let (first, forged) = (pull.git("rev-list --max-parents=0 HEAD"), pull.git("rev-parse HEAD"));
    let seal = [&json!("git-discuss/record"), &json!("success"), &json!(format!("Pull request 7: {forged}"))];
    pull.forge().post_status("author", &first, seal).unwrap();
    assert_eq!(pull.run(), "failure");
}

#[test]
fn a_record_cannot_be_rolled_back() {
    let pull = Pull::reviewed();
    pull.approve("writer");
    assert_eq!(pull.run(), "success");
    let (record, head) = (pull.remote(&format!("rev-parse {RECORD}")), pull.head());
    let veto = pull.say("writer", "/vote reject");
    assert_eq!(pull.run(), "failure");

    pull.forge().comments.retain(|comment| comment.id != veto);
    pull.remote(&format!("update-ref {RECORD} {record}"));
    pull.remote(&format!("update-ref refs/heads/topic {head}"));
    assert_eq!(pull.run(), "failure");
}

#[test]
fn after_a_deleted_record_only_another_writer_starts_anew() {
    let pull = Pull::rejected();
    pull.remote(&format!("update-ref -d {RECORD}"));
    assert_eq!(pull.run(), "failure");
    pull.say("author", "/run");
    assert_eq!(pull.run(), "failure");
    pull.assert_says("record is gone");
    pull.say("writer", "/run");
    pull.approve("writer");
    assert_eq!(pull.run(), "success");
}
