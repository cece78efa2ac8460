//! Hiding which vendor said what, as models favour their own kind.

use crate::rules::mentions::candidates;

const ALIASES: [(&str, &str); 3] =
    [("claude", "panelist-1"), ("gpt", "panelist-2"), ("gemini", "panelist-3")];

pub fn is_alias(name: &str) -> bool {
    ALIASES.iter().any(|(_, alias)| *alias == name)
}

pub fn alias(name: &str) -> &str {
    ALIASES.iter().find(|(vendor, _)| *vendor == name).map_or(name, |(_, alias)| alias)
}

/// Replaces mentions of the vendors' own models.
pub fn hide_vendors(text: &str) -> String {
    let (mut hidden, mut copied) = (String::new(), 0);
    for (at, name) in candidates(text) {
        let lowered = name.to_lowercase();
        if alias(&lowered) != lowered {
            hidden.extend([&text[copied..=at], alias(&lowered)]);
            copied = at + 1 + name.len();
        }
    }
    hidden + &text[copied..]
}

/// Gives the aliases in a reply their real names back.
pub fn reveal_vendors(text: &str) -> String {
    ALIASES.iter().fold(text.to_owned(), |text, (vendor, alias)| {
        text.replace(alias, vendor).replace(&alias.replacen('p', "P", 1), vendor)
    })
}
