//! What reviewers are sent beyond what the author linked.

use crate::support::vendor::Vendor;
use crate::support::*;

const STORE: &str = "class Store:\n    def load_entry(self, key):\n        return self.rows[key]\n\n    def unrelated(self):\n        pass\n";

fn with_code() -> (Scratch, Vendor) {
    let mut scratch = Scratch::new();
    let vendor = Vendor::start(&mut scratch);
    for (path, text) in [
        (".gitignore", "HIDDEN*\n"),
        ("AGENTS.md", "Money is counted in cents.\n"),
        ("app/store.py", STORE),
        ("app/deep/expiry.py", "LIFETIME = 60\n"),
        ("jobs/nightly.py", "# Uses load_entry.\nrow = store.load_entry(0, password=\"HIDDEN9x7Qp2z\")\n"),
        ("jobs/HIDDEN.py", "load_entry(HIDDEN)\n"),
        (
            "native/io.c",
            "static int\nnothing;\nint flush_pages(int count)\n{\n\treturn count - 1;\n}\nint later;\n",
        ),
    ] {
        scratch.write(path, text);
    }
    scratch.git(&["add", "--force", "."]);
    scratch.git(&["commit", "-qm", "Add code"]);
    (scratch, vendor)
}

#[track_caller]
fn assert_sent(vendor: &Vendor, wanted: &[&str], unwanted: &[&str]) {
    let sent = vendor.requests().pop().unwrap().text;
    let wrong = wanted.iter().filter(|text| !sent.contains(**text));
    let wrong: Vec<_> = wrong.chain(unwanted.iter().filter(|text| sent.contains(**text))).collect();
    assert!(wrong.is_empty(), "{wrong:?} in {sent}");
}

#[test]
fn a_proposal_brings_the_files_and_the_identifiers_that_it_names() {
    let (scratch, vendor) = with_code();
    let text = format!(
        "{PROPOSAL}\nIt leaves expiry.py and HIDDEN alone, wraps `load_entry`, and calls flush_pages.\n"
    );
    scratch.start_personas(&["ann"], &text.replace("HIDDEN ", "jobs/HIDDEN.py "));
    let files = scratch.json(&["turn", "--dry-run"])["files"].to_string();
    assert!(
        files.contains("jobs/nightly.py") && files.contains("AGENTS.md") && !files.contains("HIDDEN"),
        "{files}"
    );
    scratch.run(&["turn"]);
    let wanted = [
        "Money is counted in cents.",
        "app/: store.py",
        "1 LIFETIME = 60",
        "Defined in app/store.py:\n2     def load_entry(self, key):\n3         return self.rows[key]",
        "jobs/nightly.py:2: row = store.load_entry(0, password=\"[masked]\")",
        "5 \treturn count - 1;",
    ];
    assert_sent(
        &vendor,
        &wanted,
        &["def unrelated", "int later", "Uses load", "(HIDDEN)", "HIDDEN9", ": HIDDEN.py"],
    );
}

#[test]
fn a_change_brings_its_messages_its_whole_files_and_its_callers() {
    let (scratch, vendor) = with_code();
    let padding = "# A remark.\n".repeat(30);
    scratch.commit("app/store.py", format!("{STORE}{padding}last_line = 1\n"));
    scratch.git(&["checkout", "-qb", "topic"]);
    scratch.write("app/store.py", scratch.read("app/store.py").replace("rows[key]", "rows.get(key)"));
    scratch.git(&["commit", "-qam", "Tolerate gaps\n\nNo caller minds. password=\"HIDDEN9x7Qp2z\""]);
    scratch.run(&["review", "@architect"]);
    assert_sent(&vendor, &["No caller minds.", "37 last_line = 1", "jobs/nightly.py:2: row"], &["HIDDEN"]);
}

#[test]
fn the_next_turn_has_the_same_start() {
    let (scratch, vendor) = with_code();
    scratch.write(DOC, format!("{PROPOSAL}\nIt wraps `load_entry`.\n"));
    scratch.run(&["open", DOC, "@architect"]);
    scratch.run(&["turn", "@architect"]);
    let start = |place: usize| {
        let text = &vendor.requests()[place].text;
        text[..text.rfind("</background>").unwrap()].to_owned()
    };
    assert_eq!(start(0), start(1));
}

#[test]
fn it_fits_a_small_window_and_never_displaces_a_linked_file() {
    let (scratch, vendor) = with_code();
    scratch.commit("app/large.py", "value = compute(1)\n".repeat(3000));
    scratch.commit("AGENTS.md", "Keep to the rules of the house.\n".repeat(3000));
    scratch.git(&["config", "discuss.maxOutputTokens", "500"]);
    scratch.git(&["config", "discuss.price", "openai:mock input=1 output=1 context=8000"]);
    scratch
        .start_personas(&["ann"], &format!("{PROPOSAL}\nSee large.py and [the store](../app/store.py).\n"));
    assert!(scratch.json(&["turn", "--dry-run"])["calls"][0]["input_tokens"].as_u64().unwrap() < 7500);
    scratch.run(&["turn"]);
    assert_sent(&vendor, &["def unrelated", "No room for the whole of: app/large.py"], &["compute(1)"]);
    assert_eq!(scratch.status()["unread"], serde_json::json!([]));
}
