//! The ways in which teams write a record.

use super::place;
use super::read::Record;
use super::standing::Standing;

fn standing(text: &str) -> &'static str {
    match Record::read("adr/1.md", text, None).status().map(|status| status.standing) {
        None => "none",
        Some(Standing::Open) => "open",
        Some(Standing::InForce) => "in force",
        Some(Standing::Ended(status)) => status,
        Some(Standing::Unknown) => "unknown",
    }
}

#[test]
fn a_status_is_read_in_its_authors_words() {
    for (words, meant) in [
        ("**Accepted** (tracked in [#9](x))", "in force"),
        ("✅ Approved.", "in force"),
        ("imlpemented", "in force"),
        ("Accepted, pending implementation", "in force"),
        ("Accepted (replaces the deprecated ADR 3)", "in force"),
        ("Accepted\n\nSupersedes [1. Old](1.md)", "in force"),
        ("Accepted. The other option was\nrejected for its cost.", "in force"),
        ("Accepted\n\nPartially superseded by ADR 4", "in force"),
        ("Proposed → Accepted", "in force"),
        ("2020-01-02 Proposed\n2020-02-03 Accepted", "in force"),
        ("- [ ] Proposed\n- [x] Accepted\n- [ ] Rejected", "in force"),
        ("<!-- pick\none -->\nIn review", "open"),
        ("Not yet accepted", "open"),
        ("Proposed\n\nWas partially implemented in 0.35", "open"),
        ("Accepted\n\nSuperceded by [2. Partial reads](2.md)", "superseded"),
        ("Accepted, superseded by [the new one](new.md)", "superseded"),
        ("Accepted and later replaced", "superseded"),
        ("~~Accepted~~ Deprecated", "deprecated"),
        ("Accepted\n\n> This decision has been superseded by ADR 9.", "superseded"),
        ("No longer valid", "deprecated"),
        ("Not accepted", "rejected"),
        ("Won't do", "rejected"),
        ("Abandoned", "withdrawn"),
        ("Parked by the board", "unknown"),
        ("> Write \"accepted\" here once it is agreed.\n\n{Deprecated|Proposed|Accepted}", "unknown"),
        ("Proposed, Accepted, Rejected, Deprecated", "unknown"),
    ] {
        assert_eq!(standing(&format!("# Queue\n\n## Status\n\n{words}\n\n## Context\n")), meant, "{words}");
    }
}

#[test]
fn a_status_is_found_wherever_it_stands_and_nowhere_else() {
    for (text, meant) in [
        ("---\r\nbroken: \"yaml\r\nStatus: 'rejected' # why\r\n---\r\n# Queue\r\n", "rejected"),
        ("+++\nstatus = \"rejected\" # why\n+++\n# Queue\n", "rejected"),
        ("Queue\n=====\n\nStatus\n------\nRejected\n", "rejected"),
        ("# Queue\n\n**Status:** Rejected | **Date:** 2020-01-02\n", "rejected"),
        ("# Queue\n\n## 2. Status: Rejected\n", "rejected"),
        ("# Queue\n\n| | |\n|-|-|\n| Status | Approved |\n| Superseded by | N/A |\n", "in force"),
        ("# Queue\n\n| | |\n|-|-|\n| Status | Approved |\n| Superseded by | ADR 7 |\n", "superseded"),
        ("---\nstatus: accepted\n---\n# Queue\n\n## Status\n\nWithdrawn\n", "withdrawn"),
        ("# Queue [DEPRECATED]\n", "deprecated"),
        ("## Summary\n\nText.\n\n*Note:* this RFC has been superseded by RFC 9.\n", "superseded"),
        ("## This RFC was approved, but part of it later **withdrawn**\n", "none"),
        ("# Queue\n\nDeprecated options go away.\n\n- [Deprecated](#deprecated)\n", "none"),
        ("# Queue\n\n```\nStatus: rejected\n```\n\n## Fields\n\n- status: closed\n", "none"),
    ] {
        assert_eq!(standing(text), meant, "{text}");
    }
}

#[test]
fn a_date_is_the_records_own() {
    for (text, day) in [
        ("Date: 2019-3-4", "2019-03-04"),
        ("---\ndate: 2019-03-04T23:00:00-08:00\n---", "2019-03-04"),
        ("- Start Date: Sep 5th, 2023", "2023-09-05"),
        ("## Status\n\nAccepted on 20-Aug-2021", "2021-08-20"),
        ("## Changelog\n\n- 23-06-2018: fixes\n- 07-06-2018: draft", "2018-06-07"),
        ("## Changelog\n\n- 06/07/2018: draft\n- 06/23/2018: fixes", "2018-06-07"),
        ("* Date revised: 2023-03-08\n* Date started 2022-11-11", "2022-11-11"),
        ("## Changelog\n\n### November 2nd 2018\n\nA draft.", "2018-11-02"),
        ("Date: 06/07/2018", ""),
        ("Date: yyyy-mm-dd\n\n## Context\n\nOn 2019-03-04 it broke.", ""),
    ] {
        let date = Record::read("adr/1.md", text, None).date();
        assert_eq!(date.map(|date| date.to_string()).unwrap_or_default(), day, "{text}");
    }
}

#[test]
fn title_summary_deciders_and_successor() {
    let text = "* Deciders: [Ann](x), Bob\n* Status: superseded by [two]\n\n## Context and Problem Statement\n\n\
        Slow.\n\n## Decision\n\n<!-- hint -->\n![x](x.png)\n\nWe **will**:\n\n- queue\n- [retry](r.md)\n\n[two]: 2.md\n";
    let record = Record::read("adr/adr-001-one-queue.md", text, None);
    assert_eq!(record.title(), "One queue");
    assert_eq!(record.summary(), "We will: queue; retry");
    assert_eq!(record.deciders(), ["Ann", "Bob"]);
    assert_eq!(record.status().and_then(|status| status.successor).as_deref(), Some("2.md"));
    assert_eq!(Record::read("a.md", "---\ntitle: one-queue\n---\n# One Queue\n", None).title(), "One Queue");
}

#[test]
fn records_are_known_by_their_place() {
    let records = [
        "docs/ADR/1.md",
        "decisions/team/2-pod-template.md",
        "x/adr-012-a.md",
        "adr/7-a/README.md",
        "n/a.md",
    ];
    let others =
        ["adr/README.md", "adr/0000-template.md", "adrift/1.md", "node_modules/x/adr/1.md", "notes/a.md"];
    assert_eq!(records.map(|path| place::is_record(path, Some("n"))), [true; 5]);
    assert_eq!(others.map(|path| place::is_record(path, Some("n"))), [false; 5]);
    let keps = [
        "keps/a/7-b/README.md",
        "keps/8-c.md",
        "keps/a/7-b/v2.md",
        "keps/a/7-b/1-c/README.md",
        "keps/a/README.md",
    ];
    assert_eq!(keps.map(|path| place::is_record(path, None)), [true, true, false, false, false]);
}

proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn any_text_can_be_read(text in r#"(\n|\r\n|\n\n|---\n|\+\+\+\n|#{1,2} |Status|status|Date|title|Decision|Superseded by |accepted|<!--|-->|~~|\*\*|[é：|:="'`\[\]()\\> -]|2020|1){0,40}"#) {
        let record = Record::read("adr/1.md", &text, Some(&text));
        let _ = (record.status(), record.date(), record.deciders(), record.summary());
        assert!(!record.title().contains('\n'));
        for at in record.status_lines().into_iter().filter_map(|line| line.at) {
            assert!(text.get(at).is_some_and(|value| !value.contains(['\n', '\r'])));
        }
    }
}
