//! `export` and `web`: the files and the server, what their pages show, and both in a browser.

mod acting;
mod chromium;
mod escaping;
mod files;
mod firefox;
mod pages;
mod reading;
mod refusals;
mod review;
mod scene;
mod searching;
mod served;
mod server;
#[path = "../support/mod.rs"]
mod support;
mod tab;

use git_discuss::document::{Document, Settings};
use serde_json::Value;
use support::Scratch;

const EXPORT: [&str; 3] = ["export", "--output", "site"];

/// Stages a discussion with an empty thread, much sooner than `new` would.
fn add_discussion(scratch: &Scratch, path: &str, proposal: &str) {
    write_discussion(scratch, path, proposal);
    scratch.git(&["add", "--", &format!(":(literal){path}")]);
}

fn write_discussion(scratch: &Scratch, path: &str, proposal: &str) {
    let settings = Settings {
        format: 2,
        thread: "abc123".to_owned(),
        template: "review".to_owned(),
        participants: vec!["architect".to_owned()],
        phase: "review".to_owned(),
        status: "open".to_owned(),
        ..Settings::default()
    };
    scratch.write(path, Document::adopt(proposal, settings).unwrap().render().unwrap());
}

/// The name in the site of a discussion's page.
#[track_caller]
fn page_name(report: &Value, path: &str) -> String {
    let page = report["pages"].as_array().unwrap().iter().find(|page| page["path"] == path).unwrap();
    page["page"].as_str().unwrap().to_owned()
}

/// Exports, and reads a discussion's page.
#[track_caller]
fn exported_page(scratch: &Scratch, path: &str) -> String {
    scratch.read(&format!("site/{}", page_name(&scratch.json(&EXPORT), path)))
}

/// The first group of each match.
fn captures(pattern: &str, text: &str) -> Vec<String> {
    regex::Regex::new(pattern).unwrap().captures_iter(text).map(|found| found[1].to_owned()).collect()
}

#[track_caller]
fn assert_holds(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "`{part}` is not in:\n{text}"));
}

#[track_caller]
fn assert_lacks(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(!text.contains(part), "`{part}` is in:\n{text}"));
}
