//! GitHub's REST and GraphQL APIs, with the paths, fields and limits of its OpenAPI description.

use serde_json::{Value, json};
use wiremock::{Request, ResponseTemplate};

use super::mock::{Comment, Conversation, Review, State, Status, answer, refuse, time, user_id};

pub fn respond(state: &mut State, path: &[&str], request: &Request) -> ResponseTemplate {
    if !request.headers.contains_key("user-agent") {
        return refuse(403, "Please make sure your request has a User-Agent header");
    }
    let (body, account): (Value, _) = (request.body_json().unwrap_or_default(), state.account);
    let path = match path {
        ["graphql"] => return answer(200, json!({ "data": graphql(state, &body) })),
        ["repos", "team", "project", path @ ..] => path,
        _ => return refuse(403, "Resource not accessible by integration"),
    };
    let length = |key: &str| body[key].as_str().unwrap_or_default().chars().count();
    if length("body") > 65_536 || length("description") > 140 {
        return refuse(422, "Validation Failed");
    }
    match (request.method.as_str(), path) {
        ("GET", ["pulls", _]) => answer(200, pull(state)),
        ("GET", ["pulls", _, "reviews"]) => state.page(request, state.reviews.iter().map(review)),
        ("POST", ["pulls", _, "reviews"]) => post_review(state, &body),
        ("GET", ["pulls", _, "comments"]) => {
            let all = state
                .conversations
                .iter()
                .flat_map(|on| on.comments.iter().map(move |said| inline(on, said)));
            state.page(request, all)
        }
        ("POST", ["pulls", _, "comments", _, "replies"]) if state.refuses_lines => {
            refuse(422, "Validation Failed")
        }
        ("POST", ["pulls", _, "comments", id, "replies"]) => {
            let reply = state.reply(account, id.parse().unwrap(), body["body"].as_str().unwrap());
            answer(201, inline(state.conversation(id.parse().unwrap()), &reply))
        }
        ("POST", [kind, "comments", id, "reactions"]) => {
            let id = id.parse().unwrap();
            if state.comments.iter().any(|comment| comment.id == id) != (*kind == "issues") {
                return refuse(404, "Not Found");
            }
            state.reactions.push(id);
            answer(201, json!({ "id": id, "content": body["content"] }))
        }
        ("GET", ["issues", _, "events"]) => state.page(request, state.reviews.iter().filter_map(dismissal)),
        ("GET", ["branches", _]) => {
            answer(200, json!({ "protection": { "required_status_checks": { "contexts": [] } } }))
        }
        ("GET", ["rules", "branches", _]) => {
            state.page(request, state.rules.as_array().into_iter().flatten().cloned())
        }
        ("GET", ["issues", _, "comments"]) => state.page(request, state.comments.iter().map(comment)),
        ("POST", ["issues", _, "comments"]) => {
            answer(201, comment(&state.post_comment(account, body["body"].as_str().unwrap())))
        }
        ("PATCH", ["issues", "comments", id]) => {
            answer(200, comment(&state.edit_comment(id.parse().unwrap(), body["body"].as_str().unwrap())))
        }
        ("GET", ["collaborators", login, "permission"]) => {
            let (permission, role) = match *login {
                "author" | "colleague" => ("write", "write"),
                "writer" => ("write", "maintain"),
                "reader" => ("read", "triage"),
                _ => ("none", "none"),
            };
            answer(200, json!({ "permission": permission, "role_name": role, "user": user(login) }))
        }
        ("GET", ["commits", commit, "statuses"]) => state
            .page(request, state.statuses.iter().rev().filter(|status| status.commit == *commit).map(status)),
        ("POST", ["statuses", commit]) => {
            let known =
                ["error", "failure", "pending", "success"].iter().any(|known| body["state"] == *known);
            let fields = [&body["context"], &body["state"], &body["description"]];
            match known.then(|| state.post_status(account, commit, fields)).flatten() {
                Some(posted) => answer(201, status(&posted)),
                None => refuse(422, "Validation Failed"),
            }
        }
        _ => refuse(404, "Not Found"),
    }
}

/// One line outside the diff fails the whole review.
fn post_review(state: &mut State, body: &Value) -> ResponseTemplate {
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let (commit, comments) = (text(&body["commit_id"]), body["comments"].as_array().unwrap());
    let lines = |new: &Value| {
        [new.get("start_line").unwrap_or(&new["line"]), &new["line"]]
            .map(|line| line.as_u64().unwrap() as usize)
    };
    let is_valid = |new: &Value| {
        let [first, last] = lines(new);
        (first..=last).all(|line| state.in_diff(&commit, &text(&new["path"]), line).is_some())
            && text(&new["body"]).chars().count() <= 65_536
    };
    if body["event"] != "COMMENT" || text(&body["body"]).is_empty() || !comments.iter().all(is_valid) {
        return refuse(422, "Unprocessable Entity");
    }
    for new in comments {
        state.start_conversation(
            state.account,
            &commit,
            &text(&new["path"]),
            lines(new),
            &text(&new["body"]),
        );
    }
    let (id, user, body) = (state.tick(), state.account, text(&body["body"]));
    state.reviews.push(Review { id, user, commit, body, is_comment: true, ..Review::default() });
    answer(200, review(state.reviews.last().unwrap()))
}

