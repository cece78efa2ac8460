//! `doctor` on a workflow and on a branch's rules.

use serde_json::{Value, json};

use crate::support::desk::{Desk, succeed};
use crate::support::mock::{Host, TOKEN};
use crate::support::pull::Pull;

const SOURCE: &str = "--ci-source https://git.example.com/tools/discuss@v1";

/// What it finds wrong with the workflow and the rules.
pub fn complaints(desk: &Desk, token: &str) -> String {
    let printed = succeed(desk.tool().args(["doctor", "--json"]).env("GIT_DISCUSS_TOKEN", token));
    let checks = serde_json::from_str::<Value>(&printed).unwrap()["checks"].take();
    let is_ours = |check: &&Value| {
        check["ok"] == false && (check["subject"] == "workflow" || check["subject"] == "branch rules")
    };
    checks.as_array().unwrap().iter().filter(is_ours).map(|check| check["detail"].as_str().unwrap()).collect()
}

fn cloned_from(host: Host) -> Pull {
    let pull = Pull::on(host, &[]);
    pull.git(&format!("remote set-url origin {}/team/project.git", pull.url()));
    pull
}

#[test]
fn it_names_blanks_and_what_would_stop_a_merge_on_github() {
    let pull = cloned_from(Host::GitHub);
    pull.discuss("init --ci github");
    assert!(complaints(&pull, "").contains("__OWNER__ and __REF__"));
    pull.discuss(&format!("init --ci github {SOURCE}"));
    assert_eq!((complaints(&pull, "").as_str(), pull.forge().requests), ("", 0));
    assert!(complaints(&pull, TOKEN).contains("Require the status `git-discuss` on main"));
    assert!(complaints(&pull, "wrong").contains("401"));

    let status = json!({ "type": "required_status_checks", "parameters": { "required_status_checks": [{ "context": "git-discuss" }] } });
    pull.forge().rules = json!([status, { "type": "merge_queue" }]);
    assert_eq!(complaints(&pull, TOKEN), "");
    pull.forge().rules = json!([status, { "type": "merge_queue" }, { "type": "required_signatures" }]);
    pull.replace(".github/workflows/discuss.yml", "  merge_group:\n", "");
    let found = complaints(&pull, TOKEN);
    assert!(found.contains("must be signed") && found.contains("wait for ever"), "{found}");
}

#[test]
fn it_names_a_missing_include_and_an_optional_pipeline_on_gitlab() {
    let pull = cloned_from(Host::GitLab);
    pull.discuss(&format!("init --ci gitlab {SOURCE}"));
    let found = complaints(&pull, TOKEN);
    assert!(
        found.contains("include: [.gitlab/discuss.yml]") && found.contains("Pipelines must succeed"),
        "{found}"
    );
    pull.write(".gitlab-ci.yml", "include: [.gitlab/discuss.yml]\n");
    pull.forge().rules = json!("pipelines");
    assert_eq!(complaints(&pull, TOKEN), "");
}

#[test]
fn it_names_a_reviewer_who_has_no_login() {
    let pull = cloned_from(Host::GitHub);
    pull.discuss(&format!("init --ci github {SOURCE}"));
    let roster = "documents: [{paths: docs, participants: [architect, lead@example.com]}]\n";
    for (people, is_named) in [("", true), ("people: {lead: lead@example.com}", false)] {
        pull.write(".discuss/ci.yml", &format!("{roster}{people}"));
        pull.commit();
        assert_eq!(complaints(&pull, "").contains("reviewer lead@example.com"), is_named);
    }
}
