//! Gitea and Forgejo. Their API has no replies: the comments on one line are one conversation.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use reqwest::Method;
use serde::Deserialize;
use serde_json::{Value, json};

use super::http::Http;
use super::job::Job;
use super::pull::Protection;
use super::rest::{Api, Dialect, Rest, WireComment, WireReview};
use super::talk::{Conversation, Inline, NewReview, Place, Review, ReviewState, User};
use crate::error::Result;

const TOKEN_HINT: &str = "The token needs the scopes write:repository, write:issue and read:user, and its \
    account must administer the repository: Gitea tells nobody else who has write access.";
/// Starts the reason that Gitea itself gives for a dismissal, in any user's language.
const BY_A_PUSH: &str = "New commits pushed, approval review dismissed automatically";
const PENDING: &str = "PENDING";

pub struct Gitea {
    user_url: String,
}

#[derive(Deserialize)]
struct GiteaReview {
    #[serde(flatten)]
    common: WireReview,
    dismissed: bool,
    comments_count: u64,
}

#[derive(Deserialize)]
struct WireInline {
    #[serde(flatten)]
    common: WireComment,
    path: String,
    /// Lines of the new and the old version. One of them is 0.
    position: usize,
    original_position: usize,
    /// The commit that last changed the line.
    commit_id: String,
    resolver: Option<User>,
    html_url: String,
}

#[derive(Deserialize)]
struct WireEvent {
    #[serde(rename = "type")]
    kind: String,
    review_id: u64,
    body: String,
    created_at: Timestamp,
    updated_at: Timestamp,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct WireRules {
    effective_branch_protection_name: String,
    enable_status_check: bool,
    status_check_contexts: Option<Vec<String>>,
    required_approvals: u32,
    dismiss_stale_approvals: bool,
    ignore_stale_approvals: bool,
    require_signed_commits: bool,
}

pub fn connect(job: &Job, token: &str) -> Result<Rest<Gitea>> {
    let http = Http::new(&[("authorization", &format!("token {token}"))], TOKEN_HINT)?;
    let dialect = Gitea { user_url: format!("{}/user", job.api_url) };
    Ok(Rest { api: Api::new(http, job, "limit=50"), dialect })
}

impl Dialect for Gitea {
    // The default order is by the second of creation, with ties in any order.
    const STATUS_ORDER: &str = "?sort=leastindex";
    const INLINE_COMMENTS: &str = "issues/comments";

    fn own_login(&self, api: &Api) -> Result<String> {
        Ok(api.http.get::<User>(&self.user_url)?.login)
    }

    fn reviews(&self, api: &Api) -> Result<(Vec<Review>, Vec<Conversation>)> {
        let mut reviews: Vec<GiteaReview> = api.list(&format!("pulls/{}/reviews", api.number))?;
        reviews.retain(|review| review.common.state != PENDING);
        let conversations = conversations(api, &reviews)?;
        // Asked for no page, Gitea sends the whole timeline. Its pages do not say which is the last.
        let events: Option<Vec<WireEvent>> =
            match reviews.iter().any(|review| review.dismissed || review.common.may_be_command()) {
                true => api.http.get(&api.url(&format!("issues/{}/timeline", api.number)))?,
                false => None,
            };
        let events: HashMap<(&str, u64), &WireEvent> =
            events.iter().flatten().map(|event| ((&*event.kind, event.review_id), event)).collect();
        let convert = |GiteaReview { common, dismissed, .. }| {
            let event = |kind| events.get(&(kind, common.id));
            let is_outdated = event("dismiss_review").is_some_and(|event| event.body.starts_with(BY_A_PUSH));
            let state = match &*common.state {
                "COMMENT" => ReviewState::Commented,
                "APPROVED" if !dismissed || is_outdated => ReviewState::Approved,
                "REQUEST_CHANGES" if !dismissed => ReviewState::ChangesRequested,
                "APPROVED" | "REQUEST_CHANGES" => ReviewState::Dismissed,
                _ => return None,
            };
            let edited = event("review").is_none_or(|event| event.updated_at != event.created_at);
            let edited = edited && common.may_be_command();
            common.read(state, edited)
        };
        Ok((reviews.into_iter().filter_map(convert).collect(), conversations))
    }

