//! Who is told to cover what, and what a later turn is shown.

use serde_json::json;

use crate::support::vendor::Vendor;
use crate::support::*;

/// The grounds of the last task that this persona got.
fn grounds(vendor: &Vendor, name: &str) -> Vec<String> {
    let text = vendor.asked(name).pop().unwrap().text;
    text.lines()
        .filter_map(|line| Some(line.strip_prefix("Ground: ")?.split_once('.')?.0.to_owned()))
        .collect()
}

fn with_vendor() -> (Scratch, Vendor) {
    let mut scratch = Scratch::new();
    let vendor = Vendor::start(&mut scratch);
    (scratch, vendor)
}

#[test]
fn each_ground_has_one_owner_with_any_roster() {
    let rosters: [&[&str]; 5] = [
        &["architect", "security", "pragmatist"],
        &["security"],
        &["ann", "bob"],
        &["skeptic", "ann", "researcher"],
        &["architect", "security", "pragmatist", "skeptic", "operator"],
    ];
    for roster in rosters {
        let (scratch, vendor) = with_vendor();
        for name in ["ann", "bob"] {
            scratch.commit(&format!(".discuss/participants/{name}.md"), "You review.\n");
        }
        scratch.program("lint", "READY");
        scratch.commit(DOC, PROPOSAL);
        let names: Vec<String> = roster.iter().map(|name| format!("@{name}")).collect();
        scratch.run(&[vec!["open", DOC, "@lint"], names.iter().map(String::as_str).collect()].concat());
        let voters = roster.iter().filter(|name| **name != "researcher");
        let shares: Vec<Vec<String>> = voters.map(|name| grounds(&vendor, name)).collect();
        let mut all = shares.concat();
        all.sort();
        assert!(all.len() == 6 && all.windows(2).all(|pair| pair[0] != pair[1]), "{roster:?}: {shares:?}");
        assert!(shares.iter().all(|share| !share.is_empty()), "{roster:?}: {shares:?}");
    }
}

#[test]
fn a_persona_asks_for_grounds_and_is_told_of_the_others() {
    let (scratch, vendor) = with_vendor();
    scratch.commit(".discuss/participants/dba.md", "---\ngrounds: [failure]\n---\nYou know databases.\n");
    scratch.commit(DOC, PROPOSAL);
    scratch.run(&["open", DOC, "@dba", "@architect", "@security", "@pragmatist"]);
    assert_eq!(grounds(&vendor, "dba"), ["failure and time"]);
    assert!(vendor.asked("architect")[0].text.contains("dba (failure and time)"));

    scratch.run(&["turn", "@dba", "-m", "Which index would you add?"]);
    assert!(grounds(&vendor, "dba").is_empty(), "a question starts no new review");
    scratch.commit(".discuss/participants/dba.md", "---\ngrounds: [speed]\n---\n");
    scratch.refuses(&["turn", "@dba"], "dependents");
}

#[test]
fn nobody_gets_a_ground_where_nothing_is_reviewed() {
    let (scratch, vendor) = with_vendor();
    let template = "---\nphases:\n  - name: choose\n    voting: true\n    grounds: false\n---\n";
    scratch.commit(".discuss/templates/poll.md", template);
    scratch.commit(DOC, PROPOSAL);
    scratch.run(&["open", DOC, "--template", "poll"]);
    scratch.run(&["open", "Tabs or spaces?", "--template", "question"]);
    assert!(
        vendor.requests().len() == 6
            && vendor.requests().iter().all(|asked| !asked.text.contains("Ground: "))
    );
}

#[test]
fn a_second_review_is_shown_what_the_new_commits_changed() {
    let (scratch, vendor) = with_vendor();
    scratch.git(&["checkout", "-qb", "topic"]);
    scratch.commit("a.py", "first = 1\n");
    scratch.commit("b.py", "untouched = 1\n");
    vendor.script("architect", &[json!({"concerns": ["It is wrong."], "vote": "CHANGES"})]);
    scratch.run(&["review", "@architect"]);
    let changes = || {
        let text = vendor.asked("architect").pop().unwrap().text;
        text[text.find("<changes>\n").unwrap()..text.find("</changes>").unwrap()].to_owned()
    };
    scratch.commit("a.py", "second = 2\n");
    scratch.run(&["review"]);
    assert_eq!(changes(), "<changes>\n=== a.py\n@@\n- first = 1\n+1 second = 2\n@@\n");

    scratch.git(&["checkout", "-q", "main"]);
    scratch.commit("other.py", "elsewhere = 1\n");
    scratch.git(&["checkout", "-q", "topic"]);
    scratch.git(&["rebase", "-q", "main"]);
    scratch.write("a.py", "third = 3\n");
    scratch.git(&["commit", "-qam", "Mend"]);
    scratch.run(&["review"]);
    assert_eq!(changes(), "<changes>\n=== a.py\n@@\n- second = 2\n+1 third = 3\n@@\n");
}
