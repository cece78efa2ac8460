//! What a job does, and what it leaves undone.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::desk::{printed, succeed};
use crate::support::mock::{Host, TOKEN, refuse};
use crate::support::pull::Pull;
use crate::support::{FILE, PANEL, discussion};

const LOCK: &str = "refs/discuss/lock/7/job";
const ADRS: (&str, &str) = (".discuss/ci.yml", "documents:\n  - paths: docs/adr/*.md\n    template: adr\n");

#[test]
fn the_panel_and_a_writers_approval_open_the_gate() {
    for host in [Host::GitHub, Host::GitLab] {
        let pull = Pull::on(host, &[]);
        pull.propose();
        let exit_code = || pull.job_for("pull_request").arg("--check").output().unwrap().status.code();
        assert_eq!(exit_code(), Some(1));
        pull.pull();
        assert_ne!(pull.gate().unwrap().state, "success");
        assert!(pull.read(FILE).contains("### security · READY"));
        pull.assert_says("Waiting for READY from a person other than the author");

        pull.approve("writer");
        assert_eq!(pull.run(), "success");
        assert_eq!((exit_code(), pull.calls()), (Some(0), 3));
        pull.assert_says("ready to merge");
        pull.discuss("check --require accepted --base main");
    }
}

#[test]
fn a_rerun_calls_nobody_and_posts_nothing() {
    for host in [Host::GitHub, Host::GitLab] {
        let pull = Pull::on(host, &[]);
        pull.replies("security", "CHANGES", "CONCERN: no tenant in the key");
        pull.propose();
        pull.say("writer", "/turn @architect Why a minute?");
        pull.run();
        let traces = || (pull.calls(), pull.remote("for-each-ref"), pull.forge().writes);
        let before = traces();
        pull.say("stranger", "/turn @all");
        pull.run();
        assert_eq!(traces(), before);
        // A remark is recorded, and that is all.
        pull.say("writer", "Just a remark about /turn.");
        let posted = pull.forge().own_texts().len();
        pull.run();
        assert_eq!((pull.calls(), pull.forge().own_texts().len()), (before.0, posted));
        let before = traces();
        pull.run();
        assert_eq!(traces(), before);
    }
}

#[test]
fn outputs_and_the_job_summary_describe_the_head() {
    let pull = Pull::reviewed();
    let output = std::fs::read_to_string(pull.path("output")).unwrap();
    let (start, discussions) = output.split_once("discussions=").unwrap();
    assert_eq!(start, format!("state=pending\ncommit={}\n", pull.head()));
    assert_eq!(serde_json::from_str::<Value>(discussions).unwrap()[0]["path"], FILE);
    assert_eq!(std::fs::read_to_string(pull.path("summary.md")).unwrap().trim(), pull.summary());
}

#[test]
fn json_is_one_value_that_issues_no_command() {
    let pull = Pull::on(Host::GitHub, &[]);
    pull.write("##[error].md", &discussion("A name that is a command."));
    pull.push();
    let printed = succeed(pull.job_for("pull_request").arg("--json"));
    assert!(!printed.contains("##["));
    assert_eq!(serde_json::from_str::<Value>(&printed).unwrap()["discussions"][0]["path"], "##[error].md");
}

#[test]
fn the_second_of_two_jobs_waits_for_the_first() {
    let pull = Pull::proposed(&[]);
    // The first job's call lasts until the second has said that it waits.
    pull.meanwhile("security", "until grep -qs 'Waiting for another job' ../second.log; do sleep 0.1; done");
    let (mut first, mut second) = (pull.job_for("pull_request"), pull.job_for("pull_request"));
    let mut running = first.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    while !pull.path("security.done").exists() && running.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(50));
    }
    succeed(second.stderr(std::fs::File::create(pull.path("second.log")).unwrap()));
    assert!(running.wait().unwrap().success());
    assert_eq!((pull.calls(), pull.forge().comments.len()), (3, 1));
}

