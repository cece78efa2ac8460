//! Counting tokens without a tokenizer.

use std::sync::LazyLock;

use super::Request;

/// Errs on the high side, since it decides what fits and what a budget allows.
pub fn estimate_tokens(text: &str) -> u64 {
    static COSTS: LazyLock<[u16; 256]> = LazyLock::new(|| std::array::from_fn(|byte| hundredths(byte as u8)));
    let costs = &*COSTS;
    text.bytes().map(|byte| u64::from(costs[usize::from(byte)])).sum::<u64>().div_ceil(100)
}

/// A character's share of a token, charged to its first byte.
fn hundredths(byte: u8) -> u16 {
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

impl Request {
    pub fn tokens(&self) -> u64 {
        self.tokens_up_to(self.blocks.len())
    }

    /// Of the system prompt and this many blocks.
    pub(super) fn tokens_up_to(&self, blocks: usize) -> u64 {
        let blocks = self.blocks.iter().take(blocks);
        estimate_tokens(&self.system) + blocks.map(|block| estimate_tokens(&block.text)).sum::<u64>()
    }
}
