//! Values that the name before them gives away: in code, settings, commands and prose.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::ops::Range;

use super::literals::{is_chosen, is_drawn, is_passphrase, is_plain_word, is_scrambled, is_secret, numbers};
use super::names::{Holds, holds};
use super::scan::{is_among, is_word_or, runs, skip, skip_signs};
use super::shape::{could_be_random, has_word};
use crate::text::lines::lines;

/// What ends a bare value in a shell or a program.
const SYNTAX: &[u8] = b"\"'`\\;|&<>()[]{},";
/// How many bytes after a name a string may begin, behind a type or a call.
const REACH: usize = 40;
/// How many words after a name its value may stand in a sentence.
const REACH_IN_WORDS: usize = 8;
const LONGEST_VALUE: usize = 8192;

pub fn find(text: &str) -> Vec<Range<usize>> {
    let first_section =
        LazyCell::new(|| lines(text).find(|line| is_section(line.text)).map(|line| line.start));
    let mut found: Vec<Range<usize>> = Vec::new();
    let mut words = Vec::new();
    for name in runs(text, 0, "_-.") {
        // The mark of a public key ends in dashes, and a sentence in a dot.
        if found.last().is_some_and(|last| name.start < last.end) || text[name.clone()].ends_with(['-', '.'])
        {
            continue;
        }
        let Some(holds) = holds(&text[name.clone()]) else { continue };
        if ["public ", "Public "].iter().any(|word| text[..name.start].ends_with(word))
            && holds == Holds::Anything
        {
            continue;
        }
        let is_in_ini = first_section.is_some_and(|section| section < name.start);
        let place = Place { text, name, holds, is_in_ini };
        match place.assigned().or_else(|| place.mentioned()).or_else(|| place.quoted_nearby()) {
            Some(secret) => found.push(secret),
            None => words.extend(place.bare_word()),
        }
    }
    found.extend(without_variables(text, words, &found));
    found
}

/// A variable is defined or used somewhere else in the text, and a password stands only as a value.
fn without_variables(text: &str, mut words: Vec<Range<usize>>, found: &[Range<usize>]) -> Vec<Range<usize>> {
    if words.is_empty() {
        return words;
    }
    let values: HashSet<usize> = words.iter().chain(found).map(|value| value.start).collect();
    let mut unused: HashSet<&str> = words.iter().map(|word| &text[word.clone()]).collect();
    for word in runs(text, 0, "_") {
        let is_in_url = text[word.end..].starts_with('@');
        if !is_in_url && !values.contains(&word.start) {
            unused.remove(&text[word]);
        }
    }
    words.retain(|word| unused.contains(&text[word.clone()]));
    words
}

fn is_section(line: &str) -> bool {
    let title = line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    title.is_some_and(|title| !title.is_empty() && title.bytes().all(|byte| is_word_or(byte, "_-.: ")))
}

/// A name that may be followed by a secret.
struct Place<'a> {
    text: &'a str,
    name: Range<usize>,
    holds: Holds,
    is_in_ini: bool,
}

