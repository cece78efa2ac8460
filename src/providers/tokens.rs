//! Counting tokens without a tokenizer.

/// Errs on the high side, since it decides what fits and what a budget allows.
pub fn estimate_tokens(text: &str) -> u64 {
    text.bytes().map(hundredths).sum::<u64>().div_ceil(100)
}

/// A character's share of a token, charged to its first byte.
fn hundredths(byte: u8) -> u64 {
    match byte {
        b'a'..=b'z' => 26,
        b' ' => 15,
        b'A'..=b'Z' => 50,
        // Many tokenizers take digits one by one.
        b'0'..=b'9' => 100,
        ..0x80 => 75,
        0x80..0xC0 => 0,
        // Accented Latin, Greek, Cyrillic, Hebrew and Arabic.
        0xC0..0xE0 => 70,
        // CJK, Indic scripts and symbols.
        0xE0..0xF0 => 150,
        0xF0.. => 300,
    }
}

/// The start of a text, in about this many tokens, with a mark where it is cut.
pub fn cut(text: &str, tokens: u64) -> String {
    let size = estimate_tokens(text);
    if size <= tokens {
        return text.to_owned();
    }
    let keep = text.len() as u64 * tokens.saturating_sub(8) / size;
    format!("{} (the rest is left out)", &text[..text.floor_char_boundary(keep as usize)])
}
