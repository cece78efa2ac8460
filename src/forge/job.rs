//! Reads from a CI job's environment which pull request it is for.

use std::path::PathBuf;

use serde_json::Value;

use crate::error::{Context, Error, Result};

pub const TOKEN_VARIABLE: &str = "GIT_DISCUSS_TOKEN";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    GitHub,
    /// Gitea or Forgejo.
    Gitea,
    GitLab,
}

/// Not `Debug`: it holds the token.
pub struct Job {
    pub kind: Kind,
    pub number: u64,
    pub api_url: String,
    /// The repository as the API names it.
    pub project: String,
    /// The repository's page.
    pub web_url: String,
    pub token: Option<String>,
    /// The job is one to which the forge gives no secrets and no write access, as for a fork.
    pub read_only: bool,
    /// The base branch as the event names it, for a job that cannot ask the forge.
    pub base_branch: Option<String>,
    pub run_url: Option<String>,
    pub summary_file: Option<PathBuf>,
    pub output_file: Option<PathBuf>,
}

impl Job {
    /// `None` where the job's event is not about a pull request.
    pub fn from_environment() -> Result<Option<Self>> {
        // Gitea and Forgejo set GitHub's variables too, so they are asked for first.
        let job = if variable("GITEA_ACTIONS").or_else(|| variable("FORGEJO_ACTIONS")).is_some() {
            Self::actions(Kind::Gitea)?
        } else if variable("GITHUB_ACTIONS").is_some() {
            Self::actions(Kind::GitHub)?
        } else if variable("GITLAB_CI").is_some() {
            Self::gitlab()?
        } else {
            return Err(Error::new("`ci` runs in GitHub Actions, Gitea or Forgejo Actions, or GitLab CI")
                .hint("`git discuss init --ci github|gitlab|gitea` writes the workflow."));
        };
        if job.as_ref().is_some_and(|job| job.token.is_none() && !job.read_only) {
            return Err(Error::new(format!("{TOKEN_VARIABLE} is not set"))
                .hint("Give the job a token that may push, comment and set commit statuses."));
        }
        Ok(job)
    }

    fn actions(kind: Kind) -> Result<Option<Self>> {
        let path = required("GITHUB_EVENT_PATH")?;
        let event: Value = serde_json::from_slice(&std::fs::read(&path).context(&path)?).context(&path)?;
        let (pull, issue) = (&event["pull_request"], &event["issue"]);
        let commented_on = issue["number"].as_u64().filter(|_| issue["pull_request"].is_object());
        let Some(number) = pull["number"].as_u64().or(commented_on) else { return Ok(None) };

        // Events named pull_request_target and issue_comment run in the base repository's name.
        let name = required("GITHUB_EVENT_NAME")?;
        let runs_as_branch = name.starts_with("pull_request") && name != "pull_request_target";
        let from_fork = pull["head"]["repo"]["id"] != pull["base"]["repo"]["id"];
        let from_dependabot = variable("GITHUB_ACTOR").is_some_and(|actor| actor == "dependabot[bot]");
        let own_token = variable(TOKEN_VARIABLE);
        let read_only = match kind {
            // Gitea's job token cannot check write access, so only a secret will do.
            Kind::Gitea => from_fork && own_token.is_none(),
            _ => runs_as_branch && (from_fork || from_dependabot),
        };
        let job_token = variable("GITHUB_TOKEN").filter(|_| kind == Kind::GitHub || read_only);

        let project = required("GITHUB_REPOSITORY")?;
        let web_url = format!("{}/{project}", required("GITHUB_SERVER_URL")?.trim_end_matches('/'));
        let run = variable(if kind == Kind::Gitea { "GITHUB_RUN_NUMBER" } else { "GITHUB_RUN_ID" });
        Ok(Some(Self {
            kind,
            number,
            api_url: required("GITHUB_API_URL")?.trim_end_matches('/').to_owned(),
            project,
            token: own_token.or(job_token),
            read_only,
            base_branch: pull["base"]["ref"].as_str().map(str::to_owned),
            run_url: run.map(|run| format!("{web_url}/actions/runs/{run}")),
            web_url,
            summary_file: variable("GITHUB_STEP_SUMMARY").map(PathBuf::from),
            output_file: variable("GITHUB_OUTPUT").map(PathBuf::from),
        }))
    }

    fn gitlab() -> Result<Option<Self>> {
        let Some(number) = variable("CI_MERGE_REQUEST_IID") else { return Ok(None) };
        let project = required("CI_MERGE_REQUEST_PROJECT_ID")?;
        // A fork's pipeline runs in the fork, with the fork's variables.
        let read_only = required("CI_PROJECT_ID")? != project;
        Ok(Some(Self {
            kind: Kind::GitLab,
            number: number.parse().context("CI_MERGE_REQUEST_IID")?,
            api_url: required("CI_API_V4_URL")?,
            project,
            web_url: required("CI_MERGE_REQUEST_PROJECT_URL")?,
            token: variable(if read_only { "CI_JOB_TOKEN" } else { TOKEN_VARIABLE }),
            read_only,
            base_branch: variable("CI_MERGE_REQUEST_TARGET_BRANCH_NAME"),
            run_url: variable("CI_JOB_URL"),
            summary_file: None,
            output_file: None,
        }))
    }

    pub fn git_url(&self) -> String {
        format!("{}.git", self.web_url)
    }

    /// The user name that goes with the token when git asks for a password.
    pub fn git_user(&self) -> &'static str {
        if self.kind == Kind::GitLab { "gitlab-ci-token" } else { "x-access-token" }
    }

    /// Where the base repository keeps the pull request's head, a fork's included.
    pub fn head_ref(&self) -> String {
        let namespace = if self.kind == Kind::GitLab { "merge-requests" } else { "pull" };
        format!("refs/{namespace}/{}/head", self.number)
    }

    /// The page of a commit's folder, to which a file's encoded path can be appended.
    pub fn files_url(&self, commit: &str) -> String {
        let view = match self.kind {
            Kind::GitHub => "blob",
            Kind::Gitea => "src/commit",
            Kind::GitLab => "-/blob",
        };
        format!("{}/{view}/{commit}/", self.web_url)
    }
}

/// A secret that a job may not have arrives as an empty variable.
fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

fn required(name: &str) -> Result<String> {
    variable(name).ok_or_else(|| Error::new(format!("the job's environment has no {name}")))
}
