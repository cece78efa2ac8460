//! The benchmark of review quality, against the mock vendor.

use serde_json::json;

use crate::support::vendor::Vendor;
use crate::support::*;

const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/quality.py");

fn benchmark(scratch: &Scratch, model: &str) -> Run {
    let python = which::which("python3").unwrap();
    scratch.exec(python.to_str().unwrap(), &["-B", SCRIPT, "--binary", BINARY, "--model", model], "")
}

#[test]
fn it_reviews_each_case_both_ways_and_adds_up_the_marks() {
    let mut scratch = Scratch::new();
    let vendor = Vendor::start(&mut scratch);
    vendor.script("security", &[json!({"concerns": ["The panel's finding."], "vote": "CHANGES"})]);
    vendor.answer_with(|text| match text.starts_with("Mark a review") {
        true if text.contains("The panel's finding.") => Some(json!({"found": [1, 2, 99], "false": []})),
        true => Some(json!({"found": [1], "false": ["An invented fault."]})),
        false => text.ends_with("Please review this.").then(|| json!("Three plain words.")),
    });
    let run = benchmark(&scratch, "openai:mock");
    assert_eq!(run.code, 0, "{run:?}");
    let lines = [
        "| All | The panel | 4 | 7 | 0 |",
        "| All | One plain call | 2 | 9 | 4 | 12 |",
        "- One plain call, backoff, false: An invented fault.",
        "- The panel, price-retries, missed: Retrying with no wait",
    ];
    assert!(lines.iter().all(|line| run.stdout.contains(line)), "{}", run.stdout);
    let has_key = |text: &str| text.contains("can be guessed");
    assert!(vendor.requests().iter().all(|asked| asked.text.starts_with("Mark") || !has_key(&asked.text)));
}

#[test]
fn it_names_the_key_that_it_lacks() {
    let run = benchmark(&Scratch::new(), "anthropic:mock");
    assert!(run.code == 2 && run.stderr.contains("ANTHROPIC_API_KEY is not set"), "{run:?}");
}
