//! Who is who: the job's own account, Dependabot, the merge queue, and the roster's people.

use serde_json::json;

use crate::support::desk::succeed;
use crate::support::mock::{BOT, Host, TOKEN};
use crate::support::pull::Pull;

fn set_on_main(pull: &Pull, settings: &str) {
    pull.git("switch --quiet main");
    pull.write(".discuss/ci.yml", settings);
    pull.commit();
    pull.git("push --quiet origin main");
    pull.git("switch --quiet topic");
}

#[test]
fn a_new_account_runs_no_old_command_and_goes_on_once_the_old_is_listed() {
    let pull = Pull::rejected();
    pull.say("writer", "/turn @architect Why?");
    pull.run();
    let calls = pull.calls();
    pull.forge().account = "app[bot]";
    assert_eq!([pull.run(), pull.run()], ["failure", "failure"]);
    pull.assert_says("former_accounts");

    set_on_main(&pull, &format!("former_accounts: ['{BOT}']"));
    assert_eq!((pull.run().as_str(), pull.calls()), ("failure", calls));
    pull.assert_says("REJECT from security blocks");
    assert_eq!(pull.forge().own_texts().iter().filter(|text| text.contains("Why?")).count(), 1);
}

#[test]
fn a_dependabot_job_sets_the_status_and_calls_nobody() {
    for (settings, state) in [("", "success"), ("review_code: true", "pending")] {
        let pull = Pull::on(Host::GitHub, &[(".discuss/ci.yml", settings)]);
        pull.write("Cargo.lock", "version = 4\n");
        pull.push();
        succeed(pull.job_for("pull_request").env("GITHUB_ACTOR", "dependabot[bot]"));
        assert_eq!((pull.gate().unwrap().state.as_str(), pull.calls()), (state, 0));
    }
}

#[test]
fn the_merge_queue_gets_the_status_of_its_pull_request() {
    let pull = Pull::reviewed();
    let queued = pull.git("commit-tree -p main -m Queued HEAD^{tree}");
    let name = format!("refs/heads/gh-readonly-queue/main/pr-7-{}", pull.git("rev-parse main"));
    pull.git(&format!("push --quiet origin {queued}:{name}"));
    let state = || {
        let mut job = pull.job_for("merge_group");
        let event = json!({ "merge_group": { "head_sha": queued, "head_ref": name } });
        std::fs::write(pull.path("event.json"), event.to_string()).unwrap();
        succeed(&mut job);
        pull.forge().statuses.iter().rfind(|status| status.commit == queued).unwrap().state.clone()
    };
    assert_eq!(state(), "failure");
    pull.approve("writer");
    pull.run();
    assert_eq!(state(), "success");
}

#[test]
fn a_named_reviewer_is_waited_for_and_cannot_be_dropped() {
    let pull = Pull::proposed(&[]);
    pull.push_edit("[architect,", "[lead@example.com, architect,");
    pull.approve("writer");
    assert_eq!(pull.run(), "pending");
    pull.assert_says("Under `people`");
    pull.push_edit("lead@example.com, ", "");
    assert_eq!(pull.run(), "pending");

    set_on_main(&pull, "people:\n  Colleague: lead@example.com\n");
    pull.run();
    pull.assert_says("It waits for the approval of colleague.\n");
    pull.approve("colleague");
    assert_eq!((pull.run().as_str(), pull.calls()), ("success", 3));
    pull.discuss("check --require accepted");
}

#[test]
fn the_record_of_githubs_own_token_goes_on_under_an_app() {
    let pull = Pull::proposed(&[]);
    pull.forge().account = "github-actions[bot]";
    pull.run();
    pull.forge().account = "app[bot]";
    pull.approve("writer");
    assert_eq!((pull.run().as_str(), pull.calls()), ("success", 3));
}

#[test]
fn an_authors_vote_stays_theirs_once_they_are_listed() {
    let pull = Pull::reviewed();
    pull.say("author", "/vote ready");
    assert_eq!(pull.run(), "pending");
    set_on_main(&pull, "people:\n  author: author@example.com\n");
    assert_eq!(pull.run(), "pending");
}

#[test]
fn a_token_may_end_in_a_line_break() {
    let pull = Pull::proposed(&[]);
    succeed(pull.job_for("pull_request").env("GIT_DISCUSS_TOKEN", format!("{TOKEN}\n")));
    assert_eq!(pull.calls(), 3);
}
