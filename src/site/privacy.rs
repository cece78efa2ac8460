//! What never reaches a published page: e-mail addresses, control characters and HTML comments.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::text::safe::without_controls;

const HIDDEN: &str = "(address hidden)";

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