fn graphql(state: &mut State, body: &Value) -> Value {
    let (query, variables) = (body["query"].as_str().unwrap(), &body["variables"]);
    let edits = |id: u64, edited: bool| json!({ "fullDatabaseId": id.to_string(), "lastEditedAt": edited.then(|| time(id + 1)) });
    let thread = |on: &Conversation| {
        json!({
            "id": format!("PRRT_{}", on.comments[0].id),
            "isResolved": on.resolver.is_some(),
            // It is a `User`, which no app is.
            "resolvedBy": on.resolver.filter(|login| !login.ends_with("[bot]")).map(|login| json!({ "login": login, "databaseId": user_id(login) })),
            "comments": { "nodes": on.comments.iter().take(100).map(|said| edits(said.id, said.edited)).collect::<Value>() },
        })
    };
    let (list, nodes): (&str, Vec<Value>) = if query.contains("resolveReviewThread") {
        let (id, account) =
            (variables["id"].as_str().unwrap()["PRRT_".len()..].parse().unwrap(), state.account);
        state.conversation(id).resolver = Some(account);
        return json!({ "resolveReviewThread": { "thread": { "id": variables["id"] } } });
    } else if query.contains("reviewThreads") {
        ("reviewThreads", state.conversations.iter().map(thread).collect())
    } else if query.contains("reviews") {
        ("reviews", state.reviews.iter().map(|review| edits(review.id, review.edited)).collect())
    } else {
        return json!({ "viewer": { "login": state.account } });
    };
    let start = variables["after"].as_str().map_or(0, |cursor| cursor.parse().unwrap());
    let end = nodes.len().min(start + state.page_size);
    let page = json!({ "hasNextPage": end < nodes.len(), "endCursor": end.to_string() });
    json!({ "repository": { "pullRequest": { list: { "pageInfo": page, "nodes": nodes[start..end] } } } })
}

fn inline(on: &Conversation, said: &Comment) -> Value {
    let mut inline = comment(said);
    let more = json!({
        "path": on.path,
        "original_commit_id": on.commit,
        "original_start_line": (on.lines[0] < on.lines[1]).then_some(on.lines[0]),
        "original_line": on.lines[1],
        "side": "RIGHT",
        "subject_type": "line",
        "html_url": format!("https://forge.example/pull/7#discussion_r{}", said.id),
        // It moves with the line, too.
        "updated_at": time(said.id + 1),
    });
    inline.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    if said.id != on.comments[0].id {
        inline["in_reply_to_id"] = json!(on.comments[0].id);
    }
    inline
}

fn dismissal(review: &Review) -> Option<Value> {
    let state = if review.approves { "approved" } else { "changes_requested" };
    let mut dismissed = json!({ "state": state, "review_id": review.id, "dismissal_message": null });
    review.outdated.iter().for_each(|_| dismissed["dismissal_commit_id"] = json!(review.commit));
    review.dismissed.then(|| json!({ "event": "review_dismissed", "dismissed_review": dismissed }))
}

pub fn pull(state: &State) -> Value {
    let repository = |id: u64| json!({ "id": id, "default_branch": "main" });
    json!({
        "number": state.number,
        "state": if state.closed { "closed" } else { "open" },
        "draft": state.draft,
        "title": state.title,
        "body": state.description,
        "user": user(state.author),
        "head": { "ref": "topic", "repo": repository(if state.fork { 2 } else { 1 }) },
        "base": { "ref": state.base, "repo": repository(1) },
    })
}

fn user(login: &str) -> Value {
    json!({ "id": user_id(login), "login": login })
}

fn comment(comment: &Comment) -> Value {
    json!({
        "id": comment.id,
        "user": user(comment.user),
        "body": comment.body,
        "created_at": time(comment.id),
        "updated_at": time(comment.id + u64::from(comment.edited)),
        // True of a member who may only read, too.
        "author_association": "MEMBER",
    })
}

fn review(review: &Review) -> Value {
    let state = match (review.dismissed, review.approves) {
        _ if review.is_comment => "COMMENTED",
        (true, _) => "DISMISSED",
        (false, true) => "APPROVED",
        (false, false) => "CHANGES_REQUESTED",
    };
    json!({
        "id": review.id,
        "user": user(review.user),
        "body": review.body,
        "state": state,
        "commit_id": review.commit,
        "submitted_at": time(review.id),
    })
}

fn status(status: &Status) -> Value {
    json!({
        "id": status.id,
        "creator": user(status.user),
        "context": status.context,
        "state": status.state,
        "description": status.description,
    })
}
