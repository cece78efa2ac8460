//! Finding secrets in a text of any language, and putting a mark in their place.
//!
//! Only a literal is ever masked, and never a line end. No pattern is compiled, since that alone
//! would take longer than a turn's other work.

mod keys;
mod literals;
mod manifests;
mod names;
mod scan;
mod shape;
mod tokens;
mod urls;
mod values;

pub const MASK: &str = "[masked]";

/// Lines keep their numbers and their ends, so a line of the result stands for that of `text`.
pub fn mask(text: &str) -> String {
    let mut secrets = Vec::new();
    for find in [keys::find, tokens::find, urls::find, values::find, manifests::find] {
        secrets.extend(find(text));
    }
    secrets.sort_by_key(|secret| secret.start);
    let mut masked = String::with_capacity(text.len());
    let mut copied = 0;
    for (index, secret) in secrets.iter().enumerate() {
        if index == 0 || secret.start > copied {
            masked.extend([&text[copied..secret.start], MASK]);
        }
        copied = copied.max(secret.end);
    }
    masked + &text[copied..]
}
