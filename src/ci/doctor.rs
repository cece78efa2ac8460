//! What would keep a repository's workflow from running, or its pull requests from merging.

use clap::ValueEnum;
use globset::Glob;

use super::config::{Config, Push};
use super::status::CONTEXT;
use super::workflows::Target;
use crate::actions::doctor::Finding;
use crate::document::settings::is_address;
use crate::error::Result;
use crate::forge::{self, Kind, Protection, TOKEN_VARIABLE};
use crate::repo::Repo;

const BLANKS: [&str; 3] = ["__HOST__", "__OWNER__", "__REF__"];
const RULES: &str = "branch rules";

/// Nothing for a repository with no workflow. With a token, this asks the forge that `origin` is on.
pub fn diagnose(repo: &Repo) -> Vec<Finding> {
    let mut findings = Vec::new();
    for target in Target::value_variants().iter().copied() {
        let Ok(Some(workflow)) = repo.read_if_there(target.path()) else { continue };
        findings.push(of_workflow(repo, target, &workflow));
        findings.extend(
            of_rules(repo, target, &workflow).unwrap_or_else(|error| vec![no(RULES, error.to_string())]),
        );
    }
    findings
}

fn ok(subject: &'static str, detail: impl Into<String>) -> Finding {
    Finding { subject, ok: true, detail: detail.into() }
}

fn no(subject: &'static str, detail: impl Into<String>) -> Finding {
    Finding { subject, ok: false, detail: detail.into() }
}

fn of_workflow(repo: &Repo, target: Target, workflow: &str) -> Finding {
    let path = target.path();
    let blanks: Vec<&str> = BLANKS.into_iter().filter(|blank| workflow.contains(blank)).collect();
    let is_included = || repo.read(".gitlab-ci.yml").is_ok_and(|main| main.contains(path));
    let problem = match repo.head().and_then(|head| Config::of(&head)) {
        _ if !blanks.is_empty() => format!(
            "{path} still has {}, so no job can start. Run `git discuss init --ci` again with --ci-source.",
            blanks.join(" and ")
        ),
        _ if target == Target::Gitlab && !is_included() => {
            format!(".gitlab-ci.yml does not name {path}. Add `include: [{path}]`.")
        }
        Err(error) => error.to_string(),
        Ok(config) => match unlisted_reviewer(&config) {
            Some(address) => format!(
                "no approval counts as that of the reviewer {address}. Give their login under `people` in .discuss/ci.yml."
            ),
            None => return ok("workflow", path),
        },
    };
    no("workflow", problem)
}

fn unlisted_reviewer(config: &Config) -> Option<&String> {
    let mut named = config.documents.iter().flat_map(|rule| &rule.participants);
    named.find(|name| is_address(name) && config.login_of(name).is_none())
}

fn of_rules(repo: &Repo, target: Target, workflow: &str) -> Result<Vec<Finding>> {
    let remote = repo.config()?.get("remote.origin.url").unwrap_or_default().to_owned();
    let branch = repo.default_branch().unwrap_or_else(|_| "main".to_owned());
    let branch = branch.strip_prefix("origin/").unwrap_or(&branch);
    let Some(rules) = forge::protection(target.kind(), &remote, branch)? else {
        return Ok(vec![ok(RULES, format!("not checked. Set {TOKEN_VARIABLE} to have them read."))]);
    };
    let push = Config::of(&repo.head()?).map_or(Push::Decided, |config| config.push);
    Ok(judge(&rules, target.kind(), branch, workflow, push))
}

fn judge(rules: &Protection, kind: Kind, branch: &str, workflow: &str, push: Push) -> Vec<Finding> {
    let is_ours =
        |pattern: &&String| Glob::new(pattern).is_ok_and(|glob| glob.compile_matcher().is_match(CONTEXT));
    let (ours, others): (Vec<&String>, Vec<&String>) = rules.statuses.iter().partition(is_ours);
    let mut findings = vec![match (ours.is_empty(), kind) {
        (false, _) => ok(RULES, format!("{branch} waits for the decision")),
        (true, Kind::GitLab) => {
            no(RULES, "an undecided request can merge. Turn on \"Pipelines must succeed\".")
        }
        (true, _) => no(
            RULES,
            format!("an undecided pull request can merge. Require the status `{CONTEXT}` on {branch}."),
        ),
    }];
    let others: Vec<&str> = others.into_iter().map(String::as_str).collect();
    let found = [
        (kind == Kind::Gitea && rules.approvals == 0).then(|| {
            no(RULES, "a dismissed approval still merges, since Gitea starts no job for that. Require one approval.")
        }),
        rules.needs_signatures.then(|| {
            no(RULES, "commits must be signed, and the job's are not. Merge by squashing, or give the runner a key.")
        }),
        (rules.has_merge_queue && !workflow.contains("merge_group")).then(|| {
            no(RULES, "the merge queue would wait for ever. Add `merge_group:` to the workflow's events.")
        }),
        rules.drops_stale_approvals.then(|| match push {
            Push::Decided => ok(RULES, "the push of the decision costs the approval, so a merge takes a second one"),
            Push::Always => no(RULES, "each job's push costs the approvals. Remove `push: always` from .discuss/ci.yml."),
        }),
        rules.needs_resolved_conversations.then(|| ok(RULES, "minor concerns hold the merge too, until their conversations are resolved")),
        (kind == Kind::GitHub && !others.is_empty()).then(|| {
            let checks = others.join(", ");
            ok(RULES, format!("after the job's push, {checks} will wait for approval to run, unless the workflow has an app's or a bot's token"))
        }),
    ];
    findings.extend(found.into_iter().flatten());
    findings
}
