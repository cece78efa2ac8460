//! GitLab's REST API, version 4.

use serde_json::{Value, json};
use wiremock::{Request, ResponseTemplate};

use super::mock::{Comment, Conversation, State, Status, USERS, answer, query, refuse, time, user_id};

pub fn respond(state: &mut State, path: &[&str], request: &Request) -> ResponseTemplate {
    let path = match path {
        ["user"] => return answer(200, user(state.account)),
        ["projects", "1", path @ ..] | ["projects", "team", "project", path @ ..] => path,
        _ => return refuse(404, "404 Not Found"),
    };
    let (body, account): (Value, _) = (request.body_json().unwrap_or_default(), state.account);
    let text = body["body"].as_str().or(body["note"].as_str()).unwrap_or_default();
    assert!(!text.lines().any(|line| line.starts_with('/')), "a quick action in:\n{text}");
    match (request.method.as_str(), path) {
        ("GET", []) => answer(
            200,
            json!({ "id": 1, "default_branch": "main", "only_allow_merge_if_pipeline_succeeds": state.rules == "pipelines" }),
        ),
        ("GET", ["members", "all", id]) => {
            match *USERS.get(id.parse::<usize>().unwrap() - 1).unwrap_or(&"stranger") {
                "stranger" => refuse(404, "404 Not found"),
                login => answer(200, json!({ "access_level": if login == "reader" { 20 } else { 30 } })),
            }
        }
        ("GET", ["merge_requests", _]) => answer(200, merge_request(state)),
        ("GET", ["merge_requests", _, "discussions"]) => state.page(request, discussions(state).into_iter()),
        ("POST", ["merge_requests", _, "discussions", id, "notes"]) => {
            answer(201, note(&state.reply(account, id[1..].parse().unwrap(), text), false))
        }
        ("PUT", ["merge_requests", _, "discussions", id]) => {
            let conversation = state.conversation(id[1..].parse().unwrap());
            conversation.resolver = (body["resolved"] == true).then_some(account);
            answer(200, discussion(conversation))
        }
        ("GET", ["merge_requests", _, "draft_notes"]) => {
            answer(200, state.drafts.iter().map(|(id, _)| json!({ "id": id })).collect())
        }
        ("POST", ["merge_requests", _, "draft_notes"]) => post_draft(state, &body),
        ("POST", ["merge_requests", _, "draft_notes", "bulk_publish"]) => publish(state),
        ("DELETE", ["merge_requests", _, "draft_notes", id]) => {
            state.drafts.retain(|(known, _)| known.to_string() != *id);
            answer(204, Value::Null)
        }
        ("POST", ["merge_requests", _, "notes", id, "award_emoji"]) => {
            state.reactions.push(id.parse().unwrap());
            answer(201, json!({ "name": body["name"] }))
        }
        ("POST", ["merge_requests", _, "notes"]) => {
            answer(201, note(&state.post_comment(account, body["body"].as_str().unwrap()), false))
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
            state.page(request, state.versions.iter().rev().map(version))
        }
        ("GET", ["repository", "commits", commit, "statuses"]) => {
            let all = query(request, "all").is_some_and(|all| all == "true");
            let found = state.statuses.iter().rev().filter(|status| status.commit == *commit);
            state.page(request, found.take(if all { usize::MAX } else { 1 }).map(status))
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
    match state.post_status(state.account, commit, [&body["name"], &body["state"], &body["description"]]) {
        Some(posted) => answer(201, status(&posted)),
        None => refuse(404, "404 Commit Not Found"),
    }
}

fn merge_request(state: &State) -> Value {
    json!({
        "state": if state.closed { "closed" } else { "opened" },
        "draft": state.draft,
        "title": state.title,
        "description": state.description,
        "diff_refs": diff_refs(state),
        "author": user(state.author),
        "source_branch": "topic",
        "target_branch": state.base,
        "source_project_id": if state.fork { 2 } else { 1 },
        "target_project_id": 1,
    })
}

/// Conversations, single notes and the system's, oldest first.
fn discussions(state: &State) -> Vec<Value> {
    let event = |id: u64, user, body: String| note(&Comment { id, user, body, edited: false }, true);
    let mut single: Vec<Value> = state.comments.iter().map(|said| note(said, false)).collect();
    for review in &state.reviews {
        let body = if review.approves { "approved this merge request" } else { "requested changes" };
        single.push(event(review.id, review.user, body.to_owned()));
        let reset = format!("reset approvals from @{} by pushing to the branch", review.user);
        single.extend(review.outdated.map(|tick| event(tick, state.account, reset)));
    }
    let single = single
        .into_iter()
        .map(|note| json!({ "id": format!("d{}", note["id"]), "individual_note": true, "notes": [note] }));
    let mut all: Vec<Value> = single.chain(state.conversations.iter().map(discussion)).collect();
    all.sort_by_key(|discussion| discussion["notes"][0]["id"].as_u64());
    all
}

fn discussion(on: &Conversation) -> Value {
    let inline = |said: &Comment| {
        let mut note = note(said, false);
        note["position"] = json!({ "head_sha": on.commit, "new_path": on.path, "old_path": on.path, "new_line": on.lines[1], "old_line": null });
        note["resolved_by"] = json!(on.resolver.map(user));
        note
    };
    json!({ "id": format!("d{}", on.comments[0].id), "individual_note": false, "notes": on.comments.iter().map(inline).collect::<Value>() })
}

/// An added line has only its new number, and an unchanged one both.
fn post_draft(state: &mut State, body: &Value) -> ResponseTemplate {
    let position = &body["position"];
    let is_placed = || {
        let refs = diff_refs(state);
        let line = position["new_line"].as_u64()? as usize;
        let old_line = state.in_diff(refs["head_sha"].as_str()?, position["new_path"].as_str()?, line)?;
        let has_refs = refs.as_object()?.iter().all(|(key, commit)| position[key] == *commit);
        Some(
            has_refs
                && position["old_line"] == json!(old_line)
                && position["position_type"] == "text"
                && position["old_path"].is_string(),
        )
    };
    if !position.is_null() && is_placed() != Some(true) {
        return refuse(400, "400 Bad request - Note {:line_code=>[\"must be a valid line code\"]}");
    }
    let id = state.tick();
    state.drafts.push((id, body.clone()));
    answer(201, json!({ "id": id }))
}

fn publish(state: &mut State) -> ResponseTemplate {
    for (_, draft) in std::mem::take(&mut state.drafts) {
        let (text, position) = (draft["note"].as_str().unwrap(), &draft["position"]);
        match (position["head_sha"].as_str(), position["new_path"].as_str(), position["new_line"].as_u64()) {
            (Some(commit), Some(path), Some(line)) => {
                state.start_conversation(state.account, commit, path, [line as usize; 2], text)
            }
            _ => drop(state.post_comment(state.account, text)),
        }
    }
    answer(204, Value::Null)
}

fn diff_refs(state: &State) -> Value {
    let head = state.git(&["rev-parse", &format!("refs/merge-requests/{}/head", state.number)]);
    json!({ "base_sha": state.git(&["merge-base", state.base, &head]), "start_sha": state.git(&["rev-parse", state.base]), "head_sha": head })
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
