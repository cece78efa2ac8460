//! GitHub's REST API, with the paths, fields and limits of its OpenAPI description.

use serde_json::{Value, json};
use wiremock::{Request, ResponseTemplate};

use super::mock::{BOT, Comment, Review, State, Status, answer, page, refuse, time, user_id};

pub fn respond(state: &mut State, path: &[&str], request: &Request) -> ResponseTemplate {
    if !request.headers.contains_key("user-agent") {
        return refuse(403, "Please make sure your request has a User-Agent header");
    }
    let path = match path {
        ["graphql"] => return answer(200, json!({ "data": { "viewer": { "login": BOT } } })),
        ["repos", "team", "project", path @ ..] => path,
        _ => return refuse(403, "Resource not accessible by integration"),
    };
    let body: Value = request.body_json().unwrap_or_default();
    let length = |key: &str| body[key].as_str().unwrap_or_default().chars().count();
    if length("body") > 65_536 || length("description") > 140 {
        return refuse(422, "Validation Failed");
    }
    match (request.method.as_str(), path) {
        ("GET", ["pulls", _]) => answer(200, pull(state)),
        ("GET", ["pulls", _, "reviews"]) => page(request, state.reviews.iter().map(review)),
        ("GET", ["issues", _, "comments"]) => page(request, state.comments.iter().map(comment)),
        ("POST", ["issues", _, "comments"]) => {
            answer(201, comment(&state.post_comment(BOT, body["body"].as_str().unwrap())))
        }
        ("PATCH", ["issues", "comments", id]) => {
            answer(200, comment(&state.edit_comment(id.parse().unwrap(), body["body"].as_str().unwrap())))
        }
        ("GET", ["collaborators", login, "permission"]) => {
            let (permission, role) = match *login {
                "author" => ("write", "write"),
                "writer" => ("write", "maintain"),
                "reader" => ("read", "triage"),
                _ => ("none", "none"),
            };
            answer(200, json!({ "permission": permission, "role_name": role, "user": user(login) }))
        }
        ("GET", ["commits", commit, "statuses"]) => {
            page(request, state.statuses.iter().rev().filter(|status| status.commit == *commit).map(status))
        }
        ("POST", ["statuses", commit]) => {
            let known =
                ["error", "failure", "pending", "success"].iter().any(|known| body["state"] == *known);
            let fields = [&body["context"], &body["state"], &body["description"]];
            match known.then(|| state.post_status(BOT, commit, fields)).flatten() {
                Some(posted) => answer(201, status(&posted)),
                None => refuse(422, "Validation Failed"),
            }
        }
        _ => refuse(404, "Not Found"),
    }
}

pub fn pull(state: &State) -> Value {
    let repository = |id: u64| json!({ "id": id, "default_branch": "main" });
    json!({
        "number": state.number,
        "state": if state.closed { "closed" } else { "open" },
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
        (true, _) => "DISMISSED",
        (false, true) => "APPROVED",
        (false, false) => "CHANGES_REQUESTED",
    };
    json!({
        "id": review.id,
        "user": user(review.user),
        "body": "",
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
