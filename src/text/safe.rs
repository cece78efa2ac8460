//! Keeping text from users and models as text, wherever it goes.

use super::lines::lines;

/// Characters that steer a terminal, or reorder what a reader sees.
pub fn is_control(c: char) -> bool {
    (c.is_control() && c != '\n' && c != '\t')
        || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
}

pub fn without_controls(text: &str) -> String {
    text.replace(is_control, "")
}

/// Without control characters or trailing spaces, with LF line ends and no blank lines around.
pub fn clean(text: &str) -> String {
    let mut cleaned = String::with_capacity(text.len());
    for line in lines(text).flat_map(|line| line.text.split(['\u{85}', '\u{2028}', '\u{2029}'])) {
        let start = cleaned.len();
        cleaned.extend(line.split(is_control));
        cleaned.truncate(start + cleaned[start..].trim_end().len());
        if !cleaned.is_empty() {
            cleaned.push('\n');
        }
    }
    cleaned.truncate(cleaned.trim_end().len());
    cleaned
}

/// On one line, without control characters, and cut at `limit` characters.
pub fn one_line(text: &str, limit: usize) -> String {
    if text.len() <= limit
        && text
            .as_bytes()
            .split(|byte| *byte == b' ')
            .all(|word| !word.is_empty() && word.iter().all(u8::is_ascii_graphic))
    {
        return text.to_owned();
    }
    let words = text.split_whitespace().filter(|word| !word.chars().all(is_control));
    let mut kept =
        words.flat_map(|word| std::iter::once(' ').chain(word.chars())).skip(1).filter(|c| !is_control(*c));
    let mut line: String = kept.by_ref().take(limit).collect();
    if kept.next().is_some() {
        line.pop();
        line.truncate(line.trim_end().len());
        line.push('…');
    }
    line
}

/// For a commit message: no trailer, issue reference, mention or CI marker survives.
pub fn inert(text: &str, limit: usize) -> String {
    let mut chars = text.chars().peekable();
    let mut plain = String::new();
    while let Some(c) = chars.next() {
        let before_digit = chars.peek().is_some_and(char::is_ascii_digit);
        let harmless = c.is_alphanumeric() || ",.'?()".contains(c) || (c == '-' && !before_digit);
        plain.push(if harmless { c } else { ' ' });
    }
    one_line(&plain, limit)
}

/// For one line of markdown: no character has a meaning.
pub fn escape_markdown(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            // A bare URL would swallow a backslash, and leave the tag after it live.
            '<' => escaped.push_str("&lt;"),
            // Hugo, Jekyll and MDX would act on it, also after a backslash.
            '{' => escaped.push_str("&#123;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '>' | '#' | '&' | '~' | '|' | '$' | '!' => {
                escaped.extend(['\\', c])
            }
            c => escaped.push(c),
        }
    }
    escaped
}

pub fn unescape_markdown(text: &str) -> String {
    let (mut plain, mut rest) = (String::with_capacity(text.len()), text);
    while let Some((before, from_sign)) = rest.find(['\\', '&']).map(|at| rest.split_at(at)) {
        let (meant, length) = match from_sign.as_bytes() {
            [b'&', b'l', b't', b';', ..] => ("<", 4),
            [b'&', b'#', b'1', b'2', b'3', b';', ..] => ("{", 6),
            [b'\\', next, ..] if next.is_ascii_punctuation() => (&from_sign[1..2], 2),
            _ => (&from_sign[..1], 1),
        };
        plain.extend([before, meant]);
        rest = &from_sign[length..];
    }
    plain + rest
}

/// One line as a code span that nothing in it can close.
pub fn code_span(line: &str) -> String {
    let ticks = "`".repeat(longest_backticks(line) + 1);
    let space = if line.starts_with('`') || line.ends_with('`') { " " } else { "" };
    format!("{ticks}{space}{line}{space}{ticks}")
}

fn longest_backticks(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

/// The text in a code fence that nothing in it can close.
pub fn fenced(text: &str, language: &str) -> String {
    let fence = "`".repeat(longest_backticks(text).max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", text.trim_end())
}
