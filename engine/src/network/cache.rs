//! The keys and values of evaluated tokens, in pages that sequences with a common start share.

use std::sync::Arc;

use super::config::Config;
use super::kernel::{PanelRow, WIDTH, narrow};

/// Tokens in a page.
pub const PAGE: usize = WIDTH;

/// Evaluated tokens. A shared page is copied only when one of its holders writes to it.
#[derive(Clone, Default)]
pub struct Sequence {
    tokens: Vec<u32>,
    pages: Vec<Arc<[PanelRow]>>,
}

/// New tokens, one at least, for one sequence.
pub struct Span<'a> {
    pub sequence: &'a mut Sequence,
    pub tokens: &'a [u32],
    /// Whether to score what may follow the last token.
    pub wants_logits: bool,
}

impl Sequence {
    pub fn tokens(&self) -> &[u32] {
        &self.tokens
    }

    /// The first `length` tokens, on the same pages.
    pub fn prefix(&self, length: usize) -> Self {
        Self { tokens: self.tokens[..length].to_vec(), pages: self.pages[..length.div_ceil(PAGE)].to_vec() }
    }

    /// Makes room for `tokens`, whose keys and values each layer then [stores](Self::store).
    pub(super) fn extend(&mut self, config: &Config, tokens: &[u32]) {
        self.tokens.extend(tokens);
        let rows = config.layers * config.kv_heads * head_rows(config);
        let blank = || std::iter::repeat_n(PanelRow::ZERO, rows).collect();
        self.pages.resize_with(self.tokens.len().div_ceil(PAGE), blank);
    }

    pub(super) fn store(
        &mut self,
        config: &Config,
        layer: usize,
        position: usize,
        keys: &[f32],
        values: &[f32],
    ) {
        let (page, slot) = (Arc::make_mut(&mut self.pages[position / PAGE]), position % PAGE);
        let heads = page.chunks_mut(head_rows(config)).skip(layer * config.kv_heads);
        for (head, (key, value)) in
            heads.zip(keys.chunks(config.head_size).zip(values.chunks(config.head_size)))
        {
            let (key_panel, value_panels) = head.split_at_mut(config.head_size);
            key_panel.iter_mut().zip(key).for_each(|(row, &key)| row.0[slot] = narrow(key));
            for (panel, value) in value_panels.chunks_mut(PAGE).zip(value.chunks(WIDTH)) {
                panel[slot].0.iter_mut().zip(value).for_each(|(target, &value)| *target = narrow(value));
            }
        }
    }

    /// For each page, a head's keys (a column per token) and its panels of values (a row per token).
    pub(super) fn head(
        &self,
        config: &Config,
        layer: usize,
        head: usize,
    ) -> impl Iterator<Item = (&[PanelRow], &[PanelRow])> {
        let (rows, head_size) = (head_rows(config), config.head_size);
        let start = (layer * config.kv_heads + head) * rows;
        self.pages.iter().map(move |page| page[start..][..rows].split_at(head_size))
    }
}

fn head_rows(config: &Config) -> usize {
    config.head_size + config.head_size.div_ceil(WIDTH) * PAGE
}
