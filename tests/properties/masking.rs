//! Masking hides secrets, and leaves code and line ends alone.

use git_discuss::text::lines;
use git_discuss::text::secrets::{MASK, mask};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

/// One line of code each.
const KEPT: &str = include_str!("../fixtures/masking-kept.txt");
/// Each line has a made-up secret in `«»`, broken up by `·` so that no scanner takes it for a real one.
const HIDDEN: &str = include_str!("../fixtures/masking-hidden.txt");

/// A marked text as it is written, and as it should be sent.
fn written_and_sent(marked: &str) -> (String, String) {
    let parts = marked.split(['«', '»']).enumerate();
    let sent = parts.map(|(index, part)| if index % 2 == 1 { MASK } else { part }).collect();
    (marked.replace(['«', '»', '·'], ""), sent)
}

#[track_caller]
fn assert_masks(marked: &str) {
    let (written, sent) = written_and_sent(marked);
    assert_eq!(mask(&written), sent);
}

fn key_mark(which: &str) -> String {
    format!("-----{which} RSA {} KEY-----", "PRIVATE")
}

#[test]
fn code_and_placeholders_stay() {
    KEPT.lines().for_each(assert_masks);
}

#[test]
fn only_the_secret_of_a_line_is_hidden() {
    HIDDEN.lines().for_each(assert_masks);
}

#[test]
fn a_key_is_hidden_line_by_line_however_it_is_written() {
    let full = format!("«{}»", "q8Zr4Lw9·Xk2V+7T/".repeat(4));
    for glue in ["\n", "\r\n", "\r", "\\n", "\\n\" +\n    \"", "\n# ", " "] {
        assert_masks(&[&key_mark("BEGIN"), &full, &full, "«Zm9v»", &key_mark("END"), "after"].join(glue));
    }
    assert_masks(&format!("{}\nProc-Type: 4,ENCRYPTED\n\n{full}\nand no end", key_mark("BEGIN")));
}

#[test]
fn code_between_the_marks_of_a_key_stays() {
    for code in ["def load(path):\n    os.system(\"curl \" + path)", "reboot", "wipeAllDisks2()"] {
        assert_masks(&format!("A = \"{}\"\n{code}\nB = \"{}\"\n", key_mark("BEGIN"), key_mark("END")));
    }
}

#[test]
fn a_value_may_stand_on_another_line_than_its_name() {
    assert_masks("- name: DB_PASSWORD\n  value: «hun·ter2x»\n");
    assert_masks("api_key =\n    \"«q8Z·r4Lw9Xk2·Vb7Tn»\"\n");
    assert_masks("token: >-\n  «q8Z·r4Lw9Xk2·Vb7Tn»\n");
    assert_masks("[db]\npassword = «hun·ter2»\n");
    assert_masks(
        "data:\n  a: «aGV·sbG8gd29y»\nkind: Secret\n---\nkind: ConfigMap\ndata:\n  a: aGVsbG8gd29y\n",
    );
}

#[test]
fn a_bare_word_is_a_password_unless_the_text_uses_it_as_a_variable() {
    assert_masks("def login(entered):\n    password = entered\n");
    assert_masks("password = «swo·rdfish»\r\nold_password: «swo·rdfish»\nurl = pg://app:«swo·rdfish»@db\n");
}

fn fragments() -> impl Strategy<Value = String> {
    let lines = HIDDEN.lines().map(|line| written_and_sent(line).0);
    let words: Vec<String> = lines
        .flat_map(|line| line.split_inclusive([' ', '=', ':', '"']).map(str::to_owned).collect::<Vec<_>>())
        .chain([key_mark("BEGIN"), key_mark("END")])
        .collect();
    let piece = prop_oneof![prop::sample::select(words), "[\r\n\\\\\"'`é缓 =:>@]{1,2}"];
    prop::collection::vec(piece, 0..40).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(14), failure_persistence: None, ..Config::with_cases(2000) })]

    #[test]
    fn lines_keep_their_numbers_and_ends(text in fragments()) {
        let ends = |text: &str| -> Vec<String> {
            lines(text).map(|line| text[line.start + line.text.len()..line.next].to_owned()).collect()
        };
        prop_assert_eq!(ends(&mask(&text)), ends(&text));
    }

    #[test]
    fn a_drawn_token_is_hidden_wherever_it_stands(
        prefix in prop::sample::select(&["ghp_", "glpat-", "sk-ant-", "AIza", "hf_", "npm_", "xoxb-", "hvs."]),
        rest in "[A-Za-z0-9]{36}",
        (before, after) in prop::sample::select(&[("f(\"", "\")"), ("Use ", "."), ("X=", "\r\n"), ("a\\n", "")]),
    ) {
        assert_masks(&format!("{before}«{prefix}{rest}»{after}"));
    }
}
