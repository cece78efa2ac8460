//! Playing scenes in a browser, and the steps that they share.

use std::panic::{AssertUnwindSafe, catch_unwind};

use serde_json::json;

use crate::chromium::Chromium;
use crate::firefox::Firefox;
use crate::served::Served;
use crate::support::{DOC, Scratch};
use crate::tab::{OTHER_HOST, Tab};

pub type Scene = fn(&mut dyn Tab);

pub const TYPED: &str = "document.querySelector('#composer[open] textarea').value";

/// A scene that fails prints what the page shows, and the others are still played.
fn play(scenes: &[Scene], tab: &mut dyn Tab) {
    let mut failures = 0;
    for scene in scenes {
        if catch_unwind(AssertUnwindSafe(|| scene(tab))).is_err() {
            failures += 1;
            eprintln!("The page shows: {}", tab.evaluate("document.body.innerText.slice(0, 1500)"));
        }
    }
    assert_eq!(failures, 0);
}

/// Also checks that no script fails, and that nothing is asked of another host.
pub fn play_in_chromium(scenes: &[Scene]) {
    let profile = tempfile::tempdir().unwrap();
    let mut browser = Chromium::start(profile.path());
    play(scenes, &mut browser);
    // A refusal or a lost connection is logged too, and is no fault of the page.
    let is_of_other_site =
        |text: &str| text.contains("CORS policy") || text.contains("Cross-Origin-Opener-Policy");
    browser
        .errors
        .retain(|error| error["entry"]["source"] != "network" && !is_of_other_site(&error.to_string()));
    assert!(browser.errors.is_empty(), "{:#?}", browser.errors);
    let own = ["http://127.0.0.1:", &format!("http://{OTHER_HOST}:"), "file:", "data:"];
    browser.requests.retain(|url| !own.iter().any(|start| url.starts_with(start)));
    assert!(browser.requests.is_empty(), "{:#?}", browser.requests);
}

pub fn play_in_firefox(scenes: &[Scene]) {
    let profile = tempfile::tempdir().unwrap();
    let mut browser = Firefox::start(profile.path());
    play(scenes, &mut browser);
}

pub fn open(tab: &mut dyn Tab, scratch: &Scratch) -> Served {
    let served = Served::showing(scratch, DOC);
    tab.visit(&served.link);
    served
}

/// Opens an action's form.
#[track_caller]
pub fn begin(tab: &mut dyn Tab, action: &str) {
    let button = format!("#toolbar [data-action={action}]");
    // Until then, the page's script may not be listening.
    tab.expect(&format!("document.querySelector('{button}') && document.readyState"), json!("complete"));
    if tab.evaluate(&format!("document.querySelector('{button}').checkVisibility()")) == false {
        tab.click(".menu > summary");
    }
    tab.click(&button);
}

/// Sends the form, and waits until it has been carried out.
#[track_caller]
pub fn send(tab: &mut dyn Tab) {
    tab.click("#send");
    tab.expect("/Done|Recorded/.test(document.getElementById('message').textContent)", json!(true));
}

#[track_caller]
pub fn carry_out(tab: &mut dyn Tab, action: &str, text: &str) {
    begin(tab, action);
    tab.type_text(text);
    send(tab);
}

pub fn refuse_commits(scratch: &Scratch) {
    scratch.script(".git/hooks/pre-commit", "echo 'the hook says no' >&2; exit 1");
}

pub fn allow_commits(scratch: &Scratch) {
    std::fs::remove_file(scratch.repo.join(".git/hooks/pre-commit")).unwrap();
}
