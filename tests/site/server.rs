//! `git discuss web` over plain HTTP: whom it answers, and what it refuses.

use std::time::Duration;

use serde_json::json;

use crate::review::Review;
use crate::served::Served;
use crate::support::{DOC, Scratch, wait_until};
use crate::{assert_holds, assert_lacks, captures};

fn started() -> (Scratch, Served) {
    let scratch = Scratch::new();
    scratch.start(&["READY"]);
    let served = Served::showing(&scratch, DOC);
    (scratch, served)
}

#[test]
fn only_its_own_pages_with_the_secret_are_answered() {
    let (scratch, served) = started();
    let Served { host, secret, page, .. } = &served;
    assert!(host.starts_with("127.0.0.1:") && secret.len() == 32, "{}", served.link);
    let (before, port) = (scratch.commits(), host.split_once(':').unwrap().1);
    let form = json!({"key": "1", "action": "comment", "text": "Let me in."}).to_string();
    for (key, headers, cause) in [
        ("", format!("Host: {host}"), "lacks the secret"),
        (&secret[1..], format!("Host: {host}"), "lacks the secret"),
        (secret.as_str(), format!("Host: rebound.invalid:{port}"), "no such host name"),
        (secret.as_str(), "Host: 127.0.0.1".to_owned(), "no such host name"),
        (secret.as_str(), format!("Host: {host}\r\nOrigin: https://other.invalid"), "another site"),
        (secret.as_str(), format!("Host: {host}\r\nOrigin: http://127.0.0.1:1"), "another site"),
        (secret.as_str(), format!("Host: {host}\r\nOrigin: null"), "another site"),
    ] {
        for request in [format!("GET /{key}/{page}"), format!("POST /{key}/act?{page}")] {
            let reply = served.send(&format!("{request} HTTP/1.1\r\n{headers}"), &form);
            assert_eq!(reply.status, 403, "{request} {headers}");
            assert_holds(&reply.body, &[cause]);
            assert_lacks(&format!("{reply:?}"), &[secret, "Cache"]);
        }
    }
    assert_eq!(scratch.commits(), before);
    let reply = served.send(&format!("GET /{secret}/{page} HTTP/1.1\r\nHost: localhost:{port}"), "");
    assert_holds(&reply.head, &["200 OK", "frame-ancestors 'none'", "no-referrer", "nosniff"]);
}

#[test]
fn the_browser_is_started_with_a_link_that_works_once() {
    let scratch = Scratch::new();
    let (served, link) = Served::opening(&scratch);
    assert_lacks(&link, &[&served.secret]);
    let request =
        format!("GET {} HTTP/1.1\r\nHost: {}", link.split_once(&served.host).unwrap().1, served.host);
    assert_holds(&served.send(&request, "").head, &["303", &format!("location: /{}/", served.secret)]);
    assert_eq!(served.send(&request, "").status, 403);
    assert_holds(&served.get("").body, &["0 discussions"]);
}

#[test]
fn a_port_in_use_is_named() {
    let (scratch, served) = started();
    scratch.refuses(
        &["web", "--no-open", "--port", served.host.split_once(':').unwrap().1],
        "cannot listen on port",
    );
}

#[test]
fn only_pages_and_committed_files_are_served() {
    let Review { scratch, .. } = Review::start();
    scratch.write("private.txt", "untracked");
    scratch.commit("plan.svg", "<svg><script>x</script></svg>");
    scratch.commit("a b.png", "pixels");
    let served = Served::showing(&scratch, DOC);
    for name in [
        "../README.md",
        "discussions/none-000000000000.html",
        "discussions/code.html?private.txt",
        "discussions/code.html?.git/config",
        "discussions/code.html?../.gitconfig",
        "discussions/image?plan.svg",
        "discussions/image?README.md",
        &format!("act?{}", served.page),
    ] {
        assert_eq!(served.get(name).status, 404, "{name}");
    }
    assert_eq!(served.get("discussions/image?a%20b.png").body, "pixels");
    let code = served.get("discussions/code.html?src/cache.rs").body;
    assert_holds(&code, &["request.path.clone()", "[masked]"]);
    assert_lacks(&code, &["ghp_0123"]);
    assert_holds(&served.get("words.js").body, &["sixty seconds"]);
}

