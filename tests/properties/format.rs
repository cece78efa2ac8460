use comrak::nodes::NodeValue;
use git_discuss::document::{Author, Document, Entry, Kind, Settings, Threshold, Vote, revision_of};
use git_discuss::text::{clean, markdown};
use proptest::prelude::*;

use crate::play::settings;

const PIECES: &[&str] = &[
    "\n",
    "\n\n",
    "\r",
    "\r\n",
    " ",
    "    ",
    "\t",
    "> ",
    "- ",
    "`",
    "```",
    "~~~",
    "\\",
    "|",
    "|-|",
    "---",
    "word",
    "缓存",
    "<",
    ">",
    "<!--",
    "-->",
    "<script>",
    "<b a=\"",
    "\"",
    "![",
    "[",
    "]",
    "]:",
    "(https://x.example/a.png)",
    " https://x.example",
    "[^1]",
    "&",
    "lt;",
    "&amp;",
    "!",
    ":",
    "\u{1b}[2J",
    "\u{202e}",
    "\u{2028}",
    "### ann · READY",
    "VOTE: READY",
    "<!-- entry 01JK3V00000000000000000000 phase=review rev=x -->",
    "<!-- discussion other1 -->",
    "title: x",
    "# ",
    "\u{f8f0}",
];

fn text() -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(PIECES), 0..24).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(crate::seeded(3000))]

    #[test]
    fn the_authors_bytes_stay(
        bom in "\u{feff}?",
        front in prop::sample::select(&["", "---\na: [b\n---\n", "\n---\r\n# c\r\n---\r\n"][..]),
        body in text(),
    ) {
        let source = format!("{bom}{front}{body}");
        let written = Document::adopt(&source, settings()).unwrap().render().unwrap();
        let mut rest = written.chars();
        prop_assert!(source.chars().all(|kept| rest.any(|c| c == kept)) && written.starts_with(&bom));
        let read = Document::parse(&written).unwrap();
        prop_assert_eq!((&read.settings, read.entries.len(), read.typed.len()), (&settings(), 0, 0));
        prop_assert_eq!(read.render().unwrap(), written);
    }

    #[test]
    fn any_body_comes_back_as_one_entry_and_changes_no_vote(
        body in text(),
        name in text(),
        email in text(),
    ) {
        let mut document = Document::adopt("See [x] and [word].\n", settings()).unwrap();
        let authors = [Author::person(&name, &email), Author::participant("bob", Kind::Program)];
        for (author, vote) in authors.iter().zip([None, Some(Vote::Reject)]) {
            document
                .append(
                    Entry::new(author.clone(), "review", "r").with_body(&body).with_vote(vote),
                    jiff::Timestamp::now(),
                )
                .unwrap();
        }
        let written = document.render().unwrap();
        let read = Document::parse(&written).unwrap();
        prop_assert_eq!(&read.entries, &document.entries);
        prop_assert_eq!((&read.entries[1].body, read.typed.len()), (&clean(&body), 0));

        // On a forge, nothing in the body takes effect outside its quote, or as HTML or an image.
        let arena = comrak::Arena::new();
        let root = comrak::parse_document(
            &arena,
            &written[written.find("See [x]").unwrap()..],
            &markdown::options(),
        );
        let count = |wanted: fn(&NodeValue) -> bool| {
            root.descendants().filter(|node| wanted(&node.data().value)).count()
        };
        prop_assert_eq!(
            root.children().filter(|node| matches!(node.data().value, NodeValue::Heading(_))).count(),
            3
        );
        prop_assert_eq!(
            count(|value| matches!(value, NodeValue::HtmlBlock(_) | NodeValue::HtmlInline(_))),
            6
        );
        prop_assert_eq!(
            count(|value| matches!(value, NodeValue::Image(_) | NodeValue::FootnoteDefinition(_))),
            0
        );
        prop_assert!(
            root.first_child()
                .unwrap()
                .descendants()
                .all(|node| !matches!(node.data().value, NodeValue::Link(_)))
        );
    }

    #[test]
    fn settings_come_back_as_written(
        names in prop::collection::btree_set("[a-z][a-z0-9_-]{0,4}|null|no|7", 0..4),
        context in prop::collection::vec("[a-z*/{},: #]{1,8}", 0..3),
    ) {
        let wanted = Settings { participants: names.into_iter().collect(), context, ..settings() };
        let written = Document::adopt("Text.\n", wanted.clone()).unwrap().render().unwrap();
        // The comment takes the block off the quick path and through the YAML parser.
        for form in [written.clone(), written.replace("discuss:", "discuss: # by hand")] {
            prop_assert_eq!(&Document::parse(&form).unwrap().settings, &wanted);
        }
    }
}

#[test]
fn code_in_a_body_is_stored_as_it_is() {
    let mut document = Document::adopt("", settings()).unwrap();
    let entry = Entry::new(Author::agent(), "review", "r")
        .with_body("`Vec<T>` or Vec<T>\n\n```\nvec![a[0]: <b>]\n```");
    assert!(
        document
            .append(entry, jiff::Timestamp::now())
            .unwrap()
            .raw
            .contains("> `Vec<T>` or Vec&lt;T>\n>\n> ```\n> vec![a[0]: <b>]\n")
    );
}

#[test]
fn the_revision_is_the_documented_hash() {
    // printf 'a\n\nb\n' | sha256sum
    assert_eq!(revision_of("\na \t\r\n\rb\n\n"), "770423513bd0765c18e500000baec919");
}

#[test]
fn thresholds_are_exact() {
    for (written, needed) in [
        ("2/3", 200),
        ("0.67", 200),
        ("67%", 200),
        ("66.7 %", 200),
        ("0.66", 198),
        ("0.7", 210),
        (".5", 150),
        ("1", 300),
        ("33%", 100),
    ] {
        assert_eq!(written.parse::<Threshold>().unwrap().needed(300), needed, "{written}");
    }
    assert!(
        ["0", "3/2", "1/0", "67", "-1", "most", ""]
            .iter()
            .all(|written| written.parse::<Threshold>().is_err())
    );
}
