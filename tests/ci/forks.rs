//! A stranger's pull request, from a fork.

use crate::support::FILE;
use crate::support::desk::succeed;
use crate::support::mock::Host;
use crate::support::pull::Pull;

fn from_a_fork(host: Host) -> Pull {
    let pull = Pull::on(host, &[]);
    pull.forge().fork = true;
    pull.forge().author = "stranger";
    pull.propose();
    pull
}

#[test]
fn a_job_without_secrets_reports_and_does_not_fail() {
    for host in [Host::GitHub, Host::GitLab] {
        let pull = from_a_fork(host);
        let log = succeed(&mut pull.job_for("pull_request"));
        assert!(log.contains(FILE) && log.contains("/run"), "{log}");
        assert_eq!((pull.calls(), pull.forge().writes), (0, 0));
        if host == Host::GitHub {
            assert!(std::fs::read_to_string(pull.path("summary.md")).unwrap().contains(FILE));
        }
    }
}

#[test]
fn only_a_maintainers_command_spends_money_on_each_text() {
    let pull = from_a_fork(Host::GitHub);
    pull.say("stranger", "/run");
    assert_eq!((pull.run().as_str(), pull.calls()), ("pending", 0));
    pull.say("writer", "/run");
    assert_eq!((pull.run().as_str(), pull.calls()), ("pending", 3));
    pull.push_edit("a minute", "ever");
    pull.say("stranger", "/run");
    assert_eq!((pull.run().as_str(), pull.calls()), ("pending", 3));
}

#[test]
fn the_replies_are_kept_on_the_forge_and_decide() {
    for host in [Host::GitHub, Host::GitLab] {
        let pull = from_a_fork(host);
        let head = pull.head();
        pull.say("writer", "/run");
        pull.run();
        pull.say("writer", "/vote ready");
        assert_eq!((pull.run().as_str(), pull.calls(), pull.head()), ("success", 3, head));
        let writes = pull.forge().writes;
        pull.run();
        assert_eq!(pull.forge().writes, writes);

        // The author takes the thread into the branch, as the manual says.
        pull.git("fetch --quiet origin refs/discuss/pull/7");
        pull.write(FILE, &(pull.git(&format!("show FETCH_HEAD:files/{FILE}")) + "\n"));
        pull.push();
        pull.discuss("check --require accepted");
        assert_eq!((pull.run().as_str(), pull.calls()), ("success", 3));
    }
}

#[test]
fn settings_that_cannot_be_written_back_need_an_approval() {
    let pull = from_a_fork(Host::GitHub);
    pull.say("writer", "/run");
    pull.approve("writer");
    assert_eq!(pull.run(), "success");
    pull.push_edit("security, ", "");
    assert_eq!(pull.run(), "pending");
    pull.assert_says("other settings");
}

#[test]
fn a_forks_text_is_never_revised_out_of_its_sight() {
    let pull = from_a_fork(Host::GitHub);
    pull.say("writer", "/revise");
    pull.run();
    pull.assert_answers("cannot push to this branch");
}
