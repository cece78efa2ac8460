//! Each refusal of the server, as a browser shows it. None writes anything, or loses what was typed.
//!
//! `acting.rs` has those that are part of a longer story: a vote on changed text, an outdated preview,
//! a refusing hook, a stopped turn and a server that has been restarted.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::time::Duration;

use serde_json::json;

use crate::review::Review;
use crate::scene::{Scene, TYPED, begin, open, play_in_chromium, play_in_firefox, send};
use crate::served::Served;
use crate::support::{DOC, Scratch, wait_until};
use crate::tab::{OTHER_HOST, Tab};

const STRANGERS: [Scene; 4] = [
    a_link_needs_the_secret_and_the_first_works_once,
    another_host_name_gets_nothing,
    another_site_can_neither_act_nor_read,
    only_pages_and_committed_files_are_shown,
];
const ACTIONS: [Scene; 6] = [
    a_form_that_makes_no_sense,
    a_form_that_others_have_overtaken,
    a_repository_that_cannot_take_a_commit,
    a_vote_on_code_that_has_changed,
    a_second_turn_while_one_runs,
    calls_that_fail_or_cost_too_much,
];

#[test]
#[ignore = "needs Chromium"]
fn every_refusal_is_shown_in_chromium() {
    play_in_chromium(&[&STRANGERS[..], &ACTIONS].concat());
}

#[test]
#[ignore = "needs Firefox"]
fn every_refusal_is_shown_in_firefox() {
    play_in_firefox(&[&STRANGERS[..], &ACTIONS].concat());
}

fn started() -> Scratch {
    let scratch = Scratch::new();
    scratch.start(&["READY"]);
    scratch
}

/// The last commit, and all that differs from it.
fn all_written(scratch: &Scratch) -> [String; 3] {
    [&["rev-parse", "HEAD"][..], &["diff", "HEAD"], &["ls-files", "--others"]].map(|args| scratch.git(args))
}

/// Sends the open form, in which something is typed.
#[track_caller]
fn is_refused(tab: &mut dyn Tab, scratch: &Scratch, cause: &str) {
    let (before, typed) = (all_written(scratch), tab.evaluate(TYPED));
    assert!(typed.is_string());
    tab.click("#send");
    tab.expect_text("#refusal", cause);
    tab.expect(
        "/ -m |--line|same command/.test(document.getElementById('refusal').textContent)",
        json!(false),
    );
    assert!(tab.evaluate(TYPED) == typed, "{cause}: the text is lost");
    tab.expect("document.querySelector('#composer textarea').readOnly", json!(false));
    assert_eq!(all_written(scratch), before, "{cause}");
}

/// Sets a field of the form, as pasting does.
fn fill(tab: &mut dyn Tab, name: &str, expression: &str) {
    let field = format!("document.querySelector('#form [name={name}]')");
    tab.evaluate(&format!(
        "{field}.value = {expression}, {field}.dispatchEvent(new Event('input', {{bubbles: true}}))"
    ));
}

#[track_caller]
fn shows_only(tab: &mut dyn Tab, url: &str, cause: &str) {
    tab.visit(url);
    tab.expect_text("body", cause);
    tab.expect("/sixty seconds|hush/.test(document.documentElement.outerHTML)", json!(false));
}

fn a_link_needs_the_secret_and_the_first_works_once(tab: &mut dyn Tab) {
    let scratch = started();
    let (served, link) = Served::opening(&scratch);
    for key in ["guess", &served.secret[1..]] {
        shows_only(tab, &served.link.replace(&served.secret, key), "This link lacks the secret");
    }
    shows_only(tab, &format!("http://{}/", served.host), "Open the link that `git discuss web` has printed.");
    tab.visit(&link);
    tab.expect_text("#discussions", DOC);
    tab.expect("location.href", json!(served.link));
    shows_only(tab, &link, "This link lacks the secret");
}

fn another_host_name_gets_nothing(tab: &mut dyn Tab) {
    let scratch = started();
    let (served, before) = (Served::showing(&scratch, DOC), all_written(&scratch));
    shows_only(tab, &served.link.replace("127.0.0.1", OTHER_HOST), "This server has no such host name");
    // To the browser, a script under that name is the server's own.
    let form = json!({"key": "1", "action": "comment", "text": "From elsewhere."});
    let request = json!({"method": "POST", "body": form.to_string()});
    let url = format!("/{}/act?{}", served.secret, served.page);
    tab.evaluate(&format!(
        "void fetch(location.origin + '{url}', {request}).then(reply => document.title = reply.status)"
    ));
    tab.expect("document.title", json!("403"));
    assert!(served.get(&format!("state?{}", served.page)).body.contains("\"jobs\":[]"));
    assert_eq!(all_written(&scratch), before);
}

