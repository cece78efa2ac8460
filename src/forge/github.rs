//! GitHub and GitHub Enterprise Server. Only GraphQL tells what is resolved, or was edited in a review.

use std::collections::{BTreeMap, HashSet};

use serde::Deserialize;
use serde_json::{Value, json};

use super::http::Http;
use super::job::Job;
use super::pull::Protection;
use super::rest::{Api, Dialect, Rest, WireComment, WireReview};
use super::talk::{Conversation, Inline, NewReview, Place, Review, ReviewState, User};
use crate::error::{Error, ErrorKind, Result};

const TOKEN_HINT: &str = "The token needs `contents: write`, `pull-requests: write` and `statuses: write`.";
const EDITS: &str = "fullDatabaseId lastEditedAt";

pub struct GitHub {
    graphql_url: String,
    project: String,
}

#[derive(Deserialize)]
struct WireInline {
    #[serde(flatten)]
    common: WireComment,
    path: String,
    in_reply_to_id: Option<u64>,
    original_commit_id: Option<String>,
    original_start_line: Option<usize>,
    original_line: Option<usize>,
    side: Option<String>,
    subject_type: Option<String>,
    html_url: String,
}

pub fn connect(job: &Job, token: &str) -> Result<Rest<GitHub>> {
    // No `X-GitHub-Api-Version`: an Enterprise Server refuses versions newer than itself, and the
    // fields read here are the same in each.
    let headers = [("authorization", &*format!("Bearer {token}")), ("accept", "application/vnd.github+json")];
    // An Enterprise Server has REST under /api/v3 and GraphQL at /api/graphql.
    let graphql_url = format!("{}/graphql", job.api_url.trim_end_matches("/v3"));
    let api = Api::new(Http::new(&headers, TOKEN_HINT)?, job, "per_page=100");
    Ok(Rest { api, dialect: GitHub { graphql_url, project: job.project.clone() } })
}

impl Dialect for GitHub {
    const STATUS_ORDER: &str = "";
    const INLINE_COMMENTS: &str = "pulls/comments";

    /// REST's `/user` refuses the job's own token and those of apps.
    fn own_login(&self, api: &Api) -> Result<String> {
        let data = self.ask(api, "{ viewer { login } }", json!({}))?;
        let login = data["viewer"]["login"].as_str().map(str::to_owned);
        login.ok_or_else(|| {
            Error::new(format!("GitHub did not name the token's user: {data}")).hint(TOKEN_HINT)
        })
    }

    fn reviews(&self, api: &Api) -> Result<(Vec<Review>, Vec<Conversation>)> {
        let reviews: Vec<WireReview> = api.list(&format!("pulls/{}/reviews", api.number))?;
        let events: Vec<Value> = match reviews.iter().any(|review| review.state == "DISMISSED") {
            true => api.list(&format!("issues/{}/events", api.number))?,
            false => Vec::new(),
        };
        let dismissals = events.iter().map(|event| &event["dismissed_review"]);
        let outdated: HashSet<u64> = dismissals
            .filter(|review| review["state"] == "approved" && review["dismissal_commit_id"].is_string())
            .filter_map(|review| review["review_id"].as_u64())
            .collect();
        let unedited = match reviews.iter().any(WireReview::may_be_command) {
            true => unedited(self.nodes(api, "reviews", EDITS)?.iter()),
            false => HashSet::new(),
        };
        let convert = |wire: WireReview| {
            let state = match &*wire.state {
                "APPROVED" => ReviewState::Approved,
                "DISMISSED" if outdated.contains(&wire.id) => ReviewState::Approved,
                "DISMISSED" => ReviewState::Dismissed,
                "CHANGES_REQUESTED" => ReviewState::ChangesRequested,
                "COMMENTED" => ReviewState::Commented,
                _ => return None,
            };
            let edited = wire.may_be_command() && !unedited.contains(&wire.id);
            wire.read(state, edited)
        };
        Ok((reviews.into_iter().filter_map(convert).collect(), self.conversations(api)?))
    }

