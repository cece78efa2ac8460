//! The named values that a record opens with: in front matter, a file beside it, bullets or a table.

use std::borrow::Cow;
use std::ops::Range;

use super::inline::{is_named, is_placeholder, is_section_name, without_bullet, words};
use super::outline::{Outline, Section, narrowed};
use crate::document::front::{Front, Key};
use crate::text::lines::{Line, lines_from};

/// Sections that hold nothing but such values.
const ABOUT_THE_RECORD: [&str; 9] = [
    "metadata",
    "meta",
    "info",
    "information",
    "details",
    "document information",
    "header",
    "preamble",
    "status",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Source {
    FrontMatter,
    Beside,
    Text,
}

pub struct Field<'a> {
    pub name: &'a str,
    pub value: Cow<'a, str>,
    pub source: Source,
    /// Where the value stands in its file, without quotes.
    pub at: Range<usize>,
}

impl<'a> Field<'a> {
    fn new(name: &'a str, value: Line<'a>, source: Source) -> Self {
        Self { name, value: value.text.into(), source, at: value.start..value.start + value.text.len() }
    }

    /// `Name: value`, also after a bullet or in bold.
    pub fn labelled(line: Line<'a>) -> Option<Self> {
        let (name, value) = without_bullet(line.text).split_once([':', '：'])?;
        let is_open = |mark: &str| name.matches(mark).count() % 2 == 1;
        let value = match ["**", "__", "*", "_"].into_iter().find(|mark| is_open(mark)) {
            Some(mark) => value.strip_prefix(mark).or(value.strip_suffix(mark)).unwrap_or(value),
            None => value,
        };
        (words(name).nth(3).is_none() && !value.starts_with("//"))
            .then(|| Self::new(name, narrowed(line, value.trim()), Source::Text))
    }
}

#[derive(Default)]
pub struct Fields<'a>(Vec<Field<'a>>);

impl<'a> Fields<'a> {
    /// Those with one of these names, front matter first.
    pub fn named(&self, names: &[&str]) -> impl Iterator<Item = &Field<'a>> {
        self.0.iter().filter(move |field| is_named(field.name, names))
    }

    /// The first that was filled in.
    pub fn value(&self, names: &[&str]) -> Option<String> {
        self.named(names).map(|field| &field.value).find(|value| !is_placeholder(value)).map(Cow::to_string)
    }

    /// Returns where the text below it starts.
    pub fn read_front_matter(&mut self, text: &'a str) -> usize {
        let Ok(front) = Front::find(text) else { return 0 };
        // What lies above the YAML can only be TOML.
        let toml = &text[..front.yaml.as_ref().map_or(front.end, |yaml| yaml.start)];
        self.0.extend(lines_from(toml, 0).filter_map(toml_field));
        if let Some(yaml) = front.yaml {
            self.read_yaml(text, yaml, Source::FrontMatter);
        }
        front.end
    }

    pub fn read_beside(&mut self, yaml: &'a str) {
        self.read_yaml(yaml, 0..yaml.len(), Source::Beside);
    }

    /// Reads key by key, since many records are not valid YAML as a whole.
    fn read_yaml(&mut self, text: &'a str, within: Range<usize>, source: Source) {
        for line in lines_from(&text[..within.end], within.start) {
            let Some((name, _)) =
                line.text.split_once(':').filter(|_| line.text.starts_with(char::is_alphabetic))
            else {
                continue;
            };
            let Some(key) = Key::find(text, line.start..within.end, 0, name.trim_end()) else { continue };
            let range = key.value_range(text);
            let typed = Line { text: &text[range.clone()], start: range.start, next: line.next };
            let field = Field::new(name, unquoted(typed), source);
            let value = match typed.text {
                "" => text[key.below].into(),
                _ if key.below.is_empty() && !field.value.contains(['\\', '\'']) => field.value.clone(),
                _ => key.text(text).into(),
            };
            self.0.push(Field { value, ..field });
        }
    }

    /// Further down, a line such as `status: open or shut` is about something else.
    pub fn read_opening(&mut self, outline: &Outline<'a>) {
        for (place, section) in outline.sections.iter().enumerate().take(6) {
            if place > 0 {
                self.0.extend(Field::labelled(section.heading));
            }
            if is_opening(outline, place) || is_named(section.heading.text, &ABOUT_THE_RECORD) {
                self.read_section(outline, section);
            }
        }
    }

    fn read_section(&mut self, outline: &Outline<'a>, section: &Section<'a>) {
        let lines: Vec<Line<'a>> = outline.lines(section.body.clone()).take(60).collect();
        let is_row = |line: &Line<'_>| line.text.contains('|');
        for group in lines.chunk_by(|one, next| is_row(one) && is_row(next)) {
            match group {
                [header, rule, rows @ ..] if rule.text.trim_matches(['|', '-', ':', ' ']).is_empty() => {
                    self.read_table(*header, rows);
                }
                _ => self.0.extend(group.iter().flat_map(|line| labelled_parts(*line))),
            }
        }
    }

    /// The names stand in the header or in the first column.
    fn read_table(&mut self, header: Line<'a>, rows: &[Line<'a>]) {
        const COLUMNS: [&str; 9] =
            ["status", "date", "title", "author", "authors", "author s", "deciders", "created", "updated"];
        let names = cells(header);
        if names.iter().skip(1).any(|name| is_named(name.text, &COLUMNS)) || names.len() != 2 {
            // With several rows it is a history, which ends with the present.
            let values = rows.last().map(|row| cells(*row)).unwrap_or_default();
            let pairs = names.iter().zip(values);
            self.0.extend(pairs.map(|(name, value)| Field::new(name.text, value, Source::Text)));
            return;
        }
        for row in std::iter::once(&header).chain(rows) {
            if let [name, value, ..] = cells(*row)[..] {
                self.0.push(Field::new(name.text, value, Source::Text));
            }
        }
    }
}

