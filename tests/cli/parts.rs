//! A diff that is too large for one prompt.

use serde_json::{Value, json};

use crate::support::vendor::Vendor;
use crate::support::{Scratch, column};

/// A branch whose diff takes several prompts, and how many.
fn large_branch() -> (Scratch, Vendor, usize) {
    let mut scratch = Scratch::new();
    let vendor = Vendor::start(&mut scratch);
    scratch.git(&["config", "discuss.maxOutputTokens", "500"]);
    scratch.git(&["config", "discuss.price", "openai:mock input=1 output=1 context=8000"]);
    scratch.git(&["switch", "-qc", "large"]);
    scratch.commit("src/large.py", (0..1200).map(|number| format!("step_{number}()\n")).collect::<String>());
    let plan = scratch.json(&["review", "@architect", "--dry-run"]);
    let parts = plan["calls"][0]["parts"].as_u64().unwrap() as usize;
    assert!(parts > 3, "{parts}");
    (scratch, vendor, parts)
}

fn says(concern: &str, vote: &str) -> Value {
    json!({"comment": format!("```\nAbout: {concern}"), "concerns": [concern], "vote": vote})
}

#[test]
fn the_parts_make_one_reply_with_the_strictest_vote_and_every_concern() {
    let (scratch, vendor, parts) = large_branch();
    vendor.script("architect", &[says("One.", "CHANGES"), says("Two.", "REJECT"), says("Three.", "READY")]);
    scratch.run(&["review", "@architect"]);
    let status = scratch.json(&["status"]);
    assert_eq!(column(&status["comments"], "vote"), ["REJECT"]);
    assert_eq!(column(&status["concerns"], "text"), ["One.", "Two.", "Three."]);
    assert_eq!(status["usage"]["output_tokens"], 20 * parts);
    let sent: String = vendor.requests().into_iter().map(|asked| asked.text).collect();
    assert!((0..1200).all(|number| sent.matches(&format!("+{} step_{number}()", number + 1)).count() == 1));
}

#[test]
fn a_part_without_a_vote_leaves_no_ready() {
    let (scratch, vendor, _) = large_branch();
    vendor.script("architect", &[json!({"comment": "Unsure.", "vote": "NONE"}), says("Fine.", "READY")]);
    assert_eq!(scratch.json(&["review", "@architect"])["vote_summary"]["READY"], 0);
}

#[test]
fn a_failed_part_leaves_no_vote_and_the_paid_ones_are_not_asked_again() {
    let (scratch, vendor, parts) = large_branch();
    vendor.script("architect", &[says("One.", "CHANGES"), says("Two.", "READY"), json!("No JSON.")]);
    let failed = scratch.exits(3, &["review", "@architect", "@security"]);
    assert!(format!("{failed:?}").contains(&format!("part 3 of {parts}")), "{failed:?}");
    assert_eq!(column(&scratch.json(&["status"])["votes"], "author"), ["security"]);
    let before = vendor.requests().len();
    vendor.script("architect", &[says("Three.", "READY")]);
    scratch.run(&["turn"]);
    assert_eq!(vendor.requests().len() - before, parts - 2);
    assert_eq!(column(&scratch.json(&["status"])["votes"], "vote"), ["READY", "CHANGES"]);
    scratch.run(&["turn", "@architect"]);
    assert!(vendor.requests().len() - before >= 2 * parts - 2);
}

#[test]
fn a_review_that_the_budget_cannot_finish_is_not_begun() {
    let (scratch, vendor, _) = large_branch();
    scratch.refuses(&["review", "@architect", "--budget", "0.015"], "budget");
    assert!(vendor.requests().is_empty());
}
