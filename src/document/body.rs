//! Storing a body as a block quote in which nothing reaches beyond the quote.
//!
//! Raw HTML, images and link definitions take effect even from inside a quote, so their first sign
//! is written as a character reference, except in code. A backslash would not do: a bare URL before
//! it swallows it. Replacing the references restores the text without a markdown parser.

use std::collections::HashSet;

use crate::text::{self, markdown};

const SIGNS: [char; 3] = ['<', '!', ':'];
const REFERENCES: [(&str, &str); 4] = [("<", "&lt;"), ("!", "&#33;"), (":", "&#58;"), ("&", "&amp;")];
const PROBE: char = '\u{f8f0}';

pub struct Quoted {
    /// Lines that start with `>`, joined by LF.
    pub text: String,
    pub escaped: bool,
}

/// Quotes a body that is already [`text::clean`].
pub fn quote(body: &str) -> Quoted {
    let live = live_signs(body);
    let in_code = if live.is_empty() { HashSet::new() } else { signs_in_code(body, &live) };
    let outside_code: HashSet<usize> = live.iter().copied().filter(|at| !in_code.contains(at)).collect();
    let attempt = quote_escaping(body, &outside_code);
    // Escaping can move the bounds of code. Where it did, nothing is left unescaped.
    let left_in_code =
        || markdown::code(&attempt.text).iter().map(|code| live_signs(code).len()).sum::<usize>();
    if in_code.is_empty() || left_in_code() == in_code.len() {
        attempt
    } else {
        quote_escaping(body, &live.into_iter().collect())
    }
}

/// The body that a block quote holds.
pub fn unquote(quote: &str, escaped: bool) -> String {
    let mut body = String::with_capacity(quote.len());
    for line in text::lines(quote) {
        let line = line.text.strip_prefix('>').unwrap_or(line.text);
        body.push_str(line.strip_prefix(' ').unwrap_or(line).trim_end());
        body.push('\n');
    }
    body.truncate(body.trim_end().len());
    if escaped {
        REFERENCES.iter().fold(body, |body, (sign, reference)| body.replace(reference, sign))
    } else {
        body
    }
}

/// The offsets of the signs that could start HTML, an image or a definition's target.
fn live_signs(body: &str) -> Vec<usize> {
    let live = body.match_indices(SIGNS).filter(|(at, sign)| {
        let after = &body[at + 1..];
        match *sign {
            "<" => after.starts_with(|c: char| c.is_ascii_alphabetic() || "/!?".contains(c)),
            "!" => after.starts_with('['),
            _ => body[..*at].ends_with(']'),
        }
    });
    live.map(|(at, _)| at).collect()
}

/// Puts a numbered probe in each sign's place, and sees which the parser finds in code.
fn signs_in_code(body: &str, live: &[usize]) -> HashSet<usize> {
    if body.contains(PROBE) || !body.contains(['`', '~', '\t']) && !body.contains("    ") {
        return HashSet::new();
    }
    let mut probed = String::new();
    let mut copied = 0;
    for at in live {
        probed.push_str(&format!("{}{PROBE}{at}{PROBE}", &body[copied..*at]));
        copied = at + 1;
    }
    probed.push_str(&body[copied..]);
    let code = markdown::code(&prefix_lines(&probed));
    code.iter()
        .flat_map(|code| code.split(PROBE).skip(1).step_by(2))
        .filter_map(|number| number.parse().ok())
        .collect()
}

fn quote_escaping(body: &str, signs: &HashSet<usize>) -> Quoted {
    if signs.is_empty() {
        return Quoted { text: prefix_lines(body), escaped: false };
    }
    let (mut escaped, mut copied) = (String::with_capacity(body.len()), 0);
    for (at, sign) in body.match_indices(['<', '!', ':', '&']) {
        let is_reference = || REFERENCES.iter().any(|(_, reference)| body[at..].starts_with(reference));
        if signs.contains(&at) || is_reference() {
            escaped.push_str(&body[copied..at]);
            escaped.extend(
                REFERENCES.iter().filter(|(plain, _)| *plain == sign).map(|(_, reference)| *reference),
            );
            copied = at + 1;
        }
    }
    Quoted { text: prefix_lines(&(escaped + &body[copied..])), escaped: true }
}

fn prefix_lines(body: &str) -> String {
    let quoted = text::lines(body)
        .map(|line| if line.text.is_empty() { ">".to_owned() } else { format!("> {}", line.text) });
    quoted.collect::<Vec<_>>().join("\n")
}