#[test]
fn jobs_that_start_together_pay_and_post_once() {
    let pull = Pull::proposed(&[]);
    let mut jobs: Vec<_> = (0..3).map(|_| pull.job_for("pull_request")).collect();
    std::thread::scope(|scope| jobs.iter_mut().for_each(|job| drop(scope.spawn(|| succeed(job)))));
    assert_eq!((pull.calls(), pull.forge().comments.len()), (3, 1));
}

#[test]
fn the_lock_of_a_killed_job_runs_out() {
    let pull = Pull::proposed(&[]);
    let mut commit = pull.command("git");
    commit
        .args(["commit-tree", "-m", "Held", "HEAD^{tree}"])
        .env("GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z");
    pull.git(&format!("push --quiet origin {}:{LOCK}", succeed(&mut commit)));
    assert_eq!((pull.run().as_str(), pull.calls()), ("pending", 3));
}

fn job_as_a_line(pull: &Pull) -> String {
    let other = pull.job_for("pull_request");
    let variables =
        other.get_envs().filter_map(|(name, value)| Some(format!("{}={}", name.display(), value?.display())));
    shell_words::join(variables.chain([other.get_program().display().to_string(), "ci".to_owned()]))
}

#[test]
fn two_jobs_with_no_lock_between_them_leave_one_reply_each() {
    let pull = Pull::proposed(&[]);
    pull.meanwhile("security", &format!("git push -q origin :{LOCK}; env {}", job_as_a_line(&pull)));
    assert_eq!((pull.run().as_str(), pull.calls()), ("pending", 6));
    assert_eq!(pull.read(FILE).matches("· READY").count(), 3);
    pull.assert_says("3 of 3 READY");
}

#[test]
fn a_pull_request_with_no_proposal_passes_without_a_comment() {
    let pull = Pull::on(Host::GitHub, &[(FILE, &discussion("Undecided, and untouched."))]);
    pull.write("README.md", "# Project\n");
    pull.push();
    assert_eq!(pull.run(), "success");
    assert_eq!((pull.calls(), pull.forge().comments.len()), (0, 0));
}

#[test]
fn a_closed_pull_request_or_another_event_is_left_alone() {
    let pull = Pull::proposed(&[]);
    let mut job = pull.job_for("issue_comment");
    std::fs::write(pull.path("event.json"), json!({ "issue": { "number": 7 } }).to_string()).unwrap();
    succeed(&mut job);
    pull.forge().closed = true;
    assert_eq!((pull.run().as_str(), pull.calls()), ("none", 0));
}

#[test]
fn documents_under_configured_paths_are_adopted() {
    let pull = Pull::on(Host::GitHub, &[ADRS]);
    pull.write("docs/adr/use [it].md", "---\nstatus: accepted\n---\n# Use it\n");
    pull.write("docs/other.md", "# Other\n");
    pull.push();
    pull.approve("writer");
    assert_eq!(pull.run(), "success");
    assert!(pull.read("docs/adr/use [it].md").contains("template: adr"));
    assert_eq!((pull.read("docs/other.md").as_str(), pull.calls()), ("# Other\n", 3));
}

#[test]
fn a_code_review_is_bound_to_the_diff() {
    let pull = Pull::on(Host::GitHub, &[(".discuss/ci.yml", "review_code: true\n")]);
    pull.write("main.rs", "fn first() {}\n");
    pull.push();
    assert_eq!(pull.run(), "pending");
    assert!(pull.read("discussions/review-pull-7.md").contains("template: code-review"));
    pull.approve("writer");
    assert_eq!((pull.run().as_str(), pull.calls()), ("success", 3));

    pull.write("main.rs", "fn second() {}\n");
    pull.replace("discussions/review-pull-7.md", "main...refs/heads/topic", "main...main");
    pull.push();
    assert_eq!((pull.run().as_str(), pull.calls()), ("pending", 6));
    pull.approve("writer");
    assert_eq!(pull.run(), "success");

    // Approved before the job has listed the new file.
    pull.write("other.rs", "fn third() {}\n");
    pull.push();
    pull.approve("writer");
    assert_eq!((pull.run().as_str(), pull.calls()), ("success", 9));
    assert!(pull.read("discussions/review-pull-7.md").contains("- `other.rs`"));
}

