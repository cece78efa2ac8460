//! What a persona can look up, for how long, and what is kept of it.

use serde_json::{Value, json};

use crate::support::vendor::Vendor;
use crate::support::*;

fn asks(requests: &[&str]) -> Value {
    json!({"checklist": "", "lookups": requests, "comment": "", "vote": "NONE"})
}

fn ready() -> Value {
    json!({"checklist": "UNSHOWN", "lookups": [], "comment": "Fine.", "vote": "READY"})
}

fn with_code() -> (Scratch, Vendor) {
    let mut scratch = Scratch::new();
    let vendor = Vendor::start(&mut scratch);
    scratch.commit(".gitignore", "*.env\n");
    scratch.commit("src/open.rs", "// One.\nfn open_file() {}\n// Three.\n// Four.\nfn open_dir() {}\n");
    scratch.commit("lib/more/use.py", "OPEN_FILE()\npassword = \"x9Qp27zHIDDEN\"\n");
    scratch.commit("lib/forced.env", "open_file HIDDEN\n");
    scratch.start_personas(&["ann"], PROPOSAL);
    (scratch, vendor)
}

/// The answers to one step of a command.
fn answers(scratch: &Scratch, vendor: &Vendor, command: &[&str], requests: &[&str]) -> Vec<String> {
    vendor.script("ann", &[asks(requests), ready()]);
    scratch.run(command);
    let text = vendor.requests().pop().unwrap().text;
    let inside = |tag: &str| tag.split_once(">\n").unwrap().1.split("\n</lookup>").next().unwrap().to_owned();
    text.split("<lookup request=").skip(1).map(inside).collect()
}

#[test]
fn a_search_takes_a_pattern_a_place_and_lines_around() {
    let (scratch, vendor) = with_code();
    let expected = [
        ("grep open_(file|dir)", "src/open.rs:2: fn open_file() {}\nsrc/open.rs:5: fn open_dir() {}"),
        ("grep -i \"open_file\" -- lib", "lib/more/use.py:1: OPEN_FILE()"),
        (
            "search open_file() -- *.py src/open.rs",
            "lib/more/use.py:1: OPEN_FILE()\nsrc/open.rs:2: fn open_file() {}",
        ),
        ("grep -C 1 ^fn.*file", "--\n1 // One.\nsrc/open.rs:2: fn open_file() {}\n3 // Three."),
        ("grep password = .x9", "No match."),
        ("grep ^password", "lib/more/use.py:2: password = \"[masked]\""),
        ("grep open -- scr", "No tracked file is in scr."),
        ("list lib", "lib/more/"),
        ("list **/*.py", "lib/more/use.py"),
        ("read open.rs", "There is no such tracked text file. There is src/open.rs."),
        ("read src/open.rs:5-", "5 fn open_dir() {}"),
        ("read src/open.rs:9-12", "It has 5 lines."),
        ("base src/open.rs", "Only a code review has a base."),
        ("history lib/forced.env", "No commit has changed that path."),
    ];
    assert_eq!(
        answers(&scratch, &vendor, &["turn"], &expected.map(|pair| pair.0)),
        expected.map(|pair| pair.1)
    );
    assert!(!scratch.read(DOC).contains("UNSHOWN"));
}

#[test]
fn a_broken_or_runaway_pattern_is_told_so_and_the_others_are_answered() {
    let (scratch, vendor) = with_code();
    // No automaton of a bounded size can follow the third pattern through text without a period.
    let noise = (0..60_000_u64)
        .map(|n| format!("{:b}\n", n.wrapping_mul(0x9E37_79B9_7F4A_7C15)).repeat(2).replacen('\n', "", 1));
    scratch.commit("noise.txt", noise.collect::<String>());
    let requests = [
        "grep open_(",
        "grep (\\w{500}){500}",
        "grep ([01]*1[01]{20,90}){3}[^01\\n]",
        "grep open_dir -- src",
    ];
    let found = answers(&scratch, &vendor, &["turn"], &requests);
    for (answer, words) in found.iter().zip(["is broken", "too large", "takes too long", "open.rs:5"]) {
        assert!(answer.contains(words), "{answer}");
    }
}

#[test]
fn many_matches_and_a_long_file_are_cut_and_say_so() {
    let (scratch, vendor) = with_code();
    (0..20).for_each(|n| scratch.write(&format!("many/{n:02}.txt"), "needle\n".repeat(40)));
    scratch.commit("long.txt", "A line of text.\n".repeat(20_000));
    scratch.git(&["add", "many"]);
    scratch.git(&["commit", "-qm", "Add many"]);
    let found =
        answers(&scratch, &vendor, &["turn"], &["grep needle", "read long.txt", "read src/open.rs:1"]);
    assert!(
        found[0].contains("(10 more in this file)") && found[0].ends_with("many/19.txt (40)"),
        "{}",
        found[0]
    );
    assert!(found[1].len() < 60_000 && found[1].contains("(Left out: "));
    assert_eq!(found[2], "1 // One.");
}

