//! Finding `@name` in a comment, with the sentence that asks for them.

use crate::text::{markdown, one_line};

pub const ALL: &str = "all";
/// How far from a mention its sentence is looked for.
const REACH: usize = 600;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Mention {
    /// In lower case. It need not be anyone's.
    pub name: String,
    pub sentence: String,
}

pub fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || c == '-' || c == '_'
}

/// Each `@name` with its offset, also those in code and quotes: a cheap first look.
pub fn candidates(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.match_indices('@').filter_map(|(at, _)| {
        let in_word = text[..at]
            .trim_end_matches('_')
            .ends_with(|c: char| c.is_ascii_alphanumeric() || "@/=+".contains(c));
        let rest = &text[at + 1..];
        // Chinese and Japanese set no space after a Latin name.
        let ends_name = |c: char| {
            !is_name_char(c) || (rest.starts_with(|first: char| first.is_ascii()) && c >= '\u{2e80}')
        };
        let name = rest[..rest.find(ends_name).unwrap_or(rest.len())].trim_end_matches(['-', '_']);
        let after = &rest[name.len()..];
        let is_address = after
            .strip_prefix(['/', '.', '@'])
            .is_some_and(|more| more.starts_with(|c: char| c.is_ascii_lowercase()));
        (!in_word && !is_address && !name.is_empty()).then_some((at, name))
    })
}

/// The mentions in the writer's own words, for the names that `wanted` accepts, once each a sentence.
pub fn mentions(body: &str, wanted: impl Fn(&str) -> bool) -> Vec<Mention> {
    if !candidates(body).any(|(_, name)| wanted(&name.to_lowercase())) {
        return Vec::new();
    }
    let mut found = Vec::new();
    for paragraph in markdown::prose(body) {
        let is_verbatim = |at: usize| {
            let place = paragraph.verbatim.partition_point(|range| range.end <= at);
            paragraph.verbatim.get(place).is_some_and(|range| range.contains(&at))
        };
        for (at, name) in candidates(&paragraph.text).filter(|(at, _)| !is_verbatim(*at)) {
            let name = name.to_lowercase();
            if wanted(&name) {
                found.push(Mention { name, sentence: sentence_at(&paragraph.text, at) });
            }
        }
    }
    found.dedup();
    found
}

fn sentence_at(paragraph: &str, at: usize) -> String {
    let from = paragraph.floor_char_boundary(at.saturating_sub(REACH));
    let near = &paragraph[from..paragraph.floor_char_boundary(at + REACH)];
    let ends = near
        .match_indices(['.', '?', '!', '。', '？', '！'])
        .filter(|(end, sign)| !sign.is_ascii() || near[end + 1..].starts_with(' '));
    let ends: Vec<usize> = ends.map(|(end, sign)| end + sign.len()).collect();
    let start = ends.iter().rfind(|end| **end <= at - from).unwrap_or(&0);
    let sentence = &near[*start..*ends.iter().find(|end| **end > at - from).unwrap_or(&near.len())];
    // "Is it safe? @bob" asks with the words around it.
    let only_names = sentence.split_whitespace().all(|word| word.starts_with('@'));
    one_line(if only_names { near } else { sentence }, 2 * REACH)
}
