//! A formatter's wrapping changes no concern and no count.

use git_discuss::document::{Concern, Document, Entry, Evidence, Passage, Severity, Vote};
use git_discuss::text::{markdown, one_line};
use proptest::prelude::*;

use crate::play::{speaker, start, state};

/// Many of these would mean something else at the start of a line.
const WORDS: &[&str] = &[
    "tenant",
    "key",
    "The",
    "cache.",
    "-",
    "+",
    "1.",
    "#",
    "###",
    ">",
    "**Fix:**",
    "**Blocker",
    "CONCERN:",
    "VOTE:",
    "READY",
    "`a b`",
    "Map<K>",
    "{x}",
    "缓存",
    "=",
    "---",
    "<!--",
    "-->",
];

fn sentence() -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(WORDS), 0..20)
        .prop_map(|words| format!("So {} ends.", words.join(" ")))
}

fn concern() -> impl Strategy<Value = Concern> {
    (sentence(), sentence(), sentence(), sentence(), prop::sample::select(&Severity::ALL[..])).prop_map(
        |(text, detail, more, fix, severity)| Concern {
            text,
            severity,
            detail: format!("{detail}\n\n{more}"),
            passage: Some(Passage { quote: fix.clone(), near: None }),
            fix,
            evidence: vec![Evidence { quote: "let a = b;".to_owned(), ..Evidence::at("src/a.rs:1") }],
            ..Concern::default()
        },
    )
}

/// The thread as a formatter that knows none of our comments writes it. Width 0 joins the lines.
fn formatted(text: &str, width: usize) -> String {
    let (head, thread) = text.split_at(text.find("<!-- discussion").unwrap());
    let mut options = markdown::options();
    options.render.width = if width == 0 { 10_000 } else { width };
    head.to_owned() + &comrak::markdown_to_commonmark(thread, &options)
}

fn essence(document: &Document) -> String {
    let now = state(document);
    let words = |text: &str| one_line(&text.replace(|c: char| !c.is_alphanumeric(), " "), usize::MAX);
    let concerns = now.concerns.all().iter().map(|concern| {
        let texts = [&concern.text, &concern.detail, &concern.fix].map(|text| words(text));
        (concern.id.clone(), concern.severity, texts, concern.evidence.clone())
    });
    let votes = now.standings().iter().map(|vote| (vote.entry.author.clone(), vote.vote)).collect::<Vec<_>>();
    format!("{:?}", (concerns.collect::<Vec<_>>(), votes, document.typed.len()))
}

proptest! {
    #![proptest_config(crate::seeded(400))]

    #[test]
    fn no_wrapping_changes_a_concern_or_a_count(
        replies in prop::collection::vec((0..6_usize, sentence(), prop::collection::vec(concern(), 0..3)), 1..4),
        typed in sentence(),
        widths in prop::collection::vec(prop_oneof![Just(0), 20..100_usize], 1..3),
    ) {
        let mut document = start();
        for (who, remark, concerns) in replies {
            let entry = Entry { concerns, ..Entry::new(speaker(who), "review", &document.revision) };
            let entry = entry.with_body(&format!("{remark}\nCONCERN: {typed}")).with_vote(Some(Vote::Changes));
            document.append(entry, jiff::Timestamp::UNIX_EPOCH).unwrap();
        }
        let mut text = document.render().unwrap();
        for width in widths {
            text = formatted(&text, width);
            let read = Document::parse(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));
            prop_assert_eq!(essence(&read), essence(&document), "{}", text);
        }
    }
}
