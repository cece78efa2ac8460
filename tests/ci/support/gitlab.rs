//! GitLab's REST API, version 4.

use serde_json::{Value, json};
use wiremock::{Request, ResponseTemplate};

use super::mock::{BOT, Comment, State, Status, USERS, answer, page, query, refuse, time, user_id};

pub fn respond(state: &mut State, path: &[&str], request: &Request) -> ResponseTemplate {
    let path = match path {
        ["user"] => return answer(200, user(BOT)),
        ["projects", "1", path @ ..] => path,
        _ => return refuse(404, "404 Not Found"),
    };
    let body: Value = request.body_json().unwrap_or_default();
    match (request.method.as_str(), path) {
        ("GET", []) => answer(200, json!({ "id": 1, "default_branch": "main" })),
        ("GET", ["members", "all", id]) => match USERS[id.parse::<usize>().unwrap() - 1] {
            "stranger" => refuse(404, "404 Not found"),
            login => answer(200, json!({ "access_level": if login == "reader" { 20 } else { 30 } })),
        },
        ("GET", ["merge_requests", _]) => answer(200, merge_request(state)),
        ("GET", ["merge_requests", _, "notes"]) => page(request, notes(state, request).into_iter()),
        ("POST", ["merge_requests", _, "notes"]) => {
            answer(201, note(&state.post_comment(BOT, body["body"].as_str().unwrap()), false))
        }
        ("PUT", ["merge_requests", _, "notes", id]) => {
            answer(200, note(&state.edit_comment(id.parse().unwrap(), body["body"].as_str().unwrap()), false))
        }
        ("GET", ["merge_requests", _, "approvals"]) => {
            let standing = state.reviews.iter().filter(|review| review.approves && !review.dismissed);
            let approvers: Value = standing.map(|review| json!({ "user": user(review.user) })).collect();
            answer(200, json!({ "approved_by": approvers }))
        }
        ("GET", ["merge_requests", _, "versions"]) => {
            let version = |(id, head): &(u64, _)| json!({ "head_commit_sha": head, "created_at": time(*id) });
            page(request, state.versions.iter().rev().map(version))
        }
        ("GET", ["repository", "commits", commit, "statuses"]) => {
            let all = query(request, "all").is_some_and(|all| all == "true");
            let found = state.statuses.iter().rev().filter(|status| status.commit == *commit);
            page(request, found.take(if all { usize::MAX } else { 1 }).map(status))
        }
        ("POST", ["statuses", commit]) => post_status(state, commit, &body),
        _ => refuse(404, "404 Not Found"),
    }
}

fn post_status(state: &mut State, commit: &str, body: &Value) -> ResponseTemplate {
    if !["pending", "running", "success", "failed", "canceled"].iter().any(|known| body["state"] == *known) {
        return refuse(400, "state does not have a valid value");
    }
    let repository = git2::Repository::open(&state.repository).unwrap();
    let head = repository.revparse_single(&format!("refs/merge-requests/{}/head", state.number)).unwrap();
    if body["ref"].is_null() && head.id().to_string() != commit {
        return refuse(404, "404 References for commit Not Found");
    }
    match state.post_status(BOT, commit, [&body["name"], &body["state"], &body["description"]]) {
        Some(posted) => answer(201, status(&posted)),
        None => refuse(404, "404 Commit Not Found"),
    }
}

fn merge_request(state: &State) -> Value {
    json!({
        "state": if state.closed { "closed" } else { "opened" },
        "author": user(state.author),
        "source_branch": "topic",
        "target_branch": state.base,
        "source_project_id": if state.fork { 2 } else { 1 },
        "target_project_id": 1,
    })
}

/// People's notes and the system's, newest first unless asked otherwise.
fn notes(state: &State, request: &Request) -> Vec<Value> {
    let system = state.reviews.iter().map(|review| {
        let body = if review.approves { "approved this merge request" } else { "requested changes" };
        note(&Comment { id: review.id, user: review.user, body: body.to_owned(), edited: false }, true)
    });
    let mut notes: Vec<Value> = state.comments.iter().map(|said| note(said, false)).chain(system).collect();
    notes.sort_by_key(|note| note["id"].as_u64());
    if query(request, "sort").is_none_or(|sort| sort != "asc") {
        notes.reverse();
    }
    notes
}

fn user(login: &str) -> Value {
    json!({ "id": user_id(login), "username": login })
}

fn note(comment: &Comment, system: bool) -> Value {
    json!({
        "id": comment.id,
        "system": system,
        "body": comment.body,
        "author": user(comment.user),
        "created_at": time(comment.id),
        "updated_at": time(comment.id + u64::from(comment.edited)),
    })
}

fn status(status: &Status) -> Value {
    json!({
        "id": status.id,
        "name": status.context,
        "status": status.state,
        "description": status.description,
        "author": user(status.user),
    })
}
