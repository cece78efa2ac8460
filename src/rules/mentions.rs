//! Finding `@name` in a comment, with the question that is put to them.

use std::borrow::Cow;
use std::ops::Range;

use super::maps::HashMap;
use crate::document::Entry;
use crate::text::{markdown, one_line};

pub const ALL: &str = "all";
/// The most bytes of a callout on either side of its mention. The thread has the rest.
const REACH: usize = 2000;
const LONGEST_ADDRESS: usize = 200;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Mention {
    /// In lower case. It need not be anyone's.
    pub name: String,
    pub sentence: String,
}

pub fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || c == '-' || c == '_'
}

/// Each `@name` with its offset, also those in code and quotes: a cheap first look. A person's may be
/// longer than any participant's, such as `@dana.lee` or `@dana@example.com`.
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
        let goes_on = |signs: &[char]| {
            after.strip_prefix(signs).is_some_and(|more| more.starts_with(|c: char| c.is_ascii_lowercase()))
        };
        if in_word || name.is_empty() || goes_on(&['/']) {
            return None;
        }
        let near = &rest[..rest.floor_char_boundary(LONGEST_ADDRESS)];
        let end = near.find(|c: char| ends_name(c) && !".+@".contains(c)).unwrap_or(near.len());
        let long = near[..end].trim_end_matches(['-', '_', '.', '+', '@']);
        let is_address = long.split_once('@').is_some_and(|(_, host)| host.contains('.'));
        Some((at, if is_address || goes_on(&['.', '@']) { long } else { name }))
    })
}

/// The mentions in the writer's own words, for the names that `wanted` accepts, once each a question.
pub fn mentions(body: &str, wanted: impl Fn(&str) -> bool) -> Vec<Mention> {
    if !candidates(body).any(|(_, name)| wanted(&name.to_lowercase())) {
        return Vec::new();
    }
    let words = Words::of(body);
    let mut asked_until: HashMap<&str, usize> = HashMap::default();
    let mut found = Vec::new();
    for (place, named) in words.names.iter().enumerate().filter(|(_, named)| wanted(&named.name)) {
        if asked_until.get(named.name.as_str()).is_none_or(|end| *end <= named.at) {
            let question = words.question(place);
            asked_until.insert(&named.name, question.end);
            found.push(Mention {
                name: named.name.clone(),
                sentence: one_line(&words.text[question], usize::MAX),
            });
        }
    }
    found
}

/// All the words of a comment in which someone may be mentioned.
pub(super) fn spoken(entry: &Entry) -> Cow<'_, str> {
    let listed = entry.concerns.iter().flat_map(|concern| [&concern.text, &concern.detail, &concern.fix]);
    let listed: String = listed
        .filter(|text| text.contains('@') && !entry.body.contains(*text))
        .flat_map(|text| [text, "\n\n"])
        .collect();
    if listed.is_empty() { Cow::Borrowed(&entry.body) } else { Cow::Owned(listed + &entry.body) }
}

/// A comment's own words, with a line for each paragraph.
struct Words {
    text: String,
    names: Vec<Named>,
}

struct Named {
    name: String,
    at: usize,
    /// The sentence speaks to them, and not only of them.
    is_addressed: bool,
}

impl Words {
    fn of(body: &str) -> Self {
        let mut words = Self { text: String::new(), names: Vec::new() };
        for paragraph in markdown::prose(body) {
            let is_verbatim = |at: usize| {
                let place = paragraph.verbatim.partition_point(|range| range.end <= at);
                paragraph.verbatim.get(place).is_some_and(|range| range.contains(&at))
            };
            for (at, name) in candidates(&paragraph.text).filter(|(at, _)| !is_verbatim(*at)) {
                let before = paragraph.text[..at].trim_end();
                let after = &paragraph.text[at + 1 + name.len()..];
                words.names.push(Named {
                    name: name.to_lowercase(),
                    at: words.text.len() + at,
                    is_addressed: !before.ends_with(char::is_alphanumeric) || after.starts_with([',', ':']),
                });
            }
            words.text.extend([&paragraph.text, "\n"]);
        }
        words
    }

    /// A question runs from its mention's sentence until the writer turns to someone else. It takes in
    /// the start of its paragraph, unless that was said to someone else.
    fn question(&self, place: usize) -> Range<usize> {
        let Named { name, at, .. } = &self.names[place];
        let from = self.text.floor_char_boundary(at.saturating_sub(REACH));
        let until = self.text.floor_char_boundary(at + REACH);
        let near = &self.text[from..until];
        let ends: Vec<usize> = near
            .match_indices(['.', '?', '!', '。', '？', '！', '\n'])
            .filter(|(end, sign)| !".?!".contains(sign) || near[end + 1..].starts_with(' '))
            .map(|(end, sign)| from + end + sign.len())
            .collect();
        let sentence_start = |at: usize| ends.iter().rfind(|end| **end <= at).map_or(from, |end| *end);
        let sentence = sentence_start(*at)..ends.iter().find(|end| *end > at).map_or(until, |end| *end);
        let paragraph = self.text[from..*at].rfind('\n').map_or(from, |end| from + end + 1);

        let is_another = |other: &&Named| other.is_addressed && other.name != *name;
        let earlier = self.names[..place].iter().rev().take_while(|other| other.at >= paragraph);
        let follows_another = earlier.filter(is_another).any(|other| other.at < sentence.start);
        let later = self.names[place..].iter().take_while(|other| other.at < until);
        let next = later.filter(is_another).find(|other| other.at >= sentence.end);
        // "Is it safe? @bob" asks with the words before it.
        let only_names = self.text[sentence.clone()].split_whitespace().all(|word| word.starts_with('@'));
        let start = match (only_names, follows_another) {
            (true, _) if paragraph == sentence.start => from,
            (false, true) => sentence.start,
            _ => paragraph,
        };
        // The next question may have begun earlier in its own paragraph.
        let turn_to = |other: &Named| {
            let paragraph = self.text[*at..other.at].rfind('\n').map(|end| at + end + 1);
            paragraph.unwrap_or_else(|| sentence_start(other.at))
        };
        start..next.map_or(until, turn_to)
    }
}
