//! Walking through a text by its bytes.

use std::ops::Range;

/// Whether this is an ASCII letter or digit, or one of the signs.
pub fn is_word_or(byte: u8, signs: &str) -> bool {
    byte.is_ascii_alphanumeric() || signs.bytes().any(|sign| sign == byte)
}

/// Where the bytes that pass the test end. The test must treat all bytes outside ASCII alike.
pub fn skip(text: &str, from: usize, test: impl Fn(u8) -> bool) -> usize {
    from + text.as_bytes()[from..].iter().take_while(|byte| test(**byte)).count()
}

/// Where a run of these signs ends.
pub fn skip_signs(text: &str, from: usize, signs: &str) -> usize {
    skip(text, from, |byte| signs.as_bytes().contains(&byte))
}

/// Each run of letters, digits and these signs. An escaped line end or tab, as in a string, parts two runs.
pub fn runs<'a>(text: &'a str, from: usize, signs: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
    let mut at = from;
    std::iter::from_fn(move || {
        loop {
            let mut start = skip(text, at, |byte| !is_word_or(byte, signs));
            if text[..start].ends_with('\\') && text[start..].starts_with(['n', 'r', 't']) {
                start += 1;
            }
            at = skip(text, start, |byte| is_word_or(byte, signs));
            if start < at || at == text.len() {
                return (start < at).then_some(start..at);
            }
        }
    })
}

/// Whether `word` is in a list that is parted by spaces, in any letter case.
pub fn is_among(word: &str, list: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed.eq_ignore_ascii_case(word))
}
