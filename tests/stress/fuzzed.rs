//! Inputs with which the fuzzer once broke an invariant.

use crate::invariants::{body, catalog, file, merge, prose, reply};

#[test]
fn a_url_does_not_swallow_the_escape_of_html() {
    body("http://x/<img src=y>");
    body("www.example.com</think>");
}

#[test]
fn an_address_with_a_control_character_stays_one_voter() {
    body("Pat\0a \u{1} b\0Fine.");
}

#[test]
fn a_proposal_with_a_nul_survives_a_merge() {
    merge("a\0b\0c\0d");
}

#[test]
fn a_quoted_footnote_mentions_nobody() {
    prose("[^a]\n[^a]:@a");
}

#[test]
fn what_is_built_in_holds_every_invariant() {
    for text in [include_str!("../../templates/feature.md"), include_str!("../../templates/demo/proposal.md")]
    {
        [body, catalog, file, prose, reply].iter().for_each(|invariant| invariant(text));
    }
}

#[test]
fn toml_front_matter_may_end_in_a_space() {
    file("+++\na = 1\n+++\u{a0}");
}

#[test]
fn what_ends_a_code_span_from_within_is_escaped() {
    body("`\n<!--`");
    body("[^a] `x\n[^a]: y\n`");
}