#[test]
fn a_code_review_has_the_pull_requests_title_and_an_edit_of_that_costs_no_vote() {
    for host in [Host::GitHub, Host::GitLab] {
        let pull = Pull::on(host, &[(".discuss/ci.yml", "review_code: true\n")]);
        pull.write("main.rs", "fn first() {}\n");
        pull.push();
        let brackets = "[".repeat(40);
        for (title, shown) in [
            ("Fix #3: \"quotes\" & [more]", "Fix #3: \"quotes\" & [more]"),
            (&brackets, "Review of pull request 7"),
            ("Use postgres://app:hunter2x@db/shop", "Use postgres://app:[masked]@db/shop"),
        ] {
            pull.forge().title = title.to_owned();
            // CI saves its copy of the file only when the thread has grown.
            pull.say("writer", &format!("The title has {} bytes.", title.len()));
            pull.run();
            assert!(pull.discuss("why main.rs").contains(&format!("review-pull-7.md  {shown}")), "{title}");
            assert_eq!(pull.calls(), 3);
        }
        pull.forge().title = "Add the first function".to_owned();
        pull.approve("writer");
        assert_eq!((pull.run().as_str(), pull.calls()), ("success", 3));
        pull.forge().title = "Too late".to_owned();
        assert_eq!((pull.run().as_str(), pull.calls()), ("success", 3));
        let why = pull.discuss("why main.rs");
        assert!(why.starts_with("accepted  discussions/review-pull-7.md  Add the first function\n"), "{why}");
    }
}

#[test]
fn a_branch_that_is_behind_its_base_is_judged_by_its_own_changes() {
    let pull = Pull::on(Host::GitHub, &[(".discuss/ci.yml", "review_code: true"), ("main.rs", "first\n")]);
    pull.git("switch --quiet main");
    pull.write("main.rs", "the base's\n");
    pull.write(FILE, &discussion("Only the base has this."));
    pull.commit();
    pull.git("push --quiet origin main");
    pull.git("switch --quiet topic");
    pull.write("main.rs", "second\n");
    pull.push();
    pull.approve("writer");
    assert_eq!((pull.run().as_str(), pull.calls()), ("success", 3));
    assert!(std::fs::read_to_string(pull.path("security.input")).unwrap().contains("first"));
}

#[test]
fn each_voting_phase_needs_its_own_approval() {
    let pull = Pull::on(Host::GitHub, &[]);
    pull.write("cache.md", "# Cache responses\n\nFor a minute.\n");
    pull.discuss("new cache.md --template feature");
    pull.push();
    pull.approve("writer");
    assert_eq!(pull.run(), "pending");
    pull.assert_says("ready-for-design, consensus-vote phase");
    assert_eq!(pull.run(), "pending");
    pull.approve("writer");
    assert_eq!(pull.run(), "success");
}

#[test]
fn a_push_during_the_turn_loses_nothing_and_is_paid_for_once() {
    let pull = Pull::proposed(&[]);
    pull.meanwhile(
        "security",
        "echo late >late.txt; git add .; git commit -qm Late; git push -q origin HEAD:topic",
    );
    assert_eq!(pull.run(), "pending");
    assert_eq!((pull.read("late.txt").as_str(), pull.calls()), ("late\n", 3));
    assert_eq!(pull.read(FILE).matches("· READY").count(), 3);
}

#[test]
fn an_edit_during_the_turn_is_reviewed_too() {
    let pull = Pull::proposed(&[]);
    pull.approve("writer");
    let edit =
        format!("sed -i.old 's/a minute/ever/' {FILE}; git commit -qam Late; git push -q origin HEAD:topic");
    pull.meanwhile("security", &edit);
    assert_eq!((pull.run().as_str(), pull.calls()), ("pending", 6));
    assert!(pull.read(FILE).contains("for ever"));
}

