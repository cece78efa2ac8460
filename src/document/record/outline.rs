//! A record's sections, and the lines of each that a reader sees as text.

use std::ops::Range;

use super::inline::is_named;
use crate::text::lines::{Fences, Line, lines_from};

pub struct Section<'a> {
    /// 0 for the text above the first heading.
    pub level: usize,
    pub heading: Line<'a>,
    /// Up to the next heading of any level.
    pub body: Range<usize>,
}

pub struct Outline<'a> {
    pub text: &'a str,
    pub sections: Vec<Section<'a>>,
}

impl<'a> Outline<'a> {
    /// `start` is where the front matter ends.
    pub fn of(text: &'a str, start: usize) -> Self {
        let top = Line { text: "", start, next: start };
        let mut sections = vec![Section { level: 0, heading: top, body: start..text.len() }];
        let mut above: Option<Line<'a>> = None;
        for line in shown_lines(text, start..text.len()) {
            let underlined = || underlined_heading(above?, line);
            let Some((level, heading)) = marked_heading(line).or_else(underlined) else {
                above = Some(line);
                continue;
            };
            if let Some(last) = sections.last_mut() {
                last.body.end = text[..heading.start].rfind(['\n', '\r']).map_or(0, |end| end + 1);
                last.body.end = last.body.end.max(last.body.start);
            }
            sections.push(Section { level, heading, body: line.next..text.len() });
            above = None;
        }
        Self { text, sections }
    }

    /// The highest section that has one of these names, and the first of those.
    pub fn section(&self, names: &[&str]) -> Option<&Section<'a>> {
        let named = self.sections.iter().filter(|section| is_named(section.heading.text, names));
        named.min_by_key(|section| section.level)
    }

    /// A section and those below it.
    pub fn with_subsections(&self, section: &Section<'a>) -> &[Section<'a>] {
        let first = self.sections.partition_point(|other| other.body.start < section.body.start);
        let below = self.sections[first + 1..].iter().take_while(|other| other.level > section.level);
        &self.sections[first..=first + below.count()]
    }

    pub fn lines(&self, range: Range<usize>) -> impl Iterator<Item = Line<'a>> + use<'a> {
        shown_lines(self.text, range)
    }

    /// Where a link's `[label]: destination` leads.
    pub fn destination(&self, label: &str) -> Option<&'a str> {
        lines_from(self.text, 0).find_map(|line| {
            let rest = crate::text::strip_prefix_any_case(line.text.trim().strip_prefix('[')?, label)?;
            rest.strip_prefix("]:")?.split_whitespace().next()
        })
    }
}

/// The part of a line that `part` is, which must be a slice of its text.
pub fn narrowed<'a>(line: Line<'a>, part: &'a str) -> Line<'a> {
    let skipped = part.as_ptr().addr() - line.text.as_ptr().addr();
    Line { text: part, start: line.start + skipped, next: line.next }
}

/// Each line without the space and the comments around it. Code counts as blank lines.
fn shown_lines(text: &str, range: Range<usize>) -> impl Iterator<Item = Line<'_>> {
    let mut fences = Fences::default();
    let mut in_comment = false;
    lines_from(&text[..range.end], range.start).map(move |line| {
        let nothing = Line { text: &line.text[..0], ..line };
        if line.text.is_empty() || (!in_comment && fences.is_code(line.text)) {
            return nothing;
        }
        let mut rest = line.text.trim();
        while in_comment || rest.starts_with("<!--") {
            let after = rest.split_once("-->");
            in_comment = after.is_none();
            let Some((_, after)) = after else { return nothing };
            rest = after.trim_start();
        }
        let opening = memchr::memchr_iter(b'<', rest.as_bytes())
            .find(|at| rest[*at..].starts_with("<!--") && rest[..*at].matches('`').count().is_multiple_of(2));
        if let Some(at) = opening {
            in_comment = !rest[at..].contains("-->");
            rest = rest[..at].trim_end();
        }
        let is_indented_code = line.text.starts_with("    ") && rest.starts_with('#');
        if is_indented_code { nothing } else { narrowed(line, rest) }
    })
}

fn marked_heading(line: Line<'_>) -> Option<(usize, Line<'_>)> {
    let title = line.text.trim_start_matches('#');
    let level = line.text.len() - title.len();
    if !(1..=6).contains(&level) || !title.starts_with([' ', '\t']) {
        return None;
    }
    let unclosed = title.trim_end_matches('#');
    Some((level, narrowed(line, if unclosed.ends_with(' ') { unclosed } else { title }.trim())))
}

fn underlined_heading<'a>(above: Line<'a>, line: Line<'a>) -> Option<(usize, Line<'a>)> {
    let level = ['=', '-'].iter().position(|sign| line.text.trim_start_matches(*sign).is_empty())?;
    let is_text = !above.text.is_empty() && !above.text.starts_with(['-', '*', '|', '<', '>']);
    (line.text.len() >= 2 && is_text).then_some((level + 1, above))
}
