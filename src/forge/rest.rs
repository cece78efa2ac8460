//! The part of GitHub's REST API that Gitea and Forgejo copy.

use jiff::Timestamp;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::Method;
use serde::Deserialize;
use serde_json::json;

use super::http::Http;
use super::job::Job;
use super::pull::{Comment, Forge, PostedStatus, Pull, Review, ReviewState, Status, User};
use crate::error::Result;

/// Where one forge's API differs from the other's.
pub trait Dialect {
    /// The query that asks for the largest page.
    const PAGING: &str;
    /// The query that keeps a commit's statuses in one order from page to page.
    const STATUS_ORDER: &str;
    /// The state of a review that requests changes.
    const CHANGES_REQUESTED: &str;

    fn own_login(&self, http: &Http) -> Result<String>;
}

pub struct Rest<D> {
    http: Http,
    dialect: D,
    repository: String,
    number: u64,
}

#[derive(Deserialize)]
struct WirePull {
    state: String,
    user: User,
    head: WireBranch,
    base: WireBranch,
}

#[derive(Deserialize)]
struct WireBranch {
    #[serde(rename = "ref")]
    name: String,
    /// Null once a fork is deleted.
    repo: Option<WireRepository>,
}

#[derive(Deserialize)]
struct WireRepository {
    id: u64,
    default_branch: String,
}

#[derive(Deserialize)]
struct WireComment {
    id: u64,
    user: Option<User>,
    body: Option<String>,
    created_at: Timestamp,
    updated_at: Timestamp,
}

#[derive(Deserialize)]
struct WireReview {
    id: u64,
    user: Option<User>,
    state: String,
    body: Option<String>,
    commit_id: Option<String>,
    submitted_at: Option<Timestamp>,
    /// Gitea keeps a dismissed review's state; GitHub replaces it.
    #[serde(default)]
    dismissed: bool,
}

#[derive(Deserialize)]
struct WireStatus {
    id: u64,
    creator: Option<User>,
    context: String,
    #[serde(alias = "status")]
    state: String,
    description: Option<String>,
}

#[derive(Deserialize)]
struct WirePermission {
    permission: String,
}

impl<D: Dialect> Rest<D> {
    pub fn new(http: Http, dialect: D, job: &Job) -> Self {
        let repository = format!("{}/repos/{}", job.api_url, job.project);
        Self { http, dialect, repository, number: job.number }
    }

    fn list<T: serde::de::DeserializeOwned>(&self, path: &str) -> Result<Vec<T>> {
        let separator = if path.contains('?') { '&' } else { '?' };
        self.http.list(&format!("{}/{path}{separator}{}", self.repository, D::PAGING))
    }
}

impl<D: Dialect> Forge for Rest<D> {
    fn own_login(&self) -> Result<String> {
        self.dialect.own_login(&self.http)
    }

    fn pull(&self) -> Result<Pull> {
        let WirePull { state, user, head, base } =
            self.http.get(&format!("{}/pulls/{}", self.repository, self.number))?;
        let same_repository = head.repo.map(|repo| repo.id) == base.repo.as_ref().map(|repo| repo.id);
        // Gitea names the pull request's own ref where there is no branch, as in its AGit flow.
        let has_branch = same_repository && !head.name.starts_with("refs/");
        Ok(Pull {
            open: state == "open",
            author: user,
            base_branch: base.name,
            default_branch: base.repo.map(|repo| repo.default_branch).unwrap_or_default(),
            head_branch: has_branch.then_some(head.name),
        })
    }

    /// `author_association` would be cheaper, but a member or collaborator may be read-only.
    fn can_write(&self, user: &User) -> Result<bool> {
        let login = utf8_percent_encode(&user.login, NON_ALPHANUMERIC);
        let found: Option<WirePermission> =
            self.http.find(&format!("{}/collaborators/{login}/permission", self.repository))?;
        Ok(found.is_some_and(|found| matches!(found.permission.as_str(), "write" | "admin" | "owner")))
    }

    fn comments(&self) -> Result<Vec<Comment>> {
        let comments: Vec<WireComment> = self.list(&format!("issues/{}/comments", self.number))?;
        let convert = |wire: WireComment| {
            Some(Comment {
                id: wire.id,
                author: wire.user?,
                body: wire.body?,
                created: wire.created_at,
                edited: wire.updated_at != wire.created_at,
            })
        };
        Ok(comments.into_iter().filter_map(convert).collect())
    }

    fn write_comment(&self, id: Option<u64>, body: &str) -> Result<()> {
        let (method, path) = match id {
            Some(id) => (Method::PATCH, format!("comments/{id}")),
            None => (Method::POST, format!("{}/comments", self.number)),
        };
        let url = format!("{}/issues/{path}", self.repository);
        self.http.write(method, &url, &json!({ "body": body })).map(drop)
    }

    fn reviews(&self) -> Result<Vec<Review>> {
        let reviews: Vec<WireReview> = self.list(&format!("pulls/{}/reviews", self.number))?;
        let convert = |wire: WireReview| {
            let state = match wire.state.as_str() {
                _ if wire.dismissed => ReviewState::Dismissed,
                "DISMISSED" => ReviewState::Dismissed,
                "APPROVED" => ReviewState::Approved,
                state if state == D::CHANGES_REQUESTED => ReviewState::ChangesRequested,
                _ => return None,
            };
            Some(Review {
                id: wire.id,
                author: wire.user?,
                state,
                body: wire.body.unwrap_or_default(),
                commit: wire.commit_id,
                created: wire.submitted_at?,
            })
        };
        Ok(reviews.into_iter().filter_map(convert).collect())
    }

    fn statuses(&self, commit: &str) -> Result<Vec<PostedStatus>> {
        let statuses: Vec<WireStatus> =
            self.list(&format!("commits/{commit}/statuses{}", D::STATUS_ORDER))?;
        let convert = |wire: WireStatus| PostedStatus {
            id: wire.id,
            creator: wire.creator.map(|user| user.login),
            context: wire.context,
            success: wire.state == "success",
            description: wire.description.unwrap_or_default(),
        };
        Ok(statuses.into_iter().map(convert).collect())
    }

    fn post_status(&self, commit: &str, status: &Status) -> Result<()> {
        let body = json!({
            "state": status.state,
            "context": status.context,
            "description": status.description,
            "target_url": status.url,
        });
        self.http.write(Method::POST, &format!("{}/statuses/{commit}", self.repository), &body).map(drop)
    }
}
