//! GitLab.

use jiff::{SignedDuration, Timestamp};
use reqwest::Method;
use serde::Deserialize;
use serde_json::json;

use super::http::Http;
use super::job::Job;
use super::pull::{Comment, Forge, PostedStatus, Pull, Review, ReviewState, State, Status, User};
use crate::error::Result;

const TOKEN_HINT: &str = "The token must be an access token with the `api` scope and the Developer role. \
    CI_JOB_TOKEN can post neither notes nor statuses.";
const DEVELOPER: u32 = 30;

pub struct GitLab {
    http: Http,
    api: String,
    project: String,
    request: String,
}

#[derive(Deserialize)]
struct WireUser {
    id: i64,
    username: String,
}

impl From<WireUser> for User {
    fn from(user: WireUser) -> Self {
        Self { id: user.id, login: user.username }
    }
}

#[derive(Deserialize)]
struct MergeRequest {
    state: String,
    author: WireUser,
    source_branch: String,
    target_branch: String,
    source_project_id: Option<u64>,
    target_project_id: u64,
}

#[derive(Deserialize)]
struct Project {
    default_branch: String,
}

#[derive(Deserialize)]
struct Member {
    access_level: u32,
}

#[derive(Deserialize)]
struct Note {
    id: u64,
    author: WireUser,
    body: String,
    system: bool,
    created_at: Timestamp,
    updated_at: Timestamp,
}

#[derive(Deserialize)]
struct Approvals {
    approved_by: Vec<Approver>,
}

#[derive(Deserialize)]
struct Approver {
    user: WireUser,
}

#[derive(Deserialize)]
struct Version {
    head_commit_sha: Option<String>,
    created_at: Timestamp,
}

#[derive(Deserialize)]
struct WireStatus {
    id: u64,
    name: String,
    status: String,
    description: Option<String>,
    author: Option<WireUser>,
}

pub fn connect(job: &Job, token: &str) -> Result<GitLab> {
    // Unlike PRIVATE-TOKEN, this header is dropped on a redirect to another host.
    let http = Http::new(&[("authorization", &format!("Bearer {token}"))], TOKEN_HINT)?;
    let project = format!("{}/projects/{}", job.api_url, job.project);
    let request = format!("{project}/merge_requests/{}", job.number);
    Ok(GitLab { http, api: job.api_url.clone(), project, request })
}

impl GitLab {
    fn notes(&self) -> Result<Vec<Note>> {
        self.http.list(&format!("{}/notes?order_by=created_at&sort=asc&per_page=100", self.request))
    }
}

impl Forge for GitLab {
    fn own_login(&self) -> Result<String> {
        Ok(self.http.get::<WireUser>(&format!("{}/user", self.api))?.username)
    }

    fn pull(&self) -> Result<Pull> {
        let request: MergeRequest = self.http.get(&self.request)?;
        let same_project = request.source_project_id == Some(request.target_project_id);
        Ok(Pull {
            open: request.state == "opened",
            author: request.author.into(),
            base_branch: request.target_branch,
            default_branch: self.http.get::<Project>(&self.project)?.default_branch,
            head_branch: same_project.then_some(request.source_branch),
        })
    }

    fn can_write(&self, user: &User) -> Result<bool> {
        let member: Option<Member> = self.http.find(&format!("{}/members/all/{}", self.project, user.id))?;
        Ok(member.is_some_and(|member| member.access_level >= DEVELOPER))
    }

    fn comments(&self) -> Result<Vec<Comment>> {
        let convert = |note: Note| Comment {
            id: note.id,
            author: note.author.into(),
            body: note.body,
            created: note.created_at,
            // These times have milliseconds, and saving a new note may touch it again.
            edited: note.updated_at.duration_since(note.created_at) >= SignedDuration::from_secs(1),
        };
        Ok(self.notes()?.into_iter().filter(|note| !note.system).map(convert).collect())
    }

    fn write_comment(&self, id: Option<u64>, body: &str) -> Result<()> {
        let (method, url) = match id {
            Some(id) => (Method::PUT, format!("{}/notes/{id}", self.request)),
            None => (Method::POST, format!("{}/notes", self.request)),
        };
        self.http.write(method, &url, &json!({ "body": body })).map(drop)
    }

    /// GitLab does not say which commit was approved. Its system notes say when, and the merge
    /// request's versions say what the head was then.
    fn reviews(&self) -> Result<Vec<Review>> {
        let mut standing = self.http.get::<Approvals>(&format!("{}/approvals", self.request))?.approved_by;
        let versions: Vec<Version> = self.http.list(&format!("{}/versions?per_page=100", self.request))?;
        let mut reviews = Vec::new();
        for note in self.notes()?.into_iter().rev().filter(|note| note.system) {
            let state = match note.body.as_str() {
                "requested changes" => ReviewState::ChangesRequested,
                "approved this merge request" => {
                    let position = standing.iter().position(|approver| approver.user.id == note.author.id);
                    // Only an approver's last approval can be the one that stands.
                    position
                        .map(|at| standing.remove(at))
                        .map_or(ReviewState::Dismissed, |_| ReviewState::Approved)
                }
                _ => continue,
            };
            let earlier = versions.iter().filter(|version| version.created_at < note.created_at);
            let seen = earlier.max_by_key(|version| version.created_at);
            reviews.push(Review {
                id: note.id,
                author: note.author.into(),
                state,
                body: String::new(),
                commit: seen.and_then(|version| version.head_commit_sha.clone()),
                created: note.created_at,
            });
        }
        reviews.reverse();
        Ok(reviews)
    }

    fn statuses(&self, commit: &str) -> Result<Vec<PostedStatus>> {
        let url = format!("{}/repository/commits/{commit}/statuses?all=true&per_page=100", self.project);
        let convert = |wire: WireStatus| PostedStatus {
            id: wire.id,
            creator: wire.author.map(|user| user.username),
            context: wire.name,
            success: wire.status == "success",
            description: wire.description.unwrap_or_default(),
        };
        Ok(self.http.list(&url)?.into_iter().map(convert).collect())
    }

    fn post_status(&self, commit: &str, status: &Status) -> Result<()> {
        // A pending status would keep the pipeline running for days, and cannot be posted twice.
        let state = if status.state == State::Success { "success" } else { "failed" };
        let mut body = json!({ "state": state, "name": status.context, "description": status.description });
        for (key, value) in [("target_url", &status.url), ("ref", &status.reference)] {
            if let Some(value) = value {
                body[key] = json!(value);
            }
        }
        self.http.write(Method::POST, &format!("{}/statuses/{commit}", self.project), &body).map(drop)
    }
}
