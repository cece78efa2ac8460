//! What never reaches a published page: e-mail addresses, control characters and HTML comments.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::text::safe::without_controls;

const HIDDEN: &str = "(address hidden)";
/// Stands for an `@` that is no address's, until the page is whole.
const KEPT_AT: char = '\u{f8f3}';
/// The endings of systemd's units, whose instances are written like addresses.
const UNITS: [&str; 7] = [".service", ".socket", ".timer", ".target", ".mount", ".path", ".slice"];

/// It matches no sign that HTML escapes, so it is as safe on a page as on plain text.
static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[\p{Latin}0-9._%+-]+@(?:[\p{Latin}0-9-]+\.)+\p{Latin}{2,}").expect("a valid pattern")
});

/// What only looks like an address: an SSH remote, or an image for dense screens such as `logo@2x.png`.
static LOOKALIKE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:git@[a-z0-9.-]+[:/][a-zA-Z0-9~/]|[^@]+@[0-9]x\.(?:png|jpe?g|gif|webp))")
        .expect("a valid pattern")
});

/// One that is left open runs to the end, as in a browser.
static COMMENT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?s)<!--(?:-?>|.*?(?:-->|$))").expect("a valid pattern"));

/// A link definition that leads nowhere, which is how markdown writes a comment.
static BLANK_LINK: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^ {0,3}\[[^\]\n]*\]: +(?:#|<>) .*$").expect("a valid pattern"));

/// Plain text or HTML, without addresses and control characters.
pub fn public(text: &str) -> String {
    let text = without_controls(text);
    if !text.contains('@') {
        return text;
    }
    let hide = |found: &Captures<'_>| {
        let from_there = &text[found.get_match().start()..];
        if LOOKALIKE.is_match(from_there) { &found[0] } else { HIDDEN }.to_owned()
    };
    ADDRESS.replace_all(&text, hide).into_owned()
}

pub fn without_comments(html: &str) -> Cow<'_, str> {
    COMMENT.replace_all(html, "")
}

/// Markdown's source, without what a reader of the rendered text would not see.
pub fn without_any_comments(markdown: &str) -> String {
    BLANK_LINK.replace_all(&without_comments(markdown), "").into_owned()
}

/// Code, in which a login such as `deploy@bastion.example.com` outlasts [`public`]. Still hidden are
/// the `people`'s addresses, and one that stands alone, in angle brackets or after `mailto:`.
pub fn code_as_written(code: &str, people: &[&str]) -> String {
    let keep = |found: &Captures<'_>| {
        let (address, before) = (&found[0], &code[..found.get_match().start()]);
        let is_alone = code.trim() == address && !UNITS.iter().any(|unit| address.ends_with(unit));
        let is_mail = is_alone
            || before.ends_with('<')
            || before.ends_with("mailto:")
            || people.iter().any(|known| known.eq_ignore_ascii_case(address));
        if is_mail { HIDDEN.to_owned() } else { address.replace('@', KEPT_AT.encode_utf8(&mut [0; 4])) }
    };
    if code.contains('@') { ADDRESS.replace_all(code, keep).into_owned() } else { code.to_owned() }
}

/// The last step before a text is published.
pub fn published(text: &str) -> String {
    let text = public(text);
    if text.contains(KEPT_AT) { text.replace(KEPT_AT, "@") } else { text }
}
