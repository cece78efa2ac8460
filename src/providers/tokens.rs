//! Counting tokens without a tokenizer.

use super::family::claude_version;
use super::model::{ModelId, Provider};

/// Errs on the high side, since it decides what fits and what a budget allows.
pub fn estimate_tokens(text: &str) -> u64 {
    text.bytes().map(hundredths).sum::<u64>().div_ceil(100)
}

/// An estimate, corrected for a model whose tokenizer cuts text finer than most.
pub fn tokens_for(model: &ModelId, estimate: u64) -> u64 {
    (estimate * percent_of_estimate(model)).div_ceil(100)
}

/// The largest estimate that stays within this many of the model's own tokens.
pub(super) fn estimate_within(model: &ModelId, tokens: u64) -> u64 {
    tokens.saturating_mul(100) / percent_of_estimate(model)
}

fn percent_of_estimate(model: &ModelId) -> u64 {
    match model.provider {
        // Small models have small vocabularies.
        Provider::Local => 120,
        // From 4.7 on, Claude takes up to 0.43 tokens for a character of technical English.
        Provider::ClaudeCli => 140,
        _ if claude_version(&model.name).is_some_and(|version| version >= (4, 7)) => 140,
        _ => 100,
    }
}

/// Errs on the low side: a tokenizer takes a token or more for nearly every word.
pub(super) fn count_words(text: &str) -> u64 {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).count() as u64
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