    fn post_review(&self, api: &Api, review: &NewReview) -> Result<bool> {
        let comment = |Inline { path, lines, body, .. }: &Inline| json!({ "path": path, "new_position": lines.end(), "body": body });
        let comments: Value = review.comments.iter().map(comment).collect();
        self.submit(api, json!({ "commit_id": review.commit, "body": review.body, "comments": comments }))
    }

    fn reply(&self, api: &Api, replies: &[(&Conversation, String)]) -> Result<Vec<bool>> {
        let comment = |(Conversation { place, .. }, body): &(&Conversation, String)| {
            let side = if place.is_old { "old_position" } else { "new_position" };
            json!({ "path": place.path, side: place.line, "body": body })
        };
        let is_taken =
            self.submit(api, json!({ "comments": replies.iter().map(comment).collect::<Value>() }))?;
        Ok(vec![is_taken; replies.len()])
    }

    fn resolve(&self, _: &Api, _: &Conversation) -> Result<()> {
        Ok(())
    }

    fn protection(&self, api: &Api, branch: &str) -> Result<Protection> {
        let mut rules: WireRules = api.http.get(&api.url(&format!("branches/{branch}")))?;
        if !rules.effective_branch_protection_name.is_empty() {
            let name = rules.effective_branch_protection_name.replace('/', "%2F");
            rules = api.http.get(&api.url(&format!("branch_protections/{name}")))?;
        }
        Ok(Protection {
            statuses: rules.status_check_contexts.filter(|_| rules.enable_status_check).unwrap_or_default(),
            approvals: rules.required_approvals,
            drops_stale_approvals: rules.dismiss_stale_approvals || rules.ignore_stale_approvals,
            needs_signatures: rules.require_signed_commits,
            ..Protection::default()
        })
    }
}

impl Gitea {
    /// Gitea gathers a review's comments in a draft. One that a failed request has left would be
    /// submitted with the next.
    fn submit(&self, api: &Api, mut review: Value) -> Result<bool> {
        let path = format!("pulls/{}/reviews", api.number);
        let mut drafts: Vec<WireReview> = api.list(&path)?;
        drafts.retain(|review| review.state == PENDING);
        for draft in drafts {
            if draft.user.map(|user| user.login) == Some(self.own_login(api)?) {
                api.http.write(Method::DELETE, &api.url(&format!("{path}/{}", draft.id)), &json!({}))?;
            }
        }
        review["event"] = json!("COMMENT");
        api.http.offer(&api.url(&path), &review)
    }
}

/// A comment continues a conversation on its line if it is in the same review, as the page's replies
/// are, or if the line has not changed between the two.
fn conversations(api: &Api, reviews: &[GiteaReview]) -> Result<Vec<Conversation>> {
    let mut comments: Vec<(&WireReview, WireInline)> = Vec::new();
    for GiteaReview { common: review, .. } in reviews.iter().filter(|review| review.comments_count > 0) {
        let url = api.url(&format!("pulls/{}/reviews/{}/comments", api.number, review.id));
        comments.extend(api.http.get::<Vec<WireInline>>(&url)?.into_iter().map(|comment| (review, comment)));
    }
    comments.sort_by_key(|(_, comment)| comment.common.id);
    let mut conversations: Vec<(Conversation, HashSet<u64>)> = Vec::new();
    for (review, wire) in comments {
        let place = Place {
            path: wire.path,
            commit: review.commit_id.clone(),
            line: Some(wire.position.max(wire.original_position)),
            is_old: wire.position == 0,
        };
        let is_continued = |(known, reviews): &&mut (Conversation, HashSet<u64>)| {
            (&known.place.path, known.place.line, known.place.is_old)
                == (&place.path, place.line, place.is_old)
                && (reviews.contains(&review.id) || known.handle == wire.commit_id)
        };
        match conversations.iter_mut().rfind(is_continued) {
            Some((known, reviews)) => {
                known.replies.push(wire.common.read());
                known.resolver = known.resolver.take().or(wire.resolver);
                known.is_resolved = known.resolver.is_some();
                reviews.insert(review.id);
            }
            None => conversations.push((
                Conversation {
                    first: wire.common.read(),
                    replies: Vec::new(),
                    place,
                    url: wire.html_url,
                    is_resolved: wire.resolver.is_some(),
                    resolver: wire.resolver,
                    handle: wire.commit_id,
                },
                HashSet::from([review.id]),
            )),
        }
    }
    Ok(conversations.into_iter().map(|(conversation, _)| conversation).collect())
}
