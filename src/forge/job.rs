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
    /// It may write, but has neither a vendor's key nor the usual account, as for Dependabot.
    pub lacks_secrets: bool,
    /// The commit that a merge queue has made of the pull request.
    pub queued: Option<String>,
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
        // A queue's branch is named gh-readonly-queue/BASE/pr-NUMBER-COMMIT.
        let group = &event["merge_group"];
        let queued = || group["head_ref"].as_str()?.rsplit_once("/pr-")?.1.split('-').next()?.parse().ok();
        let Some(number) = pull["number"].as_u64().or(commented_on).or_else(queued) else { return Ok(None) };

        // Events named pull_request_target and issue_comment run in the base repository's name.
        let name = required("GITHUB_EVENT_NAME")?;
        let runs_as_branch = name.starts_with("pull_request") && name != "pull_request_target";
        let from_fork = pull["head"]["repo"]["id"] != pull["base"]["repo"]["id"];
        let from_dependabot = variable("GITHUB_ACTOR").is_some_and(|actor| actor == "dependabot[bot]");
        let own_token = Self::token();
        let read_only = match kind {
            // Gitea's job token cannot check write access, so only a secret will do.
            Kind::Gitea => from_fork && own_token.is_none(),
            _ => runs_as_branch && from_fork,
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
            lacks_secrets: runs_as_branch && from_dependabot,
            queued: group["head_sha"].as_str().map(str::to_owned),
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
            lacks_secrets: false,
            queued: None,
            base_branch: variable("CI_MERGE_REQUEST_TARGET_BRANCH_NAME"),
            run_url: variable("CI_JOB_URL"),
            summary_file: None,
            output_file: None,
        }))
    }

    pub(super) fn token() -> Option<String> {
        variable(TOKEN_VARIABLE)
    }

    /// For the repository at a remote's URL, and for no pull request.
    pub(super) fn outside_ci(kind: Kind, remote: &str) -> Option<Self> {
        let in_full = if remote.contains("://") {
            remote.to_owned()
        } else {
            format!("ssh://{}", remote.replacen(':', "/", 1))
        };
        let url = reqwest::Url::parse(&in_full).ok()?;
        let host = url.host_str()?;
        let is_web = url.scheme().starts_with("http");
        let server = if is_web { url.origin().ascii_serialization() } else { format!("https://{host}") };
        let path = url.path().trim_matches('/').trim_end_matches(".git");
        // Gitea may be served below a folder. GitLab's groups nest, so there that cannot be told.
        let (folder, project) = path.split_at(path.rmatch_indices('/').nth(1).map_or(0, |(at, _)| at + 1));
        let (api_url, project) = match kind {
            Kind::GitHub if host.ends_with(".ghe.com") => (format!("https://api.{host}"), project.to_owned()),
            Kind::GitHub if matches!(host, "github.com" | "ssh.github.com") => {
                ("https://api.github.com".to_owned(), project.to_owned())
            }
            Kind::GitHub => (format!("{server}/api/v3"), project.to_owned()),
            Kind::Gitea => (format!("{server}/{folder}api/v1"), project.to_owned()),
            Kind::GitLab => (format!("{server}/api/v4"), path.replace('/', "%2F")),
        };
        Some(Self {
            kind,
            number: 0,
            api_url,
            project,
            web_url: format!("{server}/{path}"),
            token: Self::token(),
            read_only: false,
            lacks_secrets: false,
            queued: None,
            base_branch: None,
            run_url: None,
            summary_file: None,
            output_file: None,
        })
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

/// A secret that a job may not have arrives as an empty variable, and a pasted one may end in a line break.
fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

fn required(name: &str) -> Result<String> {
    variable(name).ok_or_else(|| Error::new(format!("the job's environment has no {name}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_remote_leads_to_its_api() {
        for (kind, remote, api, project) in [
            (Kind::GitHub, "git@github.com:team/db.git", "https://api.github.com", "team/db"),
            (
                Kind::GitHub,
                "ssh://git@git.example.com:22/team/db",
                "https://git.example.com/api/v3",
                "team/db",
            ),
            (
                Kind::Gitea,
                "http://me:pw@example.com:3000/git/team/db.git/",
                "http://example.com:3000/git/api/v1",
                "team/db",
            ),
            (Kind::GitLab, "https://example.com/a/b/db.git", "https://example.com/api/v4", "a%2Fb%2Fdb"),
        ] {
            let job = Job::outside_ci(kind, remote).unwrap();
            assert_eq!((&*job.api_url, &*job.project), (api, project));
        }
        assert!(Job::outside_ci(Kind::Gitea, "/srv/db.git").is_none());
    }
}