/// Whether this section is the text above the first heading, or that below the title.
pub fn is_opening(outline: &Outline<'_>, place: usize) -> bool {
    place == 0 || (place == 1 && !is_section_name(outline.sections[1].heading.text))
}

/// A line may hold several, as in `Status: accepted | Date: 2020-01-31`.
fn labelled_parts(line: Line<'_>) -> Vec<Field<'_>> {
    let parts = line.text.split(['|', '·']).flat_map(|part| part.split("<br>"));
    let fields: Vec<Field<'_>> =
        parts.filter_map(|part| Field::labelled(narrowed(line, part.trim()))).collect();
    if fields.len() > 1 { fields } else { Field::labelled(line).into_iter().collect() }
}

fn cells(row: Line<'_>) -> Vec<Line<'_>> {
    let inside = row.text.strip_prefix('|').unwrap_or(row.text);
    inside.strip_suffix('|').unwrap_or(inside).split('|').map(|cell| narrowed(row, cell.trim())).collect()
}

fn toml_field(line: Line<'_>) -> Option<Field<'_>> {
    let (name, value) = line.text.split_once('=').filter(|_| line.text.starts_with(char::is_alphabetic))?;
    let value = value.trim();
    let quoted = value.chars().next().filter(|sign| matches!(sign, '"' | '\'')).and_then(|quote| {
        let closes = |(at, _): &(usize, &str)| !value[..=*at].ends_with('\\');
        value[1..].match_indices(quote).find(closes).map(|(end, _)| &value[1..=end])
    });
    let value = quoted.unwrap_or_else(|| value.split(" #").next().unwrap_or(value).trim_end());
    Some(Field::new(name, narrowed(line, value), Source::FrontMatter))
}

fn unquoted(value: Line<'_>) -> Line<'_> {
    let inside =
        ['"', '\''].into_iter().find_map(|quote| value.text.strip_prefix(quote)?.strip_suffix(quote));
    narrowed(value, inside.unwrap_or(value.text))
}