    fn post_review(&self, api: &Api, review: &NewReview) -> Result<bool> {
        let comment = |Inline { path, lines, body, .. }: &Inline| {
            let mut comment = json!({ "path": path, "line": lines.end(), "side": "RIGHT", "body": body });
            if lines.start() < lines.end() {
                comment["start_line"] = json!(lines.start());
                comment["start_side"] = json!("RIGHT");
            }
            comment
        };
        let comments: Value = review.comments.iter().map(comment).collect();
        let body = json!({ "commit_id": review.commit, "event": "COMMENT", "body": review.body, "comments": comments });
        api.http.offer(&api.url(&format!("pulls/{}/reviews", api.number)), &body)
    }

    fn reply(&self, api: &Api, replies: &[(&Conversation, String)]) -> Result<Vec<bool>> {
        let reply = |(conversation, body): &(&Conversation, String)| {
            let path = format!("pulls/{}/comments/{}/replies", api.number, conversation.first.id);
            api.http.offer(&api.url(&path), &json!({ "body": body }))
        };
        replies.iter().map(reply).collect()
    }

    fn resolve(&self, api: &Api, conversation: &Conversation) -> Result<()> {
        let mutation = "mutation($id: ID!) { resolveReviewThread(input: {threadId: $id}) { thread { id } } }";
        self.ask(api, mutation, json!({ "id": conversation.handle })).map(drop)
    }

    /// Rulesets and the older branch protection both apply. Only an administrator may read all of the latter.
    fn protection(&self, api: &Api, branch: &str) -> Result<Protection> {
        let named = |list: &Value| -> Vec<String> {
            let items = list.as_array().into_iter().flatten();
            items.filter_map(|item| item.as_str().or(item["context"].as_str())).map(str::to_owned).collect()
        };
        let summary: Value = api.http.get(&api.url(&format!("branches/{branch}")))?;
        let older: Value =
            api.http.get(&api.url(&format!("branches/{branch}/protection"))).unwrap_or_default();
        let reviews = &older["required_pull_request_reviews"];
        let approvals = |rule: &Value| rule["required_approving_review_count"].as_u64().unwrap_or(0) as u32;
        let mut found = Protection {
            statuses: named(&summary["protection"]["required_status_checks"]["contexts"]),
            approvals: approvals(reviews),
            drops_stale_approvals: reviews["dismiss_stale_reviews"] == true
                || reviews["require_last_push_approval"] == true,
            needs_signatures: older["required_signatures"]["enabled"] == true,
            needs_resolved_conversations: older["required_conversation_resolution"]["enabled"] == true,
            has_merge_queue: false,
        };
        for rule in api.list::<Value>(&format!("rules/branches/{branch}"))? {
            let asked = &rule["parameters"];
            found.statuses.extend(named(&asked["required_status_checks"]));
            found.approvals = found.approvals.max(approvals(asked));
            found.drops_stale_approvals |=
                asked["dismiss_stale_reviews_on_push"] == true || asked["require_last_push_approval"] == true;
            found.needs_resolved_conversations |= asked["required_review_thread_resolution"] == true;
            found.needs_signatures |= rule["type"] == "required_signatures";
            found.has_merge_queue |= rule["type"] == "merge_queue";
        }
        Ok(found)
    }
}

impl GitHub {
    /// GraphQL reports its errors with the status 200.
    fn ask(&self, api: &Api, query: &str, variables: Value) -> Result<Value> {
        let body = json!({ "query": query, "variables": variables });
        let mut answer = api.http.insist(&self.graphql_url, &body)?;
        match answer["errors"][0]["message"].as_str() {
            Some(said) => {
                Err(Error::new(format!("GitHub answered: {said}")).of_kind(ErrorKind::Call).hint(TOKEN_HINT))
            }
            None => Ok(answer["data"].take()),
        }
    }