/// Serves one page on a port of its own, until the test ends.
fn other_site(page: String) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap());
    let reply = format!("HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nConnection: close\r\n\r\n{page}");
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let reply = reply.clone();
            // A browser may open a connection that it never uses.
            std::thread::spawn(move || {
                BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
                stream.write_all(reply.as_bytes())
            });
        }
    });
    url
}

/// Even one that has learnt the secret.
fn another_site_can_neither_act_nor_read(tab: &mut dyn Tab) {
    let scratch = started();
    let (served, before) = (Served::showing(&scratch, DOC), all_written(&scratch));
    let (act, words, page) =
        (served.url(&format!("act?{}", served.page)), served.url("words.js"), &served.link);
    // The form's one field, with its `=`, is sent as an action that the server would take.
    tab.visit(&other_site(format!(
        r#"<!doctype html><body>
        <script src="{words}" onload="document.body.dataset.script = 'ran'" onerror="document.body.dataset.script = 'refused'"></script>
        <script>fetch("{page}").then(() => "read", () => "refused").then(end => document.body.dataset.fetch = end)</script>
        <form method="post" enctype="text/plain" action="{act}">
        <input name='{{"key": "1", "action": "comment", "text": "From elsewhere' value='"}}'><button>Send</button></form>"#
    )));
    tab.expect("[document.body.dataset.script, document.body.dataset.fetch]", json!(["refused", "refused"]));
    tab.click("button");
    tab.expect_text("body", "This request comes from another site");
    assert!(served.get(&format!("state?{}", served.page)).body.contains("\"jobs\":[]"));
    assert_eq!(all_written(&scratch), before);
}

fn only_pages_and_committed_files_are_shown(tab: &mut dyn Tab) {
    let scratch = started();
    scratch.commit("edited.txt", "As committed.");
    scratch.commit("ignored.txt", "hush");
    scratch.commit("plan.svg", "<svg>hush</svg>");
    scratch.commit(".gitignore", "ignored.txt\n");
    ["edited.txt", "untracked.txt", "staged.txt", "untracked.png"]
        .iter()
        .for_each(|path| scratch.write(path, "hush"));
    scratch.git(&["add", "staged.txt"]);
    let (served, before) = (Served::showing(&scratch, DOC), all_written(&scratch));
    for path in ["untracked.txt", "staged.txt", "ignored.txt", ".git/config", "../.gitconfig"] {
        let cause = format!("The last commit has no text file {path}");
        shows_only(tab, &served.url(&format!("discussions/code.html?{path}")), &cause);
    }
    for (name, cause) in [
        ("discussions/code.html?edited.txt", "As committed."),
        ("discussions/image?untracked.png", "There is no such page"),
        ("discussions/image?plan.svg", "There is no such page"),
        ("untracked.txt", "There is no such page"),
        (&format!("act?{}", served.page), "There is no such page"),
        (&served.page.replace(".html", "-decided.html"), "No other text than today's"),
        (&served.page.replace(".html", "-diff.html"), "No code of this clone"),
        ("discussions/none-000000000000.html", "No discussion has this page"),
    ] {
        shows_only(tab, &served.url(name), cause);
    }
    tab.click(".back");
    tab.expect_text("#discussions", DOC);
    assert_eq!(all_written(&scratch), before);
}

fn a_form_that_makes_no_sense(tab: &mut dyn Tab) {
    let scratch = started();
    let _served = open(tab, &scratch);
    begin(tab, "comment");
    tab.type_text(" ");
    is_refused(tab, &scratch, "Write something first.");
    tab.type_text("Why?");
    fill(tab, "quote", "'not in the text'");
    is_refused(tab, &scratch, "The proposal does not hold \"not in the text\". Select whole words");
    fill(tab, "quote", "''");
    // The first is too long for an entry, and the second for a request. Neither is laid out.
    tab.evaluate("document.querySelector('#composer textarea').style.display = 'none'");
    for (length, cause) in [(1_100_000, "1 MiB"), (2_200_000, "This text is larger than 1 MiB")] {
        fill(tab, "text", &format!("'x'.repeat({length})"));
        is_refused(tab, &scratch, cause);
    }
    fill(tab, "text", "''");
    tab.evaluate("document.querySelector('#composer textarea').style.display = ''");

    begin(tab, "vote");
    fill(tab, "text", "'Fine.'");
    is_refused(tab, &scratch, "Choose a vote first.");
    // As a page of another release might send it.
    tab.evaluate("document.querySelector('[value=REJECT]').value = 'MAYBE'");
    tab.click("[value=MAYBE]");
    is_refused(tab, &scratch, "This is no action");

    for (action, cause) in [
        ("overrule", "needs a reason. Say why."),
        ("preview", "nothing to revise. Say what to change."),
        ("consensus", "nothing to sum up"),
    ] {
        begin(tab, action);
        is_refused(tab, &scratch, cause);
    }
}