impl Place<'_> {
    fn name(&self) -> &str {
        &self.text[self.name.clone()]
    }

    fn is_in_capitals(&self) -> bool {
        !self.name().contains(char::is_lowercase)
    }

    /// `name = value`, `name: value` and their like.
    fn assigned(&self) -> Option<Range<usize>> {
        let text = self.text;
        let mut at = skip_signs(text, skip_signs(text, self.name.end, "\\\"'`]*"), " \t");
        // `<add key="Password" value="…"/>`, or `name:` and `value:` on two lines.
        let next = skip_signs(text, at, ", \t\r\n\"");
        if text[next..].starts_with("value") {
            at = skip_signs(text, next + "value".len(), "\"");
        }
        let sign = [":=", "?=", "=>", "=", ":", ">"].into_iter().find(|sign| text[at..].starts_with(sign))?;
        let after = at + sign.len();
        if text[after..].starts_with(['=', ':']) {
            return None;
        }
        let start = skip_signs(text, after + if text[after..].starts_with("** ") { 2 } else { 0 }, " \t");
        if let Some(place) = quoted(text, start) {
            let value = &text[place.clone()];
            let is_secret = if value.contains(' ') {
                self.holds == Holds::Password && sign != "=>" && is_passphrase(value)
            } else {
                is_secret(value, self.holds)
            };
            return is_secret.then_some(place);
        }
        if sign == ">" {
            let value = start..word_end(text, start, b"<");
            let is_element = start == after && text[value.end..].starts_with("</");
            return (is_element && is_secret(&text[value.clone()], self.holds)).then_some(value);
        }
        self.bare(start, sign)
    }

    /// A value in a file of settings or a command, where the same letters in a program would be code.
    fn bare(&self, start: usize, sign: &str) -> Option<Range<usize>> {
        let text = self.text;
        let whole = start..word_end(text, start, b"\"'`\\");
        let head = start..word_end(text, start, SYNTAX);
        let after = |end: usize| &text[skip_signs(text, end, " \t")..];
        let ends_line = |end: usize| after(end).is_empty() || after(end).starts_with(['\n', '\r', '#']);
        let before = text[..self.name.start].chars().next_back().unwrap_or('\n');
        let is_literal = sign == "="
            && start == self.name.end + 1
            && (self.is_in_capitals() || self.name().starts_with('-') || "\n\r?&;\"".contains(before))
            && !after(head.end).starts_with([',', ')', '(', '[']);
        let is_one_value = (is_literal || ends_line(whole.end))
            && !"?&#".contains(before)
            && !text[whole.clone()].ends_with([',', ';']);
        let has_signs = !text[whole.clone()].bytes().all(|byte| is_word_or(byte, "_"));
        if self.holds >= Holds::Token && is_one_value && has_signs && is_scrambled(&text[whole.clone()]) {
            return Some(whole);
        }
        // An end as short as that of `Tr0ub4dor&3` is no command.
        let has_short_tail =
            is_one_value && whole.len() <= head.len() + 3 && text[head.end..].starts_with('&');
        let place = if has_short_tail { whole } else { head.clone() };
        let value = &text[head];
        let is_plain = value.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-');
        let is_text = if is_literal {
            self.is_in_capitals() || self.name().contains(['.', '-']) || is_chosen(value, 1)
        } else {
            let is_last_field = after(place.end).trim_start().starts_with(['}', ')']);
            let is_phrase = sign == ":" && is_plain && (self.is_in_capitals() || value.len() >= 14);
            let least_digits = if sign == ":" || self.is_in_ini { 1 } else { 3 };
            ends_line(place.end) && !is_last_field && (is_phrase || is_chosen(value, least_digits))
        };
        (is_text && is_secret(value, self.holds)).then_some(place)
    }

    /// The last word of `password = swordfish`, which may be a password or a variable.
    fn bare_word(&self) -> Option<Range<usize>> {
        let text = self.text;
        let sign = skip_signs(text, self.name.end, " \t");
        if self.holds != Holds::Password || !text[sign..].starts_with(['=', ':']) {
            return None;
        }
        let start = skip_signs(text, sign + 1, " \t");
        let word = start..skip(text, start, |byte| is_word_or(byte, ""));
        let rest = &text[skip_signs(text, word.end, " \t")..];
        let ends_line = rest.is_empty() || rest.starts_with(['\n', '\r', '#']);
        let is_argument = start == self.name.end + 1 && text[..self.name.start].ends_with([' ', '\t', '(']);
        let may_have_digits = self.name().to_ascii_lowercase().contains("passw");
        let is_word = is_plain_word(&text[word.clone()], may_have_digits);
        (ends_line && !is_argument && is_word).then_some(word)
    }

    /// A value after any sign or none: on the next line, after a flag, or in "the password is …".
    fn mentioned(&self) -> Option<Range<usize>> {
        let text = self.text;
        // How many digits make a word a password: "the password is" says more than "the password to".
        let mut least_digits = (self.name().starts_with("--") && self.holds >= Holds::Token).then_some(1);
        // Inside "for the staging database".
        let mut is_aside = false;
        let mut at = self.name.end;
        for _ in 0..REACH_IN_WORDS {
            let mut start = skip_signs(text, at, " \t\r\n\"'`\\*:=>|?");
            if text[..start].ends_with(['>', '|']) {
                start = skip_signs(text, start, "- \r\n");
            }
            let gap = &text[at..start];
            let is_given = gap.contains([':', '=']) || least_digits.is_some();
            let is_parted = matches!(gap, "" | "?") || gap.contains("::") || gap.ends_with('\\');
            if is_parted || (gap.contains(['\n', '\r']) && !is_given) {
                return None;
            }
            let end = word_end(text, start, if gap.ends_with('`') { b"`" } else { SYNTAX });
            let value = text[start..end].trim_end_matches(['.', ':', '*', '?']);
            at = start + value.len();
            if is_among(value, "is was now currently value") {
                least_digits = Some(1);
            } else if is_among(value, "to as be set") {
                least_digits = Some(3);
            } else if gap == " " && is_among(value, "for of on") {
                is_aside = true;
                least_digits = None;
            } else if is_given || !is_aside {
                let is_called = text[end..].starts_with(['(', '[']);
                return (!is_called && self.is_meant(value, gap, least_digits)).then_some(start..at);
            }
        }
        None
    }

    /// Whether a word that [`Self::mentioned`] has reached is the secret.
    fn is_meant(&self, value: &str, gap: &str, least_digits: Option<usize>) -> bool {
        let is_set_off = gap == " `" || (gap == " " && self.is_in_capitals());
        let least_digits = least_digits.or(is_set_off.then_some(1)).or((gap == ": ").then_some(4));
        let is_password = self.holds == Holds::Password
            && least_digits.is_some_and(|least| is_chosen(value, least))
            && is_secret(value, self.holds);
        let is_header = is_among(self.name(), "basic bearer")
            && gap == " "
            && value.len() >= 8
            && value.trim_end_matches('=').bytes().all(|byte| is_word_or(byte, "_-.+/~@"))
            && could_be_random(value);
        let is_given = gap.contains([':', '=']) || least_digits.is_some();
        is_password
            || is_header
            || (is_drawn(value, self.holds) && (is_given || numbers(value) >= 2 || value.len() >= 30))
    }

    /// A string behind a type, a call or an operator: `key: &str = "…"`, `set_password("…")`.
    fn quoted_nearby(&self) -> Option<Range<usize>> {
        let text = self.text;
        let from = skip_signs(text, self.name.end, "\\\"'`");
        let gap = text.bytes().skip(from).take(REACH);
        let start = from + gap.take_while(|byte| is_word_or(*byte, " \t_:=&<>[]().,|?!@#*")).count();
        let gap = &text[from..start];
        let place = quoted(text, start)?;
        let value = &text[place.clone()];
        let kind = gap.trim_end_matches([' ', 'b', 'r', '@']).strip_suffix('=');
        let is_typed =
            kind.is_some_and(|kind| has_word(kind, "str string") && !kind.contains(['=', '(', ',', '!']));
        // After a comma, another name may own the string.
        let is_own = gap.split_once(',').is_none_or(|(_, rest)| !rest.contains(char::is_alphabetic));
        let judge = if is_typed { is_secret } else { is_drawn };
        (is_own && !value.contains(' ') && judge(value, self.holds)).then_some(place)
    }
}

/// Where a value ends: at a space or one of these signs. The limit on signs keeps the work linear
/// where each value holds further names, as in `key=key=key=…`.
fn word_end(text: &str, start: usize, enders: &[u8]) -> usize {
    let mut signs = 0;
    let is_inside = |byte: &u8| {
        signs += usize::from(!is_word_or(*byte, "_-.+/"));
        byte.is_ascii_graphic() && !enders.contains(byte) && signs <= 16
    };
    start + text.bytes().skip(start).take(LONGEST_VALUE).take_while(is_inside).count()
}

/// The inside of a string that begins here and ends on this line, also where its quotes are escaped.
fn quoted(text: &str, at: usize) -> Option<Range<usize>> {
    let at = skip_signs(text, at, "\\");
    let quote = text.as_bytes().get(at).filter(|byte| b"\"'`".contains(byte))?;
    let rest = &text[at + 1..];
    let length = memchr::memchr3(*quote, b'\n', b'\r', rest.as_bytes())?;
    (rest.as_bytes()[length] == *quote).then(|| at + 1..at + 1 + rest[..length].trim_end_matches('\\').len())
}