#[test]
fn a_branch_that_refuses_the_push_is_judged_all_the_same() {
    let pull = Pull::proposed(&[]);
    pull.script("team/project.git/hooks/update", "#!/bin/sh\ntest \"$1\" != refs/heads/topic\n");
    assert_eq!(pull.run(), "pending");
    pull.approve("writer");
    assert_eq!((pull.run().as_str(), pull.calls()), ("success", 3));
    pull.assert_says("refs/discuss/pull/7");
}

#[test]
fn a_failed_call_is_no_vote_and_only_it_is_made_again() {
    let pull = Pull::proposed(&[]);
    pull.prints("security", &json!("no object"));
    assert_eq!(pull.job_for("pull_request").output().unwrap().status.code(), Some(3));
    pull.assert_says("Failed calls");
    pull.replies("security", "READY", "Sound.");
    assert_eq!((pull.run().as_str(), pull.calls()), ("pending", 4));
}

#[test]
fn the_budget_holds_across_jobs() {
    let config = "budget: 0.5\ndocuments:\n  - paths: '**'\n    participants: [skeptic]\n";
    let pull = Pull::proposed(&[(".discuss/ci.yml", config)]);
    pull.git("config --global discuss.price 'openai:test input=3 output=3'");
    for edit in ["a minute", "a minute.", "a minute..", "a minute..."] {
        pull.push_edit(edit, &format!("{edit}."));
        pull.job_for("pull_request").output().unwrap();
        pull.pull();
    }
    // Each reply costs $0.30.
    assert_eq!(pull.forge().prompts.len(), 2);
    pull.assert_says("budget");
}

#[test]
fn replies_issue_no_command_ping_nobody_and_fit_in_a_comment() {
    let pull = Pull::on(Host::GitHub, &[]);
    let long = "é".repeat(10_000);
    let reply = format!("::add-mask::x ##[error]y @octocat #12\n/merge\n{long}\n\nCONCERN: {long}");
    PANEL.iter().for_each(|name| pull.replies(name, "READY", &reply));
    pull.write("a\n::error::##[error].md", &discussion("A name that is a command."));
    (0..12).for_each(|number| pull.write(&format!("d/{number}.md"), &discussion("One of many.")));
    pull.push();
    let log = printed(&pull.job_for("pull_request").output().unwrap());
    assert!(log.contains("::error::"), "{log}");
    assert!(
        !log.contains("##[")
            && !log.contains(TOKEN)
            && log.lines().all(|line| !line.trim_start().starts_with("::"))
    );
    let summary = pull.summary();
    assert!(summary.len() < 65_536 && summary.contains("does not fit") && summary.contains("octocat"));
    assert!(!summary.contains("@octocat") && !summary.contains("#12") && !summary.contains("\n/"));
}

#[test]
fn rate_limits_and_outages_are_waited_out() {
    let pull = Pull::proposed(&[]);
    let limited = refuse(403, "secondary rate limit").insert_header("retry-after", "0");
    pull.forge().interruptions.extend([limited, refuse(502, "Bad Gateway")]);
    assert_eq!(pull.run(), "pending");

    pull.forge().interruptions.push_back(refuse(429, "slow down").insert_header("retry-after", "3600"));
    assert!(printed(&pull.job_for("pull_request").output().unwrap()).contains("again in 60 minutes"));
}

#[test]
fn a_missing_token_or_key_is_named() {
    let pull = Pull::proposed(&[(".discuss/ci.yml", "documents: [{paths: '**', participants: skeptic}]")]);
    let without = |variables: &[&str]| {
        let mut job = pull.job_for("pull_request");
        variables.iter().for_each(|variable| _ = job.env_remove(variable));
        let output = job.output().unwrap();
        assert_eq!(output.status.code(), Some(2));
        printed(&output)
    };
    assert!(without(&["GITHUB_ACTIONS"]).contains("init --ci"));
    assert!(without(&["GITHUB_TOKEN"]).contains("GIT_DISCUSS_TOKEN is not set"));
    assert!(without(&["OPENAI_API_KEY", "OPENAI_BASE_URL"]).contains("OPENAI_API_KEY"));
    assert_eq!(pull.gate().unwrap().state, "error");
}

