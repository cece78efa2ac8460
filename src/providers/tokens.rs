//! Counting tokens without a tokenizer.

use super::Block;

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

pub(super) fn estimate_prompt(system: &str, blocks: &[Block]) -> u64 {
    estimate_tokens(system) + blocks.iter().map(|block| estimate_tokens(&block.text)).sum::<u64>()
}
