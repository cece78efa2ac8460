//! Lines, fences and headings, found without a markdown parser: what they decide is part of the
//! file format and must not move with a library's version.

use super::words::strip_prefix_any_case;

/// A line without its end, and where it lies in the text.
#[derive(Debug, Clone, Copy)]
pub struct Line<'a> {
    pub text: &'a str,
    pub start: usize,
    /// Where the next line starts.
    pub next: usize,
}

impl Line<'_> {
    pub fn is_blank(&self) -> bool {
        self.text.trim_start().is_empty()
    }
}

#[derive(Debug, Clone)]
pub struct Lines<'a> {
    source: &'a str,
    at: usize,
}

/// Splits at LF, CRLF and a lone CR, as markdown does.
pub fn lines(source: &str) -> Lines<'_> {
    lines_from(source, 0)
}

pub fn lines_from(source: &str, at: usize) -> Lines<'_> {
    Lines { source, at }
}

impl<'a> Iterator for Lines<'a> {
    type Item = Line<'a>;

    fn next(&mut self) -> Option<Line<'a>> {
        let start = self.at;
        let rest = self.source.as_bytes().get(start..).filter(|rest| !rest.is_empty())?;
        // Half of a markdown file's lines are empty, and need no search.
        let (length, ending) =
            match if rest[0] == b'\n' { Some(0) } else { memchr::memchr2(b'\n', b'\r', rest) } {
                Some(end) => (end, if rest[end..].starts_with(b"\r\n") { 2 } else { 1 }),
                None => (rest.len(), 0),
            };
        self.at = start + length + ending;
        Some(Line { text: &self.source[start..start + length], start, next: self.at })
    }
}

/// The line end that a text uses.
pub fn line_end(source: &str) -> &'static str {
    match lines(source).next().map(|line| &source[line.text.len()..line.next]) {
        Some("\r\n") => "\r\n",
        Some("\r") => "\r",
        _ => "\n",
    }
}

/// The number, from 1, of the line that starts at `offset`.
pub fn line_number(source: &str, offset: usize) -> usize {
    lines(&source[..offset]).count() + 1
}

/// Follows fenced code blocks, a line at a time.
#[derive(Debug, Clone, Copy, Default)]
pub struct Fences {
    open: Option<(char, usize)>,
}

impl Fences {
    /// Whether this next line is code or one of its fences.
    pub fn is_code(&mut self, line: &str) -> bool {
        let line = line.trim_start();
        let Some(sign) = line.chars().next().filter(|sign| matches!(sign, '`' | '~')) else {
            return self.is_open();
        };
        let rest = line.trim_start_matches(sign);
        let length = line.len() - rest.len();
        match self.open {
            Some((opener, least)) if opener == sign && length >= least && rest.trim().is_empty() => {
                self.open = None
            }
            Some(_) => {}
            None if length >= 3 && !(sign == '`' && rest.contains('`')) => self.open = Some((sign, length)),
            None => return false,
        }
        true
    }

    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }
}

/// The lines that are the writer's own words: not fenced, indented as code, or quoted.
pub fn spoken_lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    let mut fences = Fences::default();
    lines(text).filter(move |line| {
        !fences.is_code(line.text)
            && !line.text.trim_start().starts_with('>')
            && !line.text.starts_with("    ")
            && !line.text.starts_with('\t')
    })
}

/// What follows `LABEL:` at the start of a line, in any letter case, also in bold.
pub fn labelled<'a>(line: &'a str, label: &str) -> Option<&'a str> {
    let line = line.trim_start();
    let plain = line.trim_start_matches('*');
    let rest = strip_prefix_any_case(plain, label)?.trim_start_matches('*').strip_prefix([':', '：'])?;
    Some(if plain.len() < line.len() {
        rest.trim_matches(|c: char| c == '*' || c.is_whitespace())
    } else {
        rest.trim()
    })
}

/// False where [`labelled`] would find no line, which most texts show without being split.
pub fn may_have_label(text: &str, label: &str) -> bool {
    memchr::memchr2_iter(b':', "：".as_bytes()[0], text.as_bytes()).any(|colon| {
        let before = text[..colon].trim_end_matches('*').as_bytes();
        before[before.len().saturating_sub(label.len())..].eq_ignore_ascii_case(label.as_bytes())
    })
}

/// Each heading's text, with the offset at which its line starts.
pub fn headings(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut previous: Option<Line<'_>> = None;
    let mut in_comment = false;
    spoken_lines(text).filter_map(move |line| {
        let trimmed = line.text.trim();
        let above = previous.take().filter(|above| above.next == line.start);
        if in_comment || trimmed.starts_with("<!--") {
            in_comment = !trimmed.contains("-->");
            return None;
        }
        let title = trimmed.trim_start_matches('#');
        if (1..=6).contains(&(trimmed.len() - title.len())) && title.starts_with([' ', '\t']) {
            let unclosed = title.trim_end_matches('#');
            return Some((line.start, if unclosed.ends_with(' ') { unclosed } else { title }.trim()));
        }
        if trimmed.len() >= 2 && ['=', '-'].iter().any(|sign| trimmed.trim_matches(*sign).is_empty()) {
            return above.map(|above| (above.start, above.text.trim()));
        }
        previous = (!trimmed.is_empty() && !trimmed.starts_with(['-', '*', '|', '<'])).then_some(line);
        None
    })
}
