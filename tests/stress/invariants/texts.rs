//! Templates and personas, mentions and citations, and replies.

use git_discuss::archive::citations::citations;
use git_discuss::catalog::Persona;
use git_discuss::panel::reply::{Reply, comment_so_far};
use git_discuss::rules::Template;
use git_discuss::rules::mentions::{is_name_char, mentions};
use git_discuss::text::clean;
use git_discuss::text::passage::Words;
use git_discuss::text::safe::{fenced, is_control};
use serde_json::json;

/// A template or a persona means the same with a byte order mark and with Windows line ends.
pub fn catalog(source: &str) {
    let meaning = |source: &str| {
        let template = Template::parse(source).ok();
        assert!(template.as_ref().is_none_or(|template| !template.phases.is_empty()));
        format!("{template:?} {:?}", Persona::parse(source, None).ok())
    };
    let plain = meaning(source);
    if !source.contains(['\r', '\u{feff}']) {
        assert_eq!(meaning(&format!("\u{feff}{source}")), plain, "with a byte order mark");
        assert_eq!(meaning(&source.replace('\n', "\r\n")), plain, "with CRLF");
    }
}

/// Mentions and citations point into the text, and the same text as code or as a quote has none.
pub fn prose(input: &str) {
    let text = clean(input);
    assert_eq!(clean(&text), text, "cleaning twice");
    for mention in mentions(&text, |_| true) {
        assert!(mention.name.starts_with(is_name_char), "{mention:?}");
        assert!(!mention.sentence.contains(|c| c == '\n' || is_control(c)), "{mention:?}");
    }
    let mut end = 0;
    for cited in citations(&text) {
        assert!(text[end..cited.end].contains(cited.path), "{cited:?}");
        end = cited.end;
    }
    let words = Words::of(&text);
    for (line, quote) in text.lines().enumerate().take(3) {
        for run in words.find(quote).iter().chain(&words.on_line(line)) {
            let followed = words.follow(quote, &words.surroundings(run, false));
            assert!(followed.is_none_or(|run| words.lines(&run).end <= words.line_count()));
        }
    }
    let code = fenced(&text, "");
    assert_eq!(citations(&code), []);
    assert_eq!(mentions(&code, |_| true), []);
    let quoted: String = text.lines().map(|line| format!("> {line}\n")).collect();
    assert_eq!(mentions(&quoted, |_| true), []);
}

/// No vote is guessed, and any text as a comment comes back whole, however the reply is wrapped.
pub fn reply(printed: &str) {
    comment_so_far(printed);
    if let Ok(reply) = Reply::parse(printed) {
        let is_named = |word: &str| printed.to_uppercase().contains(word) || printed.contains("\\u");
        assert!(reply.vote.is_none_or(|vote| is_named(vote.word())), "{reply:?}");
        assert!(reply.concerns.len() <= 100 && !reply.comment.contains(is_control), "{reply:?}");
    }

    let object = json!({"comment": printed, "vote": "REJECT"}).to_string();
    let meant = Reply { comment: clean(printed), vote: "REJECT".parse().ok(), ..Reply::default() };
    for (before, after) in [("", ""), ("Here it is:\n```json\n", "\n```\n"), ("<think>Well.</think>", "")] {
        assert_eq!(Reply::parse(&format!("{before}{object}{after}")).as_ref().ok(), Some(&meant));
    }
    assert_eq!(comment_so_far(&object), meant.comment);
    for cut in [object.len() / 2, object.len() - 1] {
        let partial = &object[..object.floor_char_boundary(cut)];
        assert!(Reply::parse(partial).is_err(), "a cut-off reply was taken: {partial:?}");
    }
}
