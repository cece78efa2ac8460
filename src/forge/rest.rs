//! The part of GitHub's REST API that Gitea and Forgejo copy.

use jiff::Timestamp;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::Method;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::http::Http;
use super::job::Job;
use super::pull::{Forge, PostedStatus, Protection, Pull, Status};
use super::talk::{Comment, Conversation, NewReview, Review, ReviewState, Talk, User};
use crate::error::Result;

/// Where one forge's API differs from the other's.
pub trait Dialect {
    /// The query that keeps a commit's statuses in one order from page to page.
    const STATUS_ORDER: &str;
    /// The path below which an inline comment has its reactions.
    const INLINE_COMMENTS: &str;

    fn own_login(&self, api: &Api) -> Result<String>;
    fn reviews(&self, api: &Api) -> Result<(Vec<Review>, Vec<Conversation>)>;
    fn post_review(&self, api: &Api, review: &NewReview) -> Result<bool>;
    fn reply(&self, api: &Api, replies: &[(&Conversation, String)]) -> Result<Vec<bool>>;
    fn resolve(&self, api: &Api, conversation: &Conversation) -> Result<()>;
    /// `branch` is encoded for a path.
    fn protection(&self, api: &Api, branch: &str) -> Result<Protection>;
}

/// One repository's part of the API.
pub struct Api {
    pub http: Http,
    repository: String,
    /// The query that asks for the largest page.
    paging: &'static str,
    pub number: u64,
}

pub struct Rest<D> {
    pub api: Api,
    pub dialect: D,
}

#[derive(Deserialize)]
struct WirePull {
    state: String,
    #[serde(default)]
    draft: bool,
    user: User,
    title: String,
    body: Option<String>,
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
pub struct WireComment {
    pub id: u64,
    user: Option<User>,
    body: Option<String>,
    created_at: Timestamp,
    updated_at: Timestamp,
}

#[derive(Deserialize)]
pub struct WireReview {
    pub id: u64,
    pub user: Option<User>,
    pub state: String,
    body: Option<String>,
    pub commit_id: Option<String>,
    submitted_at: Option<Timestamp>,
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

impl WireComment {
    /// A deleted account's comment is nobody's, and may still have replies.
    pub fn read(self) -> Comment {
        Comment {
            id: self.id,
            author: self.user.unwrap_or_else(|| User { id: -1, login: "ghost".to_owned() }),
            body: self.body.unwrap_or_default(),
            created: self.created_at,
            edited: self.updated_at != self.created_at,
        }
    }
}

impl WireReview {
    pub fn may_be_command(&self) -> bool {
        self.body.as_deref().is_some_and(|body| body.trim_start().starts_with('/'))
    }

    pub fn read(self, state: ReviewState, edited: bool) -> Option<Review> {
        let body = self.body.unwrap_or_default();
        let comment = Comment { id: self.id, author: self.user?, body, created: self.submitted_at?, edited };
        Some(Review { comment, state, commit: self.commit_id })
    }
}

impl Api {
    pub fn new(http: Http, job: &Job, paging: &'static str) -> Self {
        Self {
            http,
            repository: format!("{}/repos/{}", job.api_url, job.project),
            paging,
            number: job.number,
        }
    }

    pub fn url(&self, path: &str) -> String {
        format!("{}/{path}", self.repository)
    }

    pub fn list<T: DeserializeOwned>(&self, path: &str) -> Result<Vec<T>> {
        let separator = if path.contains('?') { '&' } else { '?' };
        self.http.list(&format!("{}{separator}{}", self.url(path), self.paging))
    }
}

impl<D: Dialect> Forge for Rest<D> {
    fn own_login(&self) -> Result<String> {
        self.dialect.own_login(&self.api)
    }

    fn pull(&self) -> Result<Pull> {
        let WirePull { state, draft, user, title, body, head, base } =
            self.api.http.get(&self.api.url(&format!("pulls/{}", self.api.number)))?;
        let same_repository = head.repo.map(|repo| repo.id) == base.repo.as_ref().map(|repo| repo.id);
        // Gitea names the pull request's own ref where there is no branch, as in its AGit flow.
        let has_branch = same_repository && !head.name.starts_with("refs/");
        Ok(Pull {
            open: state == "open",
            is_draft: draft,
            author: user,
            title,
            description: body.unwrap_or_default(),
            base_branch: base.name,
            default_branch: base.repo.map(|repo| repo.default_branch).unwrap_or_default(),
            head_branch: has_branch.then_some(head.name),
        })
    }

    /// `author_association` would be cheaper, but a member or collaborator may be read-only.
    fn can_write(&self, user: &User) -> Result<bool> {
        let login = utf8_percent_encode(&user.login, NON_ALPHANUMERIC);
        let found: Option<WirePermission> =
            self.api.http.find(&self.api.url(&format!("collaborators/{login}/permission")))?;
        Ok(found.is_some_and(|found| matches!(found.permission.as_str(), "write" | "admin" | "owner")))
    }

    fn talk(&self) -> Result<Talk> {
        let comments: Vec<WireComment> = self.api.list(&format!("issues/{}/comments", self.api.number))?;
        let (reviews, conversations) = self.dialect.reviews(&self.api)?;
        Ok(Talk { comments: comments.into_iter().map(WireComment::read).collect(), reviews, conversations })
    }

    fn write_comment(&self, id: Option<u64>, body: &str) -> Result<()> {
        let (method, path) = match id {
            Some(id) => (Method::PATCH, format!("issues/comments/{id}")),
            None => (Method::POST, format!("issues/{}/comments", self.api.number)),
        };
        self.api.http.write(method, &self.api.url(&path), &json!({ "body": body })).map(drop)
    }

    fn react(&self, comment: u64, is_inline: bool) -> Result<()> {
        let comments = if is_inline { D::INLINE_COMMENTS } else { "issues/comments" };
        let url = self.api.url(&format!("{comments}/{comment}/reactions"));
        self.api.http.write(Method::POST, &url, &json!({ "content": "eyes" })).map(drop)
    }

    fn post_review(&self, review: &NewReview) -> Result<bool> {
        self.dialect.post_review(&self.api, review)
    }

    fn reply(&self, replies: &[(&Conversation, String)]) -> Result<Vec<bool>> {
        self.dialect.reply(&self.api, replies)
    }

    fn resolve(&self, conversation: &Conversation) -> Result<()> {
        self.dialect.resolve(&self.api, conversation)
    }

    fn statuses(&self, commit: &str) -> Result<Vec<PostedStatus>> {
        let statuses: Vec<WireStatus> =
            self.api.list(&format!("commits/{commit}/statuses{}", D::STATUS_ORDER))?;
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
        self.api.http.insist(&self.api.url(&format!("statuses/{commit}")), &body).map(drop)
    }

    fn protection(&self, branch: &str) -> Result<Protection> {
        self.dialect.protection(&self.api, &utf8_percent_encode(branch, NON_ALPHANUMERIC).to_string())
    }
}
