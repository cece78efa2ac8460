//! The identifiers that a text names or a diff changes, in any language.

use std::collections::HashSet;

use crate::archive::{each_identifier, is_defined_at};
use crate::text::lines;

const SHORTEST: usize = 3;
/// These stand before a call, or look like one.
const NO_DEFINITION: [&str; 16] = [
    "if", "for", "while", "switch", "match", "catch", "return", "else", "new", "await", "throw", "func",
    "function", "defer", "go", "try",
];

/// The words between backticks, and those elsewhere that are spelled as code or called.
pub fn identifiers_named(text: &str) -> Vec<&str> {
    let in_backticks = text.lines().flat_map(|line| line.split('`').skip(1).step_by(2));
    let mut found: Vec<&str> = in_backticks
        .filter(|code| !code.contains('/'))
        .flat_map(|code| words(code).map(|(_, word)| word))
        .collect();
    each_identifier(text, |_, name| found.push(name));
    found.extend(text.match_indices("()").filter_map(|(at, _)| text[..at].rsplit(|c| !is_word(c)).next()));
    found.retain(|name| name.len() >= SHORTEST);
    found
}

/// What one file's diff touches.
#[derive(Default)]
pub struct Touched<'a> {
    /// The definitions that it changes, adds or removes.
    pub defined: Vec<&'a str>,
    /// The fields that its changed lines read or write.
    pub fields: Vec<&'a str>,
    /// What else they call or name.
    pub used: Vec<&'a str>,
}

impl<'a> Touched<'a> {
    /// `diff` is as a prompt has it, and `text` is the new version.
    pub fn add(&mut self, diff: &'a str, text: &'a str) {
        let mut changed = HashSet::new();
        let mut last = 0;
        for line in diff.lines() {
            let Some((sign, rest)) = line.split_at_checked(1) else { continue };
            let (number, code) = rest.split_once(' ').unwrap_or((rest, ""));
            last = number.parse().unwrap_or(last);
            if ["+", "-"].contains(&sign) && !is_remark(code) {
                changed.insert(last);
                self.defined.extend(defined_on(code));
                each_identifier(code, |at, name| {
                    let is_field =
                        code[..at].ends_with(['.', '>']) && !code[at + name.len()..].starts_with('(');
                    if is_field { &mut self.fields } else { &mut self.used }.push(name);
                });
                let called = words(code).filter(|(at, word)| code[at + word.len()..].starts_with('('));
                self.used.extend(called.map(|(_, word)| word).filter(|word| !NO_DEFINITION.contains(word)));
            }
        }
        let mut enclosing: Vec<(usize, &str)> = Vec::new();
        for (number, line) in (1..).zip(lines(text)) {
            if let Some(depth) = depth(line.text) {
                enclosing.retain(|(outer, _)| *outer < depth);
                enclosing.extend(defined_on(line.text).map(|name| (depth, name)));
            }
            self.defined
                .extend(enclosing.last().filter(|_| changed.contains(&number)).map(|(_, name)| *name));
        }
    }
}

pub fn is_test(path: &str) -> bool {
    path.split(['/', '_', '.', '-']).any(|word| ["test", "tests", "spec", "testdata"].contains(&word))
}

fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

fn words(line: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut next = 0;
    let placed = line.split_inclusive(|c| !is_word(c)).map(move |piece| {
        let at = next;
        next += piece.len();
        (at, piece.trim_end_matches(|c| !is_word(c)))
    });
    placed.filter(|(_, word)| word.len() >= SHORTEST && !word.starts_with(|c: char| c.is_ascii_digit()))
}

/// A comment or an import.
pub fn is_remark(line: &str) -> bool {
    let line = line.trim_start();
    ["//", "# ", "* ", "/*", "-- ", "use ", "import ", "from "].iter().any(|start| line.starts_with(start))
}

/// A name that is also a plain word counts only where it is called, or is a member of something.
pub fn is_use(line: &str, at: usize, name: &str) -> bool {
    let is_plain = !name.contains('_') && !name[1..].contains(|c: char| c.is_ascii_uppercase());
    (!is_plain || line[at + name.len()..].starts_with(['(', '{']) || line[..at].ends_with(['.', ':']))
        && !is_remark(line)
}

fn defined_on(line: &str) -> Option<&str> {
    words(line).take(12).find(|(at, word)| defines(line, *at, word)).map(|(_, word)| word)
}

/// Whether a line defines the name that stands at this place in it.
pub fn defines(line: &str, at: usize, name: &str) -> bool {
    let (before, after) = (&line[..at], line[at + name.len()..].trim_end());
    // C, Java and the methods of JavaScript have no word for it.
    let is_signature = || {
        let is_at_margin = !before.is_empty() && !before.starts_with([' ', '\t', '*']);
        after.starts_with('(')
            && ((after.ends_with('{')
                && !after.contains("=>")
                && after.matches('(').count() == after.matches(')').count())
                || (is_at_margin && !after.ends_with(';')))
            && before.chars().all(|c| is_word(c) || " \t*&:<>[]".contains(c))
            && !before.split_whitespace().chain([name]).any(|word| NO_DEFINITION.contains(&word))
    };
    // JavaScript's local variables.
    let is_local =
        before.starts_with([' ', '\t']) && before.trim() == "const" && name.starts_with(char::is_lowercase);
    let is_in_string = before.matches('"').count() % 2 == 1 && !before.ends_with('"');
    (is_defined_at(line, at, name) && !is_local && !is_in_string) || is_signature()
}

/// A line's indentation. None for one that says nothing of where a definition ends.
pub fn depth(line: &str) -> Option<usize> {
    let code = line.trim_start();
    let is_neutral = code.is_empty() || code.starts_with([')', '{', '#']) || code == "where";
    (!is_neutral).then_some(line.len() - code.len())
}
