//! Finding and editing keys of a front matter by its lines, so that the author's bytes stay and
//! their keys need not be valid YAML.

use std::collections::BTreeMap;
use std::ops::Range;

use super::syntax::Syntax;
use crate::error::{Error, Result};
use crate::text::lines::{Line, line_number, lines_from};
use crate::text::{strip_prefix_any_case, yaml};

/// The one key that is ours.
pub const KEY: &str = "discuss";
pub const MAX_FRONT_MATTER: usize = 256 * 1024;

#[derive(Debug, Clone)]
pub struct Front {
    /// The lines between the fences, if there is a front matter.
    pub yaml: Option<Range<usize>>,
    /// Where the text after it starts, which is where a missing one goes.
    pub end: usize,
    /// The file starts with a front matter in TOML or JSON, and this one is below it.
    is_second: bool,
}

impl Front {
    pub fn find(source: &str) -> Result<Self> {
        let top = source.len() - source.trim_start_matches('\u{feff}').len();
        // A site generator needs its TOML or JSON on top, so ours goes below it.
        let below_theirs =
            fenced_block(source, top, ["+++"; 2]).map(|(_, end)| end).or_else(|| after_json(source, top));
        let is_second = below_theirs.is_some();
        let top = below_theirs.unwrap_or(top);
        let hidden = || {
            let blocks = Syntax::ALL
                .iter()
                .filter(|_| is_second)
                .filter_map(|syntax| fenced_block(source, top, syntax.signs()));
            blocks.into_iter().find(|(inside, _)| Key::find(source, inside.clone(), 0, KEY).is_some())
        };
        let block = fenced_block(source, top, ["---"; 2])
            .filter(|(inside, _)| holds_keys(&source[inside.clone()]))
            .or_else(hidden);
        match block {
            Some((inside, _)) if inside.len() > MAX_FRONT_MATTER => {
                Err(Error::new("the front matter is larger than 256 KiB")
                    .hint("Move its bulk into the text below."))
            }
            Some((inside, end)) => Ok(Self { yaml: Some(inside), end, is_second }),
            None => Ok(Self { yaml: None, end: top, is_second }),
        }
    }

    /// A site generator would print a second front matter as text, so that one is made a comment.
    pub fn hide_if_second(&self, source: &mut String, syntax: Syntax) {
        let Some(inside) = self.yaml.clone().filter(|_| self.is_second) else { return };
        let can_hold = !source[inside.clone()].contains("*/");
        let [opening, closing] = if can_hold { syntax } else { Syntax::Markdown }.signs();
        let [above, below] = self.fences(source);
        source.replace_range(below, closing);
        source.replace_range(above, opening);
    }

    /// The lines that open and close it, without their ends.
    pub fn fences(&self, source: &str) -> [Range<usize>; 2] {
        let inside = self.yaml.clone().unwrap_or_default();
        [inside.start, self.end].map(|next| {
            let text = source[..next].trim_end();
            text.rfind(['\n', '\r']).map_or(0, |end| end + 1)..text.len()
        })
    }

    pub fn is_second(&self) -> bool {
        self.is_second && self.yaml.is_some()
    }

    /// A key at the left margin.
    pub fn key(&self, source: &str, name: &str) -> Option<Key> {
        Key::find(source, self.yaml.clone()?, 0, name)
    }

    /// Reads the whole front matter, as templates and personas need.
    pub fn parse<T: serde::de::DeserializeOwned>(&self, source: &str) -> Result<T> {
        let inside = self.yaml.clone().unwrap_or_default();
        yaml::parse(&lower_case_keys(&source[inside.clone()]), line_number(source, inside.start) - 1)
    }
}

/// The inside and the end of a block that opens at the first line with text.
fn fenced_block(source: &str, top: usize, [opening, closing]: [&str; 2]) -> Option<(Range<usize>, usize)> {
    let mut lines = lines_from(source, top);
    let open = lines.find(|line| !line.is_blank()).filter(|line| line.text.trim_end() == opening)?;
    let close = lines.find(|line| [closing, "..."].contains(&line.text.trim_end()))?;
    Some((open.next..close.start, close.next))
}

/// Where a front matter in JSON ends, as Hugo has it.
fn after_json(source: &str, top: usize) -> Option<usize> {
    let text = Some(&source[top..]).filter(|text| text.starts_with('{'))?;
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<serde::de::IgnoredAny>();
    values.next()?.ok()?;
    let end = top + values.byte_offset();
    lines_from(source, end).next().map_or(Some(end), |rest| rest.is_blank().then_some(rest.next))
}

/// Tells a front matter from text between two horizontal rules.
fn holds_keys(inside: &str) -> bool {
    let mut content = lines_from(inside, 0)
        .map(|line| line.text.trim())
        .filter(|line| !line.is_empty() && !line.starts_with('#'));
    match content.next() {
        Some(first) => first
            .split_once(':')
            .is_some_and(|(key, value)| key.split(' ').count() <= 3 && !value.starts_with('/')),
        // Comments alone. With blank lines around them, they are more likely headings.
        None => inside.trim().is_empty() || !inside.starts_with(['\n', '\r']),
    }
}