fn a_form_that_others_have_overtaken(tab: &mut dyn Tab) {
    let review = Review::after_a_turn();
    let (scratch, id) = (&review.scratch, &review.concern_ids()[0]);
    let _served = open(tab, scratch);
    tab.click(".note [data-action=settle]");
    fill(tab, "text", "'We have one tenant.'");
    scratch.run(&["resolve", DOC, id, "-m", "Done."]);
    is_refused(tab, scratch, &format!("The concern {id} is"));

    let scratch = &started();
    scratch.run(&["turn", DOC]);
    scratch.edit("Keep each", "Keep every");
    let _served = open(tab, scratch);
    begin(tab, "reaffirm");
    tab.type_text("One word.");
    scratch.edit("sixty", "ninety");
    is_refused(tab, scratch, "The text has changed since you saw it");

    begin(tab, "close");
    fill(tab, "text", "'No time.'");
    scratch.run(&["close", DOC, "-m", "Enough."]);
    is_refused(tab, scratch, "It is closed already");
}

fn a_repository_that_cannot_take_a_commit(tab: &mut dyn Tab) {
    let scratch = started();
    scratch.run(&["comment", DOC, "-m", "As I said."]);
    let _served = open(tab, &scratch);
    begin(tab, "comment");
    tab.type_text("Keep me.");

    scratch.edit("As I said.", "As I never said.");
    is_refused(tab, &scratch, "git checkout -p");
    std::fs::remove_file(scratch.repo.join(DOC)).unwrap();
    is_refused(tab, &scratch, "no such file");
    scratch.git(&["checkout", "--quiet", DOC]);

    scratch.git(&["switch", "--quiet", "--create", "other"]);
    scratch.commit("other.txt", "Other.");
    scratch.git(&["switch", "--quiet", "main"]);
    scratch.git(&["merge", "--quiet", "--no-ff", "--no-commit", "other"]);
    is_refused(tab, &scratch, "A git merge is under way");
    scratch.git(&["merge", "--abort"]);

    scratch.git(&["config", "user.name", ""]);
    is_refused(tab, &scratch, "Git does not know who you are");
    scratch.git(&["config", "--unset", "user.name"]);
    send(tab);
    assert_eq!(scratch.bodies(), ["As I said.", "Keep me."]);
}

fn a_vote_on_code_that_has_changed(tab: &mut dyn Tab) {
    let scratch = Scratch::new();
    scratch.program("ann", "READY");
    scratch.git(&["switch", "--quiet", "--create", "topic"]);
    scratch.commit("a.rs", "fn a() {}\n");
    let review = scratch.json(&["review", "@ann"]);
    let served = Served::showing(&scratch, review["path"].as_str().unwrap());
    tab.visit(&served.link);
    begin(tab, "vote");
    tab.click("[value=READY]");
    fill(tab, "text", "'Looks right.'");
    scratch.commit("a.rs", "fn b() {}\n");
    is_refused(tab, &scratch, "has changed since you saw it");
    tab.expect_text("#message a", "Read the code");
}

fn a_second_turn_while_one_runs(tab: &mut dyn Tab) {
    let Review { scratch, vendor } = Review::start();
    vendor.slow_down(Duration::from_secs(600));
    let _served = open(tab, &scratch);
    begin(tab, "turn");
    tab.click("#send");
    wait_until("the call begins", || !vendor.requests().is_empty());
    tab.expect_text(".voice", "ann");
    tab.expect("document.getElementById('composer').open", json!(false));
    begin(tab, "debate");
    tab.type_text("Cache at all?");
    is_refused(tab, &scratch, "The reviewers are still at work. Wait for them, or stop them.");
    // The first one's end takes nothing from the form that is open.
    tab.click("#cancel");
    tab.expect_text("#message", "Interrupted");
    tab.expect(TYPED, json!("Cache at all?"));
    assert_eq!(vendor.requests().len(), 1);
}

fn calls_that_fail_or_cost_too_much(tab: &mut dyn Tab) {
    let Review { scratch, vendor } = Review::after_a_turn();
    scratch.git(&["config", "discuss.price", "openai:mock input=1000 output=1000"]);
    let served = Served::start(&scratch, &[DOC, "--no-open", "--port", "0", "--budget", "0.01"]);
    tab.visit(&served.link);
    begin(tab, "preview");
    tab.type_text("Keep it short.");
    is_refused(tab, &scratch, "budget");
    assert!(vendor.asked("editor").is_empty());

    let scratch = started();
    scratch.program_running("ann", "echo 'out of order' >&2; exit 1");
    let _served = open(tab, &scratch);
    begin(tab, "turn");
    is_refused(tab, &scratch, "Every call failed");
    tab.expect_text("#refusal", "out of order");
}
