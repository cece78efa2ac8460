//! A served page as a reviewer uses it. Each scene is played in Chromium and in Firefox.

use std::time::Duration;

use serde_json::json;

use crate::review::Review;
use crate::scene::{
    Scene, TYPED, allow_commits, begin, carry_out, open, play_in_chromium, play_in_firefox, refuse_commits,
    send,
};
use crate::served::Served;
use crate::support::{DOC, Scratch, column, wait_until};
use crate::tab::{Key, Tab};

const SCENES: [Scene; 10] = [
    a_turn_arrives_live_and_its_concern_stands_in_the_margin,
    selected_words_get_a_comment_or_a_concern,
    a_concern_is_answered_and_settled_by_keyboard,
    a_revision_is_previewed_applied_and_compared,
    a_vote_holds_only_for_the_text_that_was_shown,
    typed_text_outlasts_a_tab_a_hook_and_the_server,
    a_paid_reply_outlasts_a_tab_and_a_hook,
    a_debate_and_a_persons_decisions,
    a_record_is_discussed_and_replaces_another,
    a_review_shows_its_code_and_a_file_its_decisions,
];

#[test]
#[ignore = "needs Chromium"]
fn every_action_works_in_chromium() {
    play_in_chromium(&SCENES);
}

#[test]
#[ignore = "needs Firefox"]
fn every_action_works_in_firefox() {
    play_in_firefox(&SCENES);
}

fn a_turn_arrives_live_and_its_concern_stands_in_the_margin(tab: &mut dyn Tab) {
    let Review { scratch, vendor } = Review::start();
    let _served = open(tab, &scratch);
    // Long enough that only Stop ends it.
    vendor.script("ann", &[json!({"comment": "Arriving <b>now</b>. ".repeat(5000)})]);
    vendor.slow_down(Duration::from_millis(20));
    begin(tab, "turn");
    tab.expect_text("#about", "This asks ann.");
    tab.click("#send");
    tab.expect_text(".voice", "Arriving <b>now</b>.");
    tab.click("#cancel");
    tab.expect_text("#refusal", "Interrupted");
    assert!(scratch.bodies().is_empty());

    let Review { scratch, .. } = Review::start();
    let _served = open(tab, &scratch);
    carry_out(tab, "turn", "Is it safe?");
    tab.expect_text(".margin .note.blocker", "HashMap<String, Vec<u8>>");
    let marked =
        "[...document.querySelectorAll('mark.blocker')].map(mark => mark.textContent.trim()).join('|')";
    tab.expect(marked, json!("sixty seconds|, keyed by|its|path|alone"));
    tab.click(".note summary");
    tab.expect_text(".note .cited", "request.path.clone()");
    tab.expect_text(".note", "<img src=x");
    tab.expect_text("#thread td", "Two tenants");
    tab.expect("document.title", json!("Cache API responses · Decision log"));
    assert_eq!(scratch.bodies()[0], "Is it safe?");
    scratch.assert_clean();
}

fn selected_words_get_a_comment_or_a_concern(tab: &mut dyn Tab) {
    let Review { scratch, .. } = Review::start();
    let _served = open(tab, &scratch);
    // The second of two equal sentences, from and to the middle of a word.
    let item = "document.querySelector('.proposal li:last-child').lastChild";
    tab.evaluate(&format!("getSelection().setBaseAndExtent({item}, 18, {item}, 27)"));
    tab.click("#on-selection");
    tab.type_text("Even a **write**?");
    send(tab);
    tab.expect_text(".proposal li:last-child mark.comment", "safe to retry");
    tab.expect_text(".proposal li:last-child .note.comment", "Even a write?");
    let comment = &scratch.status()["comments"][0];
    let line = scratch.read(DOC).lines().position(|line| line.starts_with("2. Switch")).unwrap() + 1;
    assert_eq!((&comment["quote"], &comment["line"]), (&json!("safe to retry"), &json!(line)));

    tab.evaluate("getSelection().selectAllChildren(document.querySelector('.proposal p'))");
    tab.click("#on-selection");
    tab.type_text("A minute is too long.");
    tab.click("[name=is_concern]");
    send(tab);
    tab.expect_text("#concerns", "A minute is too long.");
    assert_eq!(
        scratch.status()["concerns"][0]["quote"],
        "Keep each response for sixty seconds, keyed by its path alone."
    );
}