/// People also type `Name:` for `name:`. Lines of a text block keep their case.
pub fn lower_case_keys(yaml: &str) -> String {
    let mut lowered = String::with_capacity(yaml.len());
    let mut text_block: Option<usize> = None;
    for line in lines_from(yaml, 0) {
        let depth = line.text.chars().take_while(|c| c.is_whitespace()).count();
        text_block = text_block.filter(|outer| line.is_blank() || depth > *outer);
        let text = yaml::with_plain_spaces(line.text, text_block.is_some());
        let indent = text.len() - text.trim_start_matches([' ', '-']).len();
        let pair = text[indent..].split_once(':').filter(|_| text_block.is_none());
        match pair.filter(|(key, _)| key.chars().all(|c| c.is_ascii_alphabetic() || c == '_')) {
            Some((key, value)) => {
                lowered.extend([&text[..indent], &key.to_ascii_lowercase(), ":", value]);
                text_block = value.trim_start().starts_with(['|', '>']).then_some(indent);
            }
            None => lowered.push_str(&text),
        }
        lowered.push('\n');
    }
    lowered
}

fn indent_of(line: &Line<'_>) -> usize {
    line.text.len() - line.text.trim_start().len()
}

/// Where a key and its value lie in the file.
#[derive(Debug, Clone)]
pub struct Key {
    /// Whole lines, from the key's to the last of its value.
    pub lines: Range<usize>,
    /// From the colon to the end of the key's own line.
    pub rest: Range<usize>,
    /// The lines below the key's own.
    pub below: Range<usize>,
}

impl Key {
    pub fn find(source: &str, within: Range<usize>, indent: usize, name: &str) -> Option<Self> {
        let mut lines = lines_from(&source[..within.end], within.start);
        let (own, rest) = lines.find_map(|line| {
            let rest =
                strip_prefix_any_case(line.text.get(indent..)?, name)?.trim_start().strip_prefix(':')?;
            (indent_of(&line) == indent).then_some((line, rest))
        })?;
        let content = lines.filter(|line| !line.is_blank() && !line.text.trim_start().starts_with('#'));
        let nested = content.take_while(|line| {
            indent_of(line) > indent || (indent_of(line) == indent && line.text[indent..].starts_with("- "))
        });
        let end = nested.last().map_or(own.next, |line| line.next);
        let own_end = own.start + own.text.len();
        Some(Self { lines: own.start..end, rest: own_end - rest.len()..own_end, below: own.next..end })
    }

    /// The indentation of the keys below this one.
    pub fn inner_indent(&self, source: &str) -> Option<usize> {
        let mut below = lines_from(&source[..self.below.end], self.below.start);
        below
            .find(|line| !line.is_blank() && !line.text.trim_start().starts_with('#'))
            .map(|line| indent_of(&line))
    }

    /// The value on the key's own line, without a comment or the space around it.
    pub fn value_range(&self, source: &str) -> Range<usize> {
        let rest = &source[self.rest.clone()];
        let value = rest.trim_start();
        let quote = value.chars().next().filter(|c| matches!(c, '"' | '\''));
        let quoted = quote.and_then(|quote| value[1..].find(quote)).map_or(0, |inside| inside + 2);
        let comment =
            if value.starts_with('#') { Some(0) } else { value[quoted..].find(" #").map(|at| quoted + at) };
        let length = value[..comment.unwrap_or(value.len())].trim_end().len();
        let start = if length == 0 { self.rest.start } else { self.rest.end - value.len() };
        start..start + length
    }

    /// The value as text. Where it is not valid YAML, it is taken as typed.
    pub fn text(&self, source: &str) -> String {
        let typed = &source[self.value_range(source)];
        let simple = |quote: char| {
            typed.strip_prefix(quote)?.strip_suffix(quote).filter(|inside| !inside.contains(['\\', quote]))
        };
        if let Some(inside) = simple('"').or_else(|| simple('\'')) {
            return inside.to_owned();
        }
        if self.below.is_empty() && !typed.starts_with(['"', '\'']) {
            return typed.to_owned();
        }
        let whole = format!("key:{}", &source[self.rest.start..self.lines.end]);
        let parsed = yaml::parse::<BTreeMap<String, String>>(&whole, 0).ok();
        parsed.and_then(|mut map| map.remove("key")).unwrap_or_else(|| typed.to_owned())
    }

    /// Replaces the value, and keeps a comment on the key's line.
    pub fn set(&self, source: &mut String, value: &str) {
        let range = self.value_range(source);
        let space = if range.start == self.rest.start { " " } else { "" };
        source.replace_range(self.below.clone(), "");
        source.replace_range(range, &format!("{space}{value}"));
    }
}
