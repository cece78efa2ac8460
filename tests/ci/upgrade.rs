//! A pull request that release 0.1.0 has begun.

use serde_json::json;

use crate::support::mock::{BOT, Host};
use crate::support::pull::Pull;
use crate::support::{FILE, SUMMARY};

/// That release wrote these two, in a first job and in one for the comment below.
const RECORD: &str = include_str!("../fixtures/pull-0.1.0/record.json");
const ON_BRANCH: &str = include_str!("../fixtures/pull-0.1.0/cache.txt");
const COMMAND: &str = "/turn @security Is the key per tenant?";

#[test]
fn a_record_of_release_0_1_0_goes_on() {
    let pull = Pull::on(Host::GitHub, &[]);
    pull.forge().post_comment(BOT, &format!("{SUMMARY}\n## git-discuss: blocked"));
    pull.say("writer", COMMAND);
    pull.git("switch --quiet --orphan record");
    pull.write("record.json", RECORD);
    pull.commit();
    pull.git("push --quiet origin HEAD:refs/discuss/pull/7");
    let record = pull.git("rev-parse HEAD");
    let seal = [&json!("git-discuss/record"), &json!("success"), &json!(format!("Pull request 7: {record}"))];
    pull.forge().post_status(BOT, &record, seal).unwrap();
    pull.git("switch --quiet topic");
    // Its REJECT is restored from the record, as it would have been.
    pull.write(FILE, &ON_BRANCH.replace("security · REJECT", "security · READY"));
    pull.push();

    pull.approve("writer");
    assert_eq!((pull.run().as_str(), pull.calls()), ("failure", 0));
    pull.assert_says("The key omits the tenant.");
    assert!(!pull.summary().contains("count for nothing"));
    pull.say("writer", "/overrule @security There is one tenant");
    assert_eq!((pull.run().as_str(), pull.calls()), ("success", 0));
    let file = pull.read(FILE);
    assert!(file.contains("format: 2") && file.matches("Is the key per tenant?").count() == 1, "{file}");
    pull.discuss("check --require accepted");
}