#[test]
fn a_review_reads_the_base_and_a_history_without_votes() {
    let (scratch, vendor) = with_code();
    scratch.run(&["vote", "reject", "-m", "No."]);
    scratch.git(&["checkout", "-qb", "topic"]);
    scratch.write("src/open.rs", "fn open() {}\n");
    scratch.git(&["commit", "-qam", "Join the two\n\nTried with password=\"x9Qp27zHIDDEN\""]);
    let requests =
        ["base src/open.rs:2", "history src/open.rs", &format!("history {DOC}"), "base lib/forced.env"];
    let found = answers(&scratch, &vendor, &["review", "@ann"], &requests);
    assert_eq!([&found[0], &found[3]], ["2 fn open_file() {}", "(not sent: it is ignored)"]);
    assert!(found[1].contains("Join the two\n\nTried with password=\"[masked]\""), "{}", found[1]);
    assert!(!found[2].to_lowercase().contains("reject"), "{}", found[2]);
}

#[test]
fn effort_sets_the_steps_and_all_have_one_schema() {
    let (scratch, vendor) = with_code();
    scratch.git(&["config", "discuss.effort", "utmost"]);
    scratch.refuses(&["turn"], "discuss.effort");
    scratch.git(&["config", "discuss.effort", "high"]);
    vendor.script("ann", &[vec![asks(&["list src"]); 5], vec![ready()]].concat());
    scratch.run(&["turn", "--effort", "low"]);
    let requests = vendor.requests();
    let told = Vec::from_iter(requests.iter().map(|asked| asked.text.contains("Conclude now")));
    assert_eq!(told, [false, false, false, false, false, true]);
    assert!(
        requests.iter().all(|asked| asked.body["response_format"] == requests[0].body["response_format"])
    );

    vendor.script("ann", &[asks(&["list src"])]);
    scratch.refuses(&["turn", "@ann"], "more lookups");
    assert_eq!(vendor.requests().len(), 6 + 40 + 2);
}

#[test]
fn near_the_end_of_the_budget_or_the_window_every_reviewer_concludes() {
    for (price, budget) in [("input=10 output=10", "1"), ("input=0 output=0 context=24000", "5")] {
        let (scratch, vendor) = with_code();
        scratch.commit("long.txt", "A line of text.\n".repeat(400));
        scratch.git(&["config", "discuss.price", &format!("openai:mock {price}")]);
        let names = ["architect", "security", "pragmatist"];
        for name in names {
            vendor.script(name, &[asks(&["read long.txt"])]);
        }
        vendor.answer_with(|text| text.contains("Conclude now").then(ready));
        scratch.run(&["turn", "@architect", "@security", "@pragmatist", "--budget", budget]);
        assert_eq!(scratch.bodies(), ["Fine."; 3]);
        let steps = vendor.requests().len() - 3;
        assert!((2..30).contains(&steps), "{price}: {steps}");
    }
}

#[test]
fn a_vote_beside_a_request_for_more_is_not_the_last_word() {
    let (scratch, vendor) = with_code();
    vendor.script("ann", &[json!({"lookups": ["list src"], "vote": "CHANGES"}), ready()]);
    scratch.run(&["turn"]);
    assert_eq!(scratch.tally(), [1, 0, 0]);
}

#[test]
fn a_failed_call_keeps_its_steps_and_their_cost() {
    let (scratch, vendor) = with_code();
    vendor.script("ann", &[asks(&["read src/open.rs:2"]), asks(&["read src/open.rs:5"]), json!("No JSON.")]);
    scratch.refuses(&["turn"], "no usable reply");
    vendor.script("ann", &[ready()]);
    scratch.run(&["turn"]);
    let requests = vendor.requests();
    assert_eq!((requests.len(), &requests[4].text), (5, &requests[2].text));
    assert!(scratch.run(&["status"]).contains("60 out"));
    assert_eq!(std::fs::read_dir(scratch.repo.join(".git/discuss/journal")).unwrap().count(), 0);
}

#[test]
fn each_step_is_marked_for_the_cache_and_a_revision_is_not() {
    let (scratch, vendor) = with_code();
    let objects = json!({"concerns": ["It is slow."], "vote": "CHANGES"});
    vendor.script("ann", &[vec![asks(&["list src"]); 5], vec![objects]].concat());
    vendor
        .script("editor", &[json!({"edits": [{"concern": "", "old": "All at once.", "new": "By steps."}]})]);
    scratch.run(&["turn", "--model", "openai:gpt-6"]);
    scratch.run(&["revise", "--model", "openai:gpt-6"]);
    let marks = |body: &Value| body["messages"].to_string().matches("prompt_cache_breakpoint").count();
    for step in &vendor.asked("ann")[1..] {
        let last = step.body["messages"].as_array().unwrap().last().unwrap().to_string();
        assert!(last.contains("prompt_cache_breakpoint") && marks(&step.body) <= 4);
    }
    assert_eq!(marks(&vendor.asked("editor")[0].body), 0);
}