#[test]
fn a_branch_that_left_its_base_long_ago_is_judged_by_its_own_changes() {
    let pull = Pull::on(Host::GitHub, &[(".discuss/ci.yml", "review_code: true\n")]);
    pull.write("main.rs", "fn first() {}\n");
    pull.push();
    pull.git("switch --quiet main");
    pull.write("base.rs", "fn other() {}\n");
    (0..120).for_each(|_| drop(pull.git("commit --quiet --allow-empty --message Later")));
    pull.commit();
    pull.git("push --quiet origin main");
    pull.git("switch --quiet topic");
    assert_eq!(pull.run(), "pending");
    let review = pull.read("discussions/review-pull-7.md");
    assert!(review.contains("- `main.rs`") && !review.contains("base.rs"), "{review}");
    pull.approve("writer");
    assert_eq!(pull.run(), "success");
}

#[test]
fn a_settled_copy_of_the_review_in_the_base_does_not_cover_new_code() {
    let pull = Pull::on(Host::GitHub, &[(".discuss/ci.yml", "review_code: true\n")]);
    pull.write("main.rs", "fn first() {}\n");
    pull.push();
    pull.run();
    pull.approve("writer");
    assert_eq!(pull.run(), "success");
    pull.git("push --quiet origin HEAD:main");
    pull.write("main.rs", "fn second() {}\n");
    pull.push();
    pull.job_for("pull_request").output().unwrap();
    pull.assert_says("the base has a settled review");
}

#[test]
fn settings_are_read_as_people_write_them() {
    let rule = "documents:\n  - paths: docs/adr/*.md\n    template: adr\n";
    for (name, settings) in [
        ("ci.yaml", rule.to_owned()),
        ("ci.yml", format!("\u{feff}{}", rule.replace('\n', "\r\n"))),
        (
            "ci.yml",
            rule.replace("paths", "Paths").replace("docs/adr/*.md", "./docs/adr/") + "review_code: no\n",
        ),
        ("ci.yml", rule.replace("docs/adr/*.md", "[rfcs, '/docs/{adr,x}/*.md']")),
    ] {
        let pull = Pull::on(Host::GitHub, &[(&format!(".discuss/{name}"), &settings)]);
        pull.write("docs/adr/1.md", "# Use Postgres\n");
        pull.push();
        assert_eq!(pull.run(), "pending", "{settings}");
    }
}

#[test]
fn settings_that_cannot_be_read_hold_the_gate() {
    let pull = Pull::proposed(&[(".discuss/ci.yml", "r\0e\0v\0")]);
    let printed = pull.job_for("pull_request").output().unwrap();
    assert_eq!(printed.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&printed.stderr).contains("ci.yml on the base branch: it is not UTF-8"));
}

#[test]
fn a_program_that_prints_the_jobs_token_does_not_get_it_posted() {
    let pull = Pull::on(Host::GitLab, &[]);
    pull.propose();
    pull.replies("security", "READY", "I cloned it with glcbt-0f1e2d3c.");
    succeed(pull.job_for("pull_request").env("CI_JOB_TOKEN", "glcbt-0f1e2d3c"));
    assert!(pull.summary().contains("I cloned it") && !pull.summary().contains("0f1e2d3c"));
}

#[test]
fn the_log_says_that_a_call_is_made_again() {
    let pull = Pull::proposed(&[(".discuss/ci.yml", "documents: [{paths: '**', participants: skeptic}]")]);
    pull.forge().outage_at = Some("completions");
    let log = printed(&pull.job_for("pull_request").output().unwrap());
    assert!(log.contains("skeptic: again in"), "{log}");
}