#[test]
fn a_form_that_makes_no_sense_changes_nothing() {
    let (scratch, served) = started();
    let before = scratch.commits();
    for form in [
        json!("x"),
        json!({"key": "1", "action": "push"}),
        json!({"key": "1", "action": "vote", "vote": "READY"}),
    ] {
        assert_eq!(served.post(&form).status, 400, "{form}");
    }
    let large = |size: usize| json!({"key": "2", "action": "comment", "text": "x".repeat(size)});
    assert_eq!(served.post(&large(2 << 20)).status, 413);
    let elsewhere = json!({"words": "not in the text", "line": 3, "before": ""});
    for (form, cause) in [
        (large(3 << 19), "1 MiB"),
        (json!({"key": "3", "action": "comment", "text": " "}), "empty"),
        (json!({"key": "4", "action": "reply", "concern": "zzzzzz", "text": "No."}), "zzzzzz"),
        (json!({"key": "5", "action": "comment", "text": "Hm.", "selection": elsewhere}), "does not hold"),
    ] {
        assert_holds(served.act(&form)["error"].as_str().unwrap(), &[cause]);
    }
    assert_eq!(scratch.commits(), before);
    scratch.assert_clean();
}

#[test]
fn an_action_is_the_command_lines_commit_and_is_made_once() {
    let (scratch, served) = started();
    let shape = || {
        let shown = scratch.git(&["show", "--format=%an%n%B", "--stat"]);
        scratch.git(&["reset", "--quiet", "--hard", "HEAD^"]);
        shown
    };
    scratch.run(&["comment", DOC, "--quote", "sixty seconds", "-m", "Why so long?"]);
    let by_command = shape();
    let selection = json!({"words": "sixty seconds", "line": 3, "before": "Keep each response for "});
    let form = json!({"key": "1", "action": "comment", "text": "Why so long?", "selection": selection});
    served.act(&form);
    served.act(&form);
    assert_eq!(scratch.bodies(), ["Why so long?"]);
    assert_eq!(shape(), by_command);
}

#[test]
fn a_vote_on_a_code_review_is_bound_to_the_code() {
    let scratch = Scratch::new();
    scratch.program("ann", "READY");
    scratch.git(&["switch", "--quiet", "--create", "topic"]);
    scratch.commit("a.rs", "fn a() {}\n");
    let path = scratch.json(&["review", "@ann"])["path"].as_str().unwrap().to_owned();
    let served = Served::showing(&scratch, &path);
    let vote = || {
        let revision = &captures("data-revision=\"([^\"]*)", &served.get(&served.page).body)[0];
        json!({"key": revision, "action": "vote", "vote": "READY", "revision": revision})
    };
    let earlier = vote();
    scratch.commit("b.rs", "fn b() {}\n");
    assert_holds(served.act(&earlier)["error"].as_str().unwrap(), &["has changed since you saw it"]);
    assert!(served.act(&vote())["done"].is_object());
}

#[test]
fn one_turn_runs_at_a_time_and_ctrl_c_ends_it() {
    let Review { scratch, vendor } = Review::start();
    vendor.slow_down(Duration::from_secs(60));
    let mut served = Served::showing(&scratch, DOC);
    assert_eq!(served.post(&json!({"key": "1", "action": "turn"})).status, 200);
    wait_until("the call begins", || !vendor.requests().is_empty());
    assert_eq!(served.post(&json!({"key": "2", "action": "debate"})).status, 409);
    assert!(served.act(&json!({"key": "3", "action": "comment", "text": "Meanwhile."}))["done"].is_object());
    assert_eq!(served.interrupt(&scratch), Some(130));
    assert_eq!(scratch.bodies(), ["Meanwhile."]);
}
