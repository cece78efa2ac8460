//! Storing someone's markdown so that nothing in it reaches beyond its place.
//!
//! Raw HTML, images, link definitions and the braces of MDX take effect even from inside a quote,
//! so their first sign is written as a character reference, except in code. A backslash would not
//! do: a bare URL before it swallows it. Hugo and Jekyll also look into code, where an invisible
//! word joiner parts `{{` and `{%`. Undoing all this needs no markdown parser.

use std::cell::Cell;
use std::collections::HashSet;

use crate::text::{self, markdown};

const JOINER: &str = "\u{2060}";
/// In the order of undoing. Format 1 has all but the first two.
const REFERENCES: [(&str, &str); 6] =
    [(JOINER, "&#8288;"), ("{", "&#123;"), ("<", "&lt;"), ("!", "&#33;"), (":", "&#58;"), ("&", "&amp;")];
const PROBE: char = '\u{f8f0}';

/// Escapes the texts of one entry, which are then read back all with escapes or all without.
#[derive(Default)]
pub struct Escaper {
    /// Some text of the entry needs escapes, so none may hold what only looks like one.
    is_forced: bool,
    is_used: Cell<bool>,
}

impl Escaper {
    /// What `write` makes, and whether it has escapes.
    pub fn run<T>(write: impl Fn(&Self) -> T) -> (T, bool) {
        let first = Self::default();
        let written = write(&first);
        if first.is_used.get() { (write(&Self { is_forced: true, ..first }), true) } else { (written, false) }
    }

    /// Lines that start with `>`, for a text that is already [`text::clean`].
    pub fn quote(&self, body: &str) -> String {
        prefix_lines(&self.escape(body, prefix_lines))
    }

    /// For one line in a list item. However it is wrapped, no part of it can pass for another item
    /// or for a quote.
    pub fn inline(&self, line: &str) -> String {
        let escaped = self.escape(line, |line| format!("x {line}"));
        let guard = if escaped.starts_with('>') { JOINER } else { "" };
        let parted = ["- ", "* ", "+ "].iter().fold(format!("{guard}{escaped}"), |line, bullet| {
            line.replace(&format!("{bullet}**"), &format!("{bullet}{JOINER}**"))
        });
        self.is_used.update(|is_used| is_used || parted != escaped);
        parted
    }

    /// `in_place` gives the text as a markdown parser will meet it.
    fn escape(&self, text: &str, in_place: impl Fn(&str) -> String) -> String {
        let live = live_signs(text);
        let in_code = signs_in_code(text, &live, &in_place);
        let outside_code: HashSet<usize> = live.iter().copied().filter(|at| !in_code.contains(at)).collect();
        let mut escaped = self.with_references(text, &outside_code);
        // Escaping can move the bounds of code, and a tag or a footnote that starts a line ends a code
        // span. Where either happens, nothing is left unescaped.
        let has_moved = || {
            let left = live_signs(&escaped);
            escaped != text && signs_in_code(&escaped, &left, &in_place).len() < left.len()
        };
        if !in_code.is_empty() && (has_moved() || markdown::has_live_markup(&in_place(&escaped))) {
            escaped = self.with_references(text, &live.into_iter().collect());
        }
        let mut pieces = escaped.split('{');
        let mut parted = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let is_second = parted.ends_with('{');
            parted.extend([
                if is_second { JOINER } else { "" },
                "{",
                if piece.starts_with('%') { JOINER } else { "" },
                piece,
            ]);
        }
        self.is_used.update(|is_used| is_used || parted != text);
        parted
    }

    fn with_references(&self, text: &str, signs: &HashSet<usize>) -> String {
        let mut escaped = String::with_capacity(text.len());
        let mut copied = 0;
        for (at, sign) in text.match_indices(['<', '!', ':', '{', '&', '\u{2060}']) {
            let is_lookalike = || {
                sign == JOINER || REFERENCES.iter().any(|(_, reference)| text[at..].starts_with(reference))
            };
            if signs.contains(&at) || (self.is_forced && is_lookalike()) {
                escaped.push_str(&text[copied..at]);
                escaped.extend(
                    REFERENCES.iter().filter(|(plain, _)| *plain == sign).map(|(_, reference)| *reference),
                );
                copied = at + sign.len();
            }
        }
        escaped + &text[copied..]
    }
}

/// The escapes that an entry was written with.
#[derive(Debug, Clone, Copy)]
pub enum Escapes {
    None,
    Format1,
    Current,
}

impl Escapes {
    pub fn undo(self, text: String) -> String {
        let (text, references) = match self {
            Self::None => return text,
            Self::Format1 => (text, &REFERENCES[2..]),
            Self::Current => (text.replace(JOINER, ""), &REFERENCES[..]),
        };
        references.iter().fold(text, |text, (sign, reference)| text.replace(reference, sign))
    }

    /// The text that a block quote holds.
    pub fn unquote(self, quote: &str) -> String {
        let mut body = String::with_capacity(quote.len());
        for line in text::lines(quote) {
            let line = line.text.trim_start_matches(' ');
            let line = line.strip_prefix('>').unwrap_or(line);
            body.push_str(line.strip_prefix(' ').unwrap_or(line).trim_end());
            body.push('\n');
        }
        body.truncate(body.trim_end().len());
        self.undo(body)
    }
}

/// The offsets of the signs that could start HTML, an image, an expression or a definition's target.
fn live_signs(text: &str) -> Vec<usize> {
    let live = text.match_indices(['<', '!', ':', '{']).filter(|(at, sign)| {
        let after = &text[at + 1..];
        match *sign {
            "<" => !after.starts_with([' ', '\n']),
            "!" => after.starts_with('['),
            ":" => text[..*at].ends_with(']'),
            _ => true,
        }
    });
    live.map(|(at, _)| at).collect()
}

/// Puts a numbered probe in each sign's place, and sees which the parser finds in code.
fn signs_in_code(text: &str, live: &[usize], in_place: &impl Fn(&str) -> String) -> HashSet<usize> {
    if live.is_empty() || text.contains(PROBE) || !text.contains(['`', '~']) {
        return HashSet::new();
    }
    let mut probed = String::new();
    let mut copied = 0;
    for at in live {
        probed.push_str(&format!("{}{PROBE}{at}{PROBE}", &text[copied..*at]));
        copied = at + 1;
    }
    probed.push_str(&text[copied..]);
    let code = markdown::marked_code(&in_place(&probed));
    code.iter()
        .flat_map(|code| code.split(PROBE).skip(1).step_by(2))
        .filter_map(|number| number.parse().ok())
        .collect()
}

fn prefix_lines(body: &str) -> String {
    let quoted = text::lines(body)
        .map(|line| if line.text.is_empty() { ">".to_owned() } else { format!("> {}", line.text) });
    quoted.collect::<Vec<_>>().join("\n")
}
