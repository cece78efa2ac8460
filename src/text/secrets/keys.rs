//! The body of a private key. Its marks, and any code between them, stay.

use std::ops::Range;

use memchr::memmem;

use super::scan::{runs, skip_signs};
use super::shape::{could_be_random, is_random};

/// What parts the lines of a key, in a file, a string, a comment or a diff.
const GLUE: &str = " \t\r\n\\\"'`+,.>#*";
/// Bytes of other text after which a key without an end mark is over.
const LONGEST_GAP: usize = 1000;
/// A line of base64 this long is part of the key, whatever code stands around it.
const FULL_LINE: usize = 40;

pub fn find(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    // The second is PuTTY's format.
    for mark in ["PRIVATE KEY", "Private-Lines: "] {
        let mut read = 0;
        for at in memmem::find_iter(text.as_bytes(), mark) {
            let before = &text[text.floor_char_boundary(at.saturating_sub(40))..at];
            let begins = before.rfind("BEGIN ") > before.rfind("END ") || mark.ends_with(' ');
            if begins && at >= read {
                read = read_body(text, skip_signs(text, at + mark.len(), "-"), &mut found);
            }
        }
    }
    found
}

/// Returns where the key ends.
fn read_body(text: &str, start: usize, found: &mut Vec<Range<usize>>) -> usize {
    let mut last = start;
    for run in runs(text, start, "+/=") {
        let word = &text[run.clone()];
        if word == "END" || run.start - last > LONGEST_GAP {
            return run.start;
        }
        let follows = skip_glue(text, last) >= run.start;
        let is_material = if word.len() >= FULL_LINE {
            is_random(word)
        } else if follows && word.bytes().any(|byte| byte.is_ascii_alphanumeric()) {
            let is_last = last > start && text[skip_glue(text, run.end)..].starts_with("-----END");
            let is_base64 = word.len().is_multiple_of(4) && word.contains(|c: char| !c.is_ascii_lowercase());
            let is_used = text[run.end..].starts_with(['(', '.', '_', '[']);
            !is_used && (could_be_random(word) || (is_base64 && (is_last || word.starts_with("MI"))))
        } else {
            false
        };
        if is_material {
            last = run.end;
            found.push(run);
        }
    }
    text.len()
}

/// Looks only so far, since it is asked again for each word.
fn skip_glue(text: &str, from: usize) -> usize {
    let mut previous = 0;
    let is_glue = |byte: &u8| {
        let is_escape = std::mem::replace(&mut previous, *byte) == b'\\' && b"nr".contains(byte);
        is_escape || GLUE.as_bytes().contains(byte)
    };
    from + text.bytes().skip(from).take(100).take_while(is_glue).count()
}
