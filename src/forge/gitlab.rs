//! GitLab.

use reqwest::Method;
use serde::Deserialize;
use serde_json::{Value, json};

use super::gitlab_notes::{self, Version, WireUser};
use super::http::Http;
use super::job::Job;
use super::pull::{Forge, PostedStatus, Protection, Pull, State, Status};
use super::talk::{Conversation, Inline, NewReview, Talk, User};
use crate::error::Result;

const TOKEN_HINT: &str = "The token must be an access token with the `api` scope and the Developer role. \
    CI_JOB_TOKEN can post neither notes nor statuses.";
const DEVELOPER: u32 = 30;

pub struct GitLab {
    http: Http,
    api: String,
    project: String,
    request: String,
    page: String,
}

#[derive(Deserialize)]
struct MergeRequest {
    state: String,
    draft: bool,
    author: WireUser,
    title: String,
    description: Option<String>,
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
struct DraftNote {
    id: u64,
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
    let page = format!("{}/-/merge_requests/{}", job.web_url, job.number);
    Ok(GitLab { http, api: job.api_url.clone(), project, request, page })
}

impl GitLab {
    fn post(&self, path: &str, body: &Value) -> Result<()> {
        self.http.write(Method::POST, &format!("{}/{path}", self.request), body).map(drop)
    }

    /// Those that a failed job has left would be published with the next.
    fn discard_drafts(&self) -> Result<()> {
        let url = format!("{}/draft_notes", self.request);
        let drafts: Vec<DraftNote> = self.http.get(&url)?;
        let discard =
            |draft: &DraftNote| self.http.write(Method::DELETE, &format!("{url}/{}", draft.id), &json!({}));
        drafts.iter().try_for_each(|draft| discard(draft).map(drop))
    }

    /// The three commits that name a diff. GitLab takes a moment to learn of a push.
    fn diff_refs(&self, commit: &str) -> Result<Option<Value>> {
        for _ in 0..20 {
            let mut request: Value = self.http.get(&self.request)?;
            if request["diff_refs"]["head_sha"] == commit {
                return Ok(Some(request["diff_refs"].take()));
            }
            std::thread::sleep(std::time::Duration::from_secs(1));
        }
        Ok(None)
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
            is_draft: request.draft,
            author: request.author.into(),
            title: request.title,
            description: request.description.unwrap_or_default(),
            base_branch: request.target_branch,
            default_branch: self.http.get::<Project>(&self.project)?.default_branch,
            head_branch: same_project.then_some(request.source_branch),
        })
    }

    fn can_write(&self, user: &User) -> Result<bool> {
        let member: Option<Member> = self.http.find(&format!("{}/members/all/{}", self.project, user.id))?;
        Ok(member.is_some_and(|member| member.access_level >= DEVELOPER))
    }

    fn talk(&self) -> Result<Talk> {
        let approvals = self.http.get(&format!("{}/approvals", self.request))?;
        let discussions = self.http.list(&format!("{}/discussions?per_page=100", self.request))?;
        let versions: Vec<Version> = self.http.list(&format!("{}/versions?per_page=100", self.request))?;
        Ok(gitlab_notes::read(discussions, approvals, &versions, &self.page))
    }

    fn write_comment(&self, id: Option<u64>, body: &str) -> Result<()> {
        let (method, url) = match id {
            Some(id) => (Method::PUT, format!("{}/notes/{id}", self.request)),
            None => (Method::POST, format!("{}/notes", self.request)),
        };
        self.http.write(method, &url, &json!({ "body": body })).map(drop)
    }

    fn react(&self, comment: u64, _: bool) -> Result<()> {
        self.post(&format!("notes/{comment}/award_emoji"), &json!({ "name": "eyes" }))
    }

    /// Drafts that are published together notify once.
    fn post_review(&self, review: &NewReview) -> Result<bool> {
        let Some(diff_refs) = self.diff_refs(&review.commit)? else { return Ok(false) };
        let draft = |Inline { path, old_path, lines, old_line, body }: &Inline| {
            let mut position = diff_refs.clone();
            position["position_type"] = json!("text");
            position["new_path"] = json!(path);
            position["old_path"] = json!(old_path);
            position["new_line"] = json!(lines.end());
            old_line.iter().for_each(|line| position["old_line"] = json!(line));
            json!({ "note": body, "position": position })
        };
        self.discard_drafts()?;
        for draft in [json!({ "note": review.body })].into_iter().chain(review.comments.iter().map(draft)) {
            if !self.http.offer(&format!("{}/draft_notes", self.request), &draft)? {
                return self.discard_drafts().map(|()| false);
            }
        }
        self.post("draft_notes/bulk_publish", &json!({})).map(|()| true)
    }

    fn reply(&self, replies: &[(&Conversation, String)]) -> Result<Vec<bool>> {
        let reply = |(conversation, body): &(&Conversation, String)| {
            let url = format!("{}/discussions/{}/notes", self.request, conversation.handle);
            self.http.offer(&url, &json!({ "body": body }))
        };
        replies.iter().map(reply).collect()
    }

    fn resolve(&self, conversation: &Conversation) -> Result<()> {
        let url = format!("{}/discussions/{}", self.request, conversation.handle);
        self.http.write(Method::PUT, &url, &json!({ "resolved": true })).map(drop)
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
        self.http.insist(&format!("{}/statuses/{commit}", self.project), &body).map(drop)
    }

    /// These settings are the project's. The free tier has neither approval rules nor push rules.
    fn protection(&self, _: &str) -> Result<Protection> {
        let project: Value = self.http.get(&self.project)?;
        let paid =
            |path: &str| self.http.get::<Value>(&format!("{}/{path}", self.project)).unwrap_or_default();
        let needs_pipeline = project["only_allow_merge_if_pipeline_succeeds"] == true;
        Ok(Protection {
            statuses: needs_pipeline.then(|| "*".to_owned()).into_iter().collect(),
            drops_stale_approvals: paid("approvals")["reset_approvals_on_push"] == true,
            needs_signatures: paid("push_rule")["reject_unsigned_commits"] == true,
            needs_resolved_conversations: project["only_allow_merge_if_all_discussions_are_resolved"] == true,
            ..Protection::default()
        })
    }
}