    /// These fields of each item in one of the pull request's lists.
    fn nodes(&self, api: &Api, list: &str, fields: &str) -> Result<Vec<Value>> {
        let query = format!(
            "query($owner: String!, $name: String!, $number: Int!, $after: String) {{ \
            repository(owner: $owner, name: $name) {{ pullRequest(number: $number) {{ \
            {list}(first: 100, after: $after) {{ pageInfo {{ hasNextPage endCursor }} nodes {{ {fields} }} }} }} }} }}"
        );
        let (owner, name) = self.project.split_once('/').unwrap_or_default();
        let mut nodes = Vec::new();
        let mut after = Value::Null;
        loop {
            let variables = json!({ "owner": owner, "name": name, "number": api.number, "after": after });
            let data = self.ask(api, &query, variables)?;
            let page = &data["repository"]["pullRequest"][list];
            nodes.extend(page["nodes"].as_array().into_iter().flatten().cloned());
            if page["pageInfo"]["hasNextPage"] != true {
                return Ok(nodes);
            }
            after = page["pageInfo"]["endCursor"].clone();
        }
    }

    fn conversations(&self, api: &Api) -> Result<Vec<Conversation>> {
        let mut comments: Vec<WireInline> = api.list(&format!("pulls/{}/comments", api.number))?;
        if comments.is_empty() {
            return Ok(Vec::new());
        }
        comments.sort_by_key(|comment| comment.common.id);
        let fields = format!(
            "id isResolved resolvedBy {{ login databaseId }} comments(first: 100) {{ nodes {{ {EDITS} }} }}"
        );
        let threads = self.nodes(api, "reviewThreads", &fields)?;
        let of_threads = threads.iter().filter_map(|thread| thread["comments"]["nodes"].as_array());
        let unedited = unedited(of_threads.flatten());
        let threads: BTreeMap<u64, &Value> = threads
            .iter()
            .filter_map(|thread| Some((id_of(&thread["comments"]["nodes"][0])?, thread)))
            .collect();
        let mut conversations: BTreeMap<u64, Conversation> = BTreeMap::new();
        for wire in comments {
            let mut comment = wire.common.read();
            // REST's time also moves when a review is submitted, and when the line does.
            comment.edited &= !unedited.contains(&comment.id);
            let first = wire.in_reply_to_id.unwrap_or(comment.id);
            if let Some(known) = conversations.get_mut(&first) {
                known.replies.push(comment);
                continue;
            }
            let thread = threads.get(&comment.id).copied().unwrap_or(&Value::Null);
            let resolver =
                thread["resolvedBy"]["databaseId"].as_i64().zip(thread["resolvedBy"]["login"].as_str());
            let is_on_file = wire.subject_type.as_deref() == Some("file");
            let conversation = Conversation {
                first: comment,
                replies: Vec::new(),
                place: Place {
                    path: wire.path,
                    commit: wire.original_commit_id,
                    line: wire.original_start_line.or(wire.original_line).filter(|_| !is_on_file),
                    is_old: wire.side.as_deref() == Some("LEFT"),
                },
                url: wire.html_url,
                is_resolved: thread["isResolved"] == true,
                resolver: resolver.map(|(id, login)| User { id, login: login.to_owned() }),
                handle: thread["id"].as_str().unwrap_or_default().to_owned(),
            };
            conversations.insert(first, conversation);
        }
        Ok(conversations.into_values().collect())
    }
}

/// GraphQL gives REST's id as a string.
fn id_of(node: &Value) -> Option<u64> {
    node["fullDatabaseId"].as_str()?.parse().ok()
}

fn unedited<'a>(nodes: impl Iterator<Item = &'a Value>) -> HashSet<u64> {
    nodes.filter(|node| node["lastEditedAt"].is_null()).filter_map(id_of).collect()
}
