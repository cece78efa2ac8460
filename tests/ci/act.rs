//! The generated workflow and `action.yml`, run by `act` on this machine against the mock of GitHub.

use std::fs;

use serde_json::{Value, json};

use crate::support::desk::{printed, succeed};
use crate::support::mock::{Host, TOKEN};
use crate::support::pull::Pull;
use crate::support::{FILE, PROPOSAL, discussion, objection};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
/// Stands in for the other actions. As an app's, it gives its key as the token.
const STAND_IN: &str = "name: stand-in\ndescription: stand-in\ninputs: {private-key: {description: key}}\n\
    outputs: {token: {description: token, value: '${{ inputs.private-key }}'}}\n\
    runs: {using: composite, steps: [{run: 'true', shell: bash}]}\n";

/// Publishes a release whose program starts this build, and the action's files.
fn publish(pull: &Pull) {
    pull.script(
        "release/git-discuss",
        &format!("#!/bin/sh\nexec '{}' \"$@\"\n", env!("CARGO_BIN_EXE_git-discuss")),
    );
    let assets = pull.path("tools/discuss/releases/download/v1");
    fs::create_dir_all(&assets).unwrap();
    let pack = "tar -czf git-discuss-$(uname -m)-unknown-linux-gnu.tar.gz -C \"$HOME/release\" git-discuss && sha256sum *.gz >SHA256SUMS";
    succeed(pull.command("sh").args(["-c", pack]).current_dir(assets));
    for file in ["action.yml", ".ci/action-install"] {
        pull.script(&format!("action/{file}"), &fs::read_to_string(format!("{ROOT}/{file}")).unwrap());
    }
    pull.script("stand-in/action.yml", STAND_IN);
    pull.script("stand-in/restore/action.yml", STAND_IN);
    pull.script("stand-in/save/action.yml", STAND_IN);
}

/// What `act` printed. It starts no container and fetches nothing.
fn act(pull: &Pull, name: &str, event: Value, secrets: &[String]) -> String {
    fs::write(pull.path("act.json"), event.to_string()).unwrap();
    let path = |name: &str| pull.path(name).display().to_string();
    let mut act = pull.command(&std::env::var("ACT").unwrap());
    act.env("ACT_DISABLE_VERSION_CHECK", "1").env("DOCKER_HOST", format!("unix://{}", path("no-docker")));
    act.args([
        name,
        "--eventpath",
        &path("act.json"),
        "--platform",
        "ubuntu-latest=-self-hosted",
        "--action-offline-mode",
    ]);
    act.args(["--container-daemon-socket", "-", "--no-cache-server"]);
    act.args(["--artifact-server-addr", "127.0.0.1", "--cache-server-addr", "127.0.0.1"]);
    let server = format!("file://{}", path("").trim_end_matches('/'));
    for (action, folder) in [
        ("tools/discuss@v1", "action"),
        ("actions/cache@v5", "stand-in"),
        ("actions/create-github-app-token@v3", "stand-in"),
    ] {
        act.args(["--local-repository", &format!("{server}/{action}={}", path(folder))]);
    }
    let server = format!("GITHUB_SERVER_URL={server}");
    for variable in [&server, &format!("GITHUB_API_URL={}", pull.url()), "GITHUB_REPOSITORY=team/project"] {
        act.args(["--env", variable]);
    }
    act.args(secrets.iter().flat_map(|secret| ["--secret", secret]));
    let output = act.output().unwrap();
    assert!(output.status.success(), "{}", printed(&output));
    printed(&output)
}

#[test]
#[ignore = "needs act: set ACT to its path"]
fn the_workflow_takes_a_pull_request_to_its_decision() {
    let pull = Pull::on(Host::GitHub, &[]);
    pull.discuss("init --ci github --ci-source https://github.com/tools/discuss@v1");
    pull.commit();
    pull.git("push --quiet origin HEAD:main");
    publish(&pull);
    pull.prints("security", &objection());
    pull.write(FILE, &discussion(PROPOSAL));
    pull.push();
    let request = json!({ "number": 7, "head": { "ref": "topic", "repo": { "id": 1 } }, "base": { "ref": "main", "repo": { "id": 1 } } });
    let own_token = [format!("GITHUB_TOKEN={TOKEN}")];
    let log = act(&pull, "pull_request", json!({ "action": "opened", "pull_request": request }), &own_token);
    assert!(log.contains("state=failure") && pull.calls() == 3, "{log}");

    let requests = pull.forge().requests;
    let own_words =
        json!({ "issue": { "number": 7, "pull_request": {} }, "comment": { "body": pull.summary() } });
    act(&pull, "issue_comment", own_words, &own_token);
    assert!(act(&pull, "schedule", json!({}), &own_token).contains("not for an open pull request"));
    assert_eq!(pull.forge().requests, requests);

    let (blocker, command) = (pull.conversation("One tenant"), "/resolve --as wrong There is one tenant");
    pull.forge().reply("writer", blocker, command);
    pull.approve("writer");
    let app = ["GITHUB_TOKEN=refused".to_owned(), format!("GIT_DISCUSS_APP_KEY={TOKEN}")];
    act(
        &pull,
        "pull_request_review_comment",
        json!({ "pull_request": request, "comment": { "body": command } }),
        &app,
    );
    assert_eq!(pull.gate().unwrap().state, "success");
}