fn a_concern_is_answered_and_settled_by_keyboard(tab: &mut dyn Tab) {
    let review = Review::after_a_turn();
    let Review { scratch, vendor } = &review;
    vendor.script("ann", &[json!({"comment": "One tenant **today**, yes.", "vote": "CHANGES"})]);
    let _served = open(tab, scratch);
    tab.tab_to(".note [data-action=reply]");
    tab.press(Key::Enter);
    tab.type_text("We have one tenant.");
    tab.press(Key::Escape);
    tab.expect("document.activeElement.dataset.action", json!("reply"));
    tab.press(Key::Enter);
    tab.tab_to("[name=wants_answer]");
    tab.press(Key::Space);
    tab.tab_to("#send");
    tab.press(Key::Enter);
    tab.expect_text(".note .said", "We have one tenant.");
    tab.expect_text(".note .said", "One tenant today, yes.");
    tab.expect_text("#message", "Done.");

    tab.tab_to(".note [data-action=settle]");
    tab.press(Key::Enter);
    tab.tab_to("textarea");
    tab.type_text("The gateway splits tenants.");
    tab.tab_to("#send");
    tab.press(Key::Enter);
    tab.expect_text(".note.settled .severity", "fixed");
    tab.expect("document.activeElement.matches('.note.settled')", json!(true));
    let status = scratch.status();
    assert_eq!(
        status["concerns"][0]["settled"],
        json!({"as": "fixed", "by": "Tester", "reason": "The gateway splits tenants."})
    );
    assert_eq!(column(&status["comments"], "on")[1], review.concern_ids()[0]);
}

fn a_revision_is_previewed_applied_and_compared(tab: &mut dyn Tab) {
    let Review { scratch, vendor } = Review::after_a_turn();
    let _served = open(tab, &scratch);
    tab.expect_text("#toolbar > .primary", "Draft a revision");
    tab.click(".note [data-action=preview]");
    tab.click("#send");
    tab.expect_text("#preview ins", "<b>tenant</b>");
    tab.click("#composer summary");
    tab.expect_text("#account", "Keyed by tenant.");
    assert!(!scratch.read(DOC).contains("<b>tenant"));

    // The thread moves on, so applying would ask for edits that nobody has seen.
    scratch.run(&["comment", DOC, "-m", "Meanwhile."]);
    tab.click("#send");
    tab.expect_text("#refusal", "has changed since this preview");
    tab.click("#again");
    tab.click("#send");
    tab.expect_text("#send", "Apply them");
    send(tab);
    tab.expect_text(".proposal b", "tenant");
    assert_eq!(vendor.asked("editor").len(), 2);
    scratch.assert_clean();

    tab.click("#top .quiet a");
    tab.expect_text("#changes del", "alone");
    tab.expect_text("#changes ins", "and <b>tenant</b>");
}

fn a_vote_holds_only_for_the_text_that_was_shown(tab: &mut dyn Tab) {
    let scratch = Scratch::new();
    scratch.start(&["READY"; 3]);
    scratch.program_running("cyd", "exit 1");
    let _served = open(tab, &scratch);
    begin(tab, "vote");
    tab.click("[value=READY]");
    scratch.edit("All at once.", "Slowly.\n\n```mermaid\nflowchart LR\n  A --> B\n```");
    tab.expect_text(".proposal", "Slowly.");
    tab.expect_text("#message", "The text has changed.");
    tab.click("#send");
    tab.expect_text("#refusal", "has changed since you saw it");
    assert_eq!(scratch.tally(), [0, 0, 0]);
    tab.expect("document.querySelector('.diagram img').naturalWidth > 0", json!(true));

    let whole = scratch.read(DOC);
    scratch.write(DOC, "Half saved.");
    tab.expect_text("#trouble", "not a discussion");
    scratch.write(DOC, whole);
    scratch.exits(3, &["turn", DOC]);
    tab.expect_text(".voters", "approves");
    tab.expect_text("#accepting", "Not reviewed by cyd.");
    send(tab);
    tab.expect_text("#outcome", "Accepted on");
    tab.expect_text("#outcome", "Not reviewed by cyd.");
    assert_eq!(scratch.state(), "accepted");
}

fn typed_text_outlasts_a_tab_a_hook_and_the_server(tab: &mut dyn Tab) {
    let scratch = Scratch::new();
    scratch.start(&["READY"]);
    let served = Served::start(&scratch, &[DOC, "--no-open"]);
    tab.visit(&served.link);
    begin(tab, "comment");
    tab.type_text("Do not lose me.");
    tab.visit(&served.link);
    tab.expect(TYPED, json!("Do not lose me."));

    let port = served.host.split_once(':').unwrap().1.to_owned();
    drop(served);
    tab.click("#send");
    tab.expect_text("#refusal", "does not answer");
    let served = Served::start(&scratch, &[DOC, "--no-open"]);
    assert!(served.host.ends_with(&port));
    tab.expect_text("#trouble", "lacks the secret");
    tab.visit(&served.link);

    refuse_commits(&scratch);
    tab.click("#send");
    tab.expect_text("#refusal", "the hook says no");
    tab.expect(TYPED, json!("Do not lose me."));
    allow_commits(&scratch);
    send(tab);
    assert_eq!(scratch.bodies(), ["Do not lose me."]);
    scratch.assert_clean();
    tab.expect("localStorage.length", json!(0));
}

