//! The discussion file: adopting, reading, appending and merging.

use comrak::nodes::NodeValue;
use git_discuss::document::{
    self, Author, Concern, Document, Entry, Id, Kind, Passage, Settings, Vote, revision_of,
};
use git_discuss::text::{clean, markdown, one_line};

const PROPOSAL: &str = "# Title\n\nText.\n";
const THREAD: &str = "7m2xq4";

fn settings() -> Settings {
    Settings {
        format: 2,
        thread: THREAD.into(),
        template: "review".into(),
        participants: vec!["ann".into()],
        phase: "review".into(),
        status: "open".into(),
        ..Settings::default()
    }
}

fn append(document: &mut Document, author: Author, body: &str, key: &str) {
    let blank = Entry { id: Id::derived(&[key]), ..Entry::new(author, "review", &document.revision) };
    let now = jiff::Timestamp::from_second(1_800_000_000).unwrap();
    document.append(blank.with_body(body).with_vote(Some(Vote::Changes)), now).unwrap();
}

fn ann() -> Author {
    Author::participant("ann", Kind::Program)
}

fn entries(document: &Document) -> Vec<Entry> {
    document.entries.iter().map(|entry| Entry { raw: String::new(), ..entry.clone() }).collect()
}

/// What we write we can read, to the same result, and would write again the same.
fn round_trip(document: &Document) -> String {
    let text = document.render().expect("it can be written");
    let again = Document::parse(&text).unwrap_or_else(|error| panic!("{error:?} in our own {text:?}"));
    assert_eq!(again.proposal(), document.proposal(), "the proposal, in {text:?}");
    assert_eq!(again.revision, document.revision, "the revision, in {text:?}");
    assert_eq!(
        again.settings,
        Settings { format: 2, ..document.settings.clone() },
        "the settings, in {text:?}"
    );
    assert_eq!(entries(&again), entries(document), "the entries, in {text:?}");
    assert_eq!(again.typed.is_empty(), document.typed.is_empty(), "typed text, in {text:?}");
    assert_eq!(again.render().unwrap(), text, "a second write");
    text
}

/// A file is refused, or else it takes one more entry and keeps all that it had.
pub fn file(source: &str) {
    let mut document = match Document::parse(source) {
        Ok(document) => document,
        // A new thread's id is random, so that no document holds it beforehand.
        Err(_) if Document::is_discussion(source) || source.contains(THREAD) => return,
        Err(_) => {
            let Ok(document) = Document::adopt(source, settings()) else { return };
            let mut kept = document.render().expect("it can be written").into_bytes().into_iter();
            let is_kept = source.bytes().all(|byte| kept.any(|other| other == byte));
            assert!(is_kept || source.to_lowercase().contains("discuss"), "a byte of the author's is gone");
            document
        }
    };
    document.title("file.md");
    // As at any write, typed text becomes comments.
    for (place, typed) in std::mem::take(&mut document.typed).iter().enumerate() {
        let Ok((body, _)) = document::typed::split_vote(&typed.text) else { return };
        append(&mut document, ann(), &body, &format!("{place} {source}"));
    }
    append(&mut document, ann(), "One more.", source);
    document.settings.status = "accepted".into();
    round_trip(&document);
}

/// Any text comes back as a body and as a concern, and takes no effect beyond those. A person's name and address
/// may stand before it, each ended by NUL.
pub fn body(input: &str) {
    let (author, text) = match input.splitn(3, '\0').collect::<Vec<_>>()[..] {
        [name, email, text] => (Author::person(name, email), text),
        _ => (ann(), input),
    };
    let mut document = Document::adopt(PROPOSAL, settings()).unwrap();
    append(&mut document, author, text, "first");
    let line = one_line(text, 200);
    let concern = Concern {
        detail: clean(text).trim_start().to_owned(),
        passage: Some(Passage { quote: line.clone(), near: None }),
        ..Concern::plain(&line)
    };
    let concerns = Vec::from_iter((!line.is_empty()).then_some(concern));
    let last = Entry { id: Id::derived(&["second"]), concerns, ..Entry::new(ann(), "review", "r") };
    document.append(last.with_body("Last."), jiff::Timestamp::UNIX_EPOCH).unwrap();
    assert_eq!(document.entries[0].body, clean(text));
    let written = round_trip(&document);

    let (arena, thread) = (comrak::Arena::new(), &written[written.find("## Discussion").unwrap()..]);
    let root = comrak::parse_document(&arena, thread, &markdown::options());
    let headings = root.children().filter(|node| matches!(node.data().value, NodeValue::Heading(_)));
    assert_eq!(headings.count(), 3, "a forge would show other entries: {thread:?}");
    let is_live = |value: &NodeValue| {
        use NodeValue::{FootnoteDefinition, HtmlBlock, HtmlInline, Image};
        matches!(value, HtmlBlock(_) | HtmlInline(_) | Image(_) | FootnoteDefinition(_))
    };
    let live = root.descendants().filter(|node| is_live(&node.data().value));
    assert_eq!(
        live.count(),
        3,
        "more than the entries' and the thread's last lines is HTML or an image: {thread:?}"
    );
}

/// The input is the proposal of the base, of ours and of theirs, between NULs. Each also is a comment.
pub fn merge(input: &str) {
    let [base, ours, theirs] = input.splitn(3, '\0').collect::<Vec<_>>()[..] else { return };
    let Ok(mut ancestor) = Document::adopt(PROPOSAL, settings()) else { return };
    if input.contains(THREAD) || ancestor.set_proposal(base).is_err() {
        return;
    }
    append(&mut ancestor, ann(), base, "base");
    let side = |proposal: &str, key: &str| {
        let mut side = ancestor.clone();
        side.set_proposal(proposal).ok()?;
        append(&mut side, ann(), proposal, key);
        Some((round_trip(&side), side))
    };
    let (Some((our_text, ours)), Some((their_text, theirs))) = (side(ours, "ours"), side(theirs, "theirs"))
    else {
        return;
    };
    let base_text = round_trip(&ancestor);
    let merged = |one: &str, other: &str| {
        let merged = document::merge::merge(&base_text, one, other, |_| None);
        // Git takes a text with NUL for binary, and merges none.
        assert!(merged.is_ok() || their_text.contains('\0'), "sound sides do not merge");
        merged.ok().flatten().inspect(|merged| assert!(merged.render().unwrap().starts_with("---")))
    };
    let (Some(there), Some(back)) = (merged(&our_text, &their_text), merged(&their_text, &our_text)) else {
        return;
    };

    let mut union = [entries(&ours), entries(&theirs)].concat();
    union.sort_by_key(|entry| entry.id);
    union.dedup();
    assert_eq!((entries(&there.document), entries(&back.document)), (union.clone(), union));
    assert_eq!(there.conflicted, back.conflicted, "a conflict in one direction only");
    if !there.conflicted {
        round_trip(&there.document);
        assert_eq!(there.document.revision, back.document.revision, "the directions differ");
    }
    let unopposed = merged(&base_text, &their_text).unwrap();
    assert!(!unopposed.conflicted, "a conflict with a side that changed nothing");
    assert_eq!(unopposed.document.revision, revision_of(theirs.proposal()));
}
