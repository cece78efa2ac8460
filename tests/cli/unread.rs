//! Each kind of change is sent, or named as unread.

use serde_json::{Value, json};

use crate::support::vendor::Vendor;
use crate::support::*;

const LFS: &str = "version https://git-lfs.github.com/spec/v1\noid sha256:abab\nsize 90000\n";

fn utf_16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

/// What a persona and a program would be sent, and the files that neither would.
fn planned(scratch: &Scratch, args: &[&str]) -> ([String; 2], Value) {
    scratch.program("bob", "READY");
    let plan = scratch.json(&[args, &["@architect", "@bob", "--dry-run"]].concat());
    assert_eq!(plan["calls"][0]["unread"], plan["calls"][1]["unread"]);
    let sent = [0, 1].map(|call| column(&plan["calls"][call]["messages"], "text").join("\n"));
    (sent, plan["calls"][0]["unread"].clone())
}

#[track_caller]
fn assert_sent(sent: &[String], wanted: &[&str]) {
    for text in sent {
        wanted.iter().for_each(|wanted| assert!(text.contains(wanted), "`{wanted}` is not in:\n{text}"));
    }
}

#[test]
fn every_change_to_a_text_shows() {
    let scratch = Scratch::new();
    let files: [(&str, &[u8], &[u8]); 8] = [
        ("latin.py", b"Andr\xe9\n", b"Andr\xe8\n"),
        ("wide.cs", &utf_16("old_wide\r\n"), &utf_16("new_wide\r\n")),
        ("recoded.txt", b"same\n", &utf_16("same\n")),
        ("ends.sh", b"run\n", b"run\r\n"),
        ("last.txt", b"last\n", b"last"),
        ("z_space.mk", b"all\n", b"all \t\n"),
        ("secret.py", b"db_password = \"aaaa1111bbbb\"\n", b"db_password = \"cccc2222bbbb\"\n"),
        ("fake.md", b"", b"---\ndiscuss: yes\n---\n<!-- discussion x -->\nbelow_the_mark\n"),
    ];
    files.iter().for_each(|(path, old, _)| scratch.commit(path, old));
    ["gone.py", "from.py", "mode.sh"].iter().for_each(|path| scratch.commit(path, format!("in_{path}\n")));
    scratch.git(&["switch", "-qc", "topic"]);
    files.iter().for_each(|(path, _, new)| scratch.commit(path, new));
    scratch.git(&["rm", "-q", "gone.py"]);
    scratch.git(&["mv", "from.py", "to.py"]);
    scratch.git(&["update-index", "--chmod=+x", "mode.sh"]);
    link("../outside".as_ref(), &scratch.repo.join("link"));
    scratch.git(&["add", "link"]);
    scratch.git(&["commit", "-qm", "Change"]);
    let (sent, unread) = planned(&scratch, &["review"]);
    assert_eq!(unread, json!([]));
    assert_sent(&sent, &["- André\n+1 Andrè\n", "- old_wide\n+1 new_wide\n", "from UTF-8 to UTF-16LE"]);
    assert_sent(&sent, &["+1 run␍\n", "+1 last\n(no line end)", "+1 all \t\n", "below_the_mark"]);
    assert_sent(&sent, &["- db_password = \"[masked]\"\n+1 db_password = \"[masked]\"\n", "- in_gone.py"]);
    assert_sent(&sent, &["moved unchanged from from.py", "from file to executable file", "+1 ../outside"]);
}

#[cfg(target_os = "linux")]
#[test]
fn files_whose_names_are_not_utf_8_are_sent() {
    let scratch = Scratch::new();
    scratch.git(&["switch", "-qc", "topic"]);
    scratch.exec("sh", &["-c", r#"echo first > "$(printf 'a\351')"; echo second > "$(printf 'a\350')""#], "");
    scratch.git(&["add", "."]);
    scratch.git(&["commit", "-qm", "Add"]);
    assert_sent(&planned(&scratch, &["review"]).0, &["+1 first", "+1 second"]);
}

#[test]
fn what_cannot_be_sent_is_named_with_its_reason() {
    let scratch = Scratch::new();
    scratch.commit(".gitignore", "gen/\n");
    scratch.start(&["READY"]);
    scratch.git(&["switch", "-qc", "topic"]);
    scratch.run(&["comment", "-m", "HIDDEN thread"]);
    scratch.commit("gen/out.py", "HIDDEN\n");
    scratch.commit("logo.png", "HIDDEN\0");
    scratch.commit("model.bin", LFS);
    scratch.commit("huge.txt", "HIDDEN\n".repeat(2_500_000));
    scratch.git(&["update-index", "--add", "--cacheinfo", &format!("160000,{},lib", "1".repeat(40))]);
    scratch.git(&["commit", "-qm", "Add a submodule"]);
    let (sent, unread) = planned(&scratch, &["review"]);
    assert_eq!(unread, json!([DOC, "gen/out.py", "huge.txt", "lib", "logo.png", "model.bin"]));
    assert_sent(&sent, &["is ignored", "is binary", "LFS pointer", "too large", "+1 commit 1111", DOC]);
    assert!(sent.iter().all(|text| !text.contains("HIDDEN") && !text.contains("oid sha256")));
}

#[test]
fn a_linked_file_is_sent_or_named() {
    let scratch = Scratch::new();
    scratch.commit("latin.py", b"Andr\xe9\n");
    scratch.commit("schema.json", LFS);
    scratch.write("draft.txt", "HIDDEN\n");
    scratch.commit(
        DOC,
        format!("{PROPOSAL}\n[a](../latin.py) [b](../schema.json) [c](../draft.txt) [d](gone)\n"),
    );
    let (sent, unread) = planned(&scratch, &["open", DOC]);
    assert_eq!(unread, json!(["draft.txt", "schema.json"]));
    assert_sent(&sent, &["LFS pointer", "not a committed"]);
    assert_sent(&sent[..1], &["1 André"]);
}

#[test]
fn lookups_read_and_search_other_encodings() {
    let mut scratch = Scratch::new();
    let vendor = Vendor::start(&mut scratch);
    scratch.commit("latin.py", b"needle Andr\xe9\n");
    scratch.commit("wide.cs", utf_16("needle wide\n"));
    scratch.start_personas(&["ann"], PROPOSAL);
    let asks = json!({"lookups": ["read wide.cs", "search needle"], "comment": "", "vote": "NONE"});
    vendor.script("ann", &[asks, json!({"comment": "Fine.", "vote": "READY"})]);
    scratch.run(&["turn"]);
    let sent = vendor.requests().pop().unwrap().text;
    assert_sent(&[sent], &["1 needle wide", "latin.py:1: needle André", "wide.cs:1: needle wide"]);
}

#[test]
fn a_summary_typed_into_an_empty_thread_is_named() {
    let scratch = Scratch::new();
    scratch.start(&["READY"]);
    scratch.run(&["comment", "--concern", "-m", "HIDDEN"]);
    let written = scratch.read(DOC);
    scratch.git(&["switch", "-qc", "topic"]);
    scratch.commit("docs/copy.md", &written[..written.find("### ").unwrap()]);
    assert_eq!(planned(&scratch, &["review"]).1, json!(["docs/copy.md"]));
}