fn a_paid_reply_outlasts_a_tab_and_a_hook(tab: &mut dyn Tab) {
    let Review { scratch, vendor } = Review::start();
    vendor.slow_down(Duration::from_millis(5));
    refuse_commits(&scratch);
    let served = open(tab, &scratch);
    begin(tab, "turn");
    tab.click("#send");
    wait_until("the call begins", || !vendor.requests().is_empty());
    tab.navigate("about:blank");
    wait_until("the reply is in the file", || scratch.read(DOC).contains("The idea is sound"));
    tab.visit(&served.link);
    tab.expect_text("#refusal", "the hook says no");
    allow_commits(&scratch);
    send(tab);
    assert_eq!(vendor.asked("ann").len(), 1);
    scratch.assert_clean();
}

fn a_debate_and_a_persons_decisions(tab: &mut dyn Tab) {
    let Review { scratch, vendor } = Review::start();
    let summary = json!({"agreements": ["Caching helps."], "disagreements": [], "recommendation": "Go on."});
    vendor.script("moderator", &[summary]);
    vendor.script("ann", &[json!({"comment": "Fine by me.", "vote": "READY"})]);
    let _served = open(tab, &scratch);
    carry_out(tab, "debate", "Cache at all?");
    carry_out(tab, "next", "");
    tab.expect_text("#thread", "Round 2 of");
    carry_out(tab, "stop", "");
    carry_out(tab, "consensus", "");
    tab.expect_text("#thread", "Caching helps.");

    scratch.edit("Keep each", "Keep every");
    carry_out(tab, "reaffirm", "One word.");
    assert_eq!(scratch.tally(), [1, 0, 0]);
    begin(tab, "overrule");
    tab.tab_to("textarea");
    tab.type_text("Out of scope.");
    send(tab);
    tab.expect_text("#thread", "overruled ann");
    begin(tab, "close");
    tab.click("[value=withdrawn]");
    tab.tab_to("textarea");
    tab.type_text("No time.");
    send(tab);
    assert_eq!(scratch.state(), "withdrawn");
    carry_out(tab, "reopen", "Time again.");
    assert_eq!(scratch.state(), "open");

    let scratch = Scratch::new();
    scratch.start_with(&["READY"], "# Plan\n\nA plan.\n", &["--template", "feature"]);
    let (phase, _served) = (scratch.status()["metadata"]["phase"].clone(), open(tab, &scratch));
    carry_out(tab, "advance", "Enough said.");
    assert_ne!(scratch.status()["metadata"]["phase"], phase);
}

fn a_record_is_discussed_and_replaces_another(tab: &mut dyn Tab) {
    let mut scratch = Scratch::new();
    let (old, new) = ("docs/adr/1-files.md", "docs/adr/2-database.md");
    scratch.commit(old, "# Files\n\n## Status\n\nAccepted\n\n## Decision\n\nKeep files.\n");
    scratch.commit(new, "# Database\n\n## Status\n\nProposed\n\n## Decision\n\nUse a database.\n");
    scratch.repo.push("docs");
    let served = Served::start(&scratch, &["--no-open", "--port", "0"]);
    scratch.repo.pop();
    tab.visit(&served.link);
    tab.click("#discussions [href*=database]");
    begin(tab, "adopt");
    tab.click("#send");
    tab.expect_text("#toolbar .primary", "Ask reviewers");
    assert_eq!(scratch.json(&["status", new])["metadata"]["status"], "open");

    tab.visit(&served.link);
    tab.click("#discussions [href*=files]");
    begin(tab, "supersede");
    tab.type_text("2-database.md");
    tab.click("#send");
    tab.expect_text("#refusal", "There is no markdown file");
    tab.evaluate("document.querySelector('[name=successor]').select(), document.querySelector('[name=successor]').focus()");
    tab.type_text(new);
    send(tab);
    tab.expect_text("#outcome .notice", &format!("Replaced by {new}"));
    assert!(scratch.read(old).contains("2-database.md"));
    scratch.assert_clean();
}

fn a_review_shows_its_code_and_a_file_its_decisions(tab: &mut dyn Tab) {
    let scratch = Scratch::new();
    scratch.program("ann", "READY");
    scratch.commit("a.rs", "fn old() {}\n");
    scratch
        .commit("adr/1.md", "# One function\n\n## Status\n\nAccepted\n\n## Decision\n\nKeep `a.rs` short.\n");
    scratch.git(&["switch", "--quiet", "--create", "topic"]);
    scratch.commit("a.rs", "fn new<b>() {}\n");
    let review = scratch.json(&["review", "@ann"]);
    let served = Served::showing(&scratch, review["path"].as_str().unwrap());
    tab.visit(&served.link);
    begin(tab, "vote");
    tab.click("[value=READY]");
    send(tab);
    tab.expect_text("#thread", "In favour: Tester");
    tab.expect("document.querySelector('#outcome .summary')", json!(null));
    let code = tab.evaluate("document.getElementById('diff').href");
    tab.visit(code.as_str().unwrap());
    tab.expect_text(".removed", "- fn old() {}");
    tab.expect_text(".added[data-line='1']", "+ fn new<b>() {}");

    tab.visit(&served.url("discussions/code.html?a.rs"));
    tab.click(".listing [href*='/1-']");
    tab.expect_text("#outcome", "Keep a.rs short.");
}
