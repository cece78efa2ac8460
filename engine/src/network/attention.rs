//! Causal attention that reads the cache where it lies, a page at a time.

use super::cache::{PAGE, Sequence, Span};
use super::config::Config;
use super::kernel::{WIDTH, column_bands, exp, in_parallel, multiply, reduce, vectorised};

/// Tokens that go through the cache together.
const BLOCK: usize = 12;

/// Replaces `queries`, a row for each token of `spans`, by what they attend to.
pub fn attend(config: &Config, layer: usize, spans: &[Span], queries: &mut [f32]) {
    let width = config.heads * config.head_size;
    let mut bands = column_bands(queries, width, width / config.kv_heads);
    let mut tasks = Vec::new();
    for (head, band) in bands.iter_mut().enumerate() {
        let mut rest = band.as_mut_slice();
        for span in spans {
            let own;
            (own, rest) = rest.split_at_mut(span.tokens.len());
            let starts = (span.sequence.tokens().len() - span.tokens.len()..).step_by(BLOCK);
            tasks.extend(
                own.chunks_mut(BLOCK).zip(starts).map(|(block, at)| (head, &*span.sequence, at, block)),
            );
        }
    }
    in_parallel(tasks.into_iter(), |(head, sequence, start, block)| {
        vectorised(
            #[inline(always)]
            || attend_block(config, sequence, layer, head, start, block),
        );
    });
}

/// `block` holds, for each token from position `start` on, the queries that share one key head.
#[inline(always)]
fn attend_block(
    config: &Config,
    sequence: &Sequence,
    layer: usize,
    head: usize,
    start: usize,
    block: &mut [&mut [f32]],
) {
    let group = config.heads / config.kv_heads;
    let rows = block.len() * group;
    let scale = (config.head_size as f32).sqrt().recip();
    let mut queries = block.concat();
    queries.iter_mut().for_each(|query| *query *= scale);

    let mut softmaxes = vec![Softmax::EMPTY; rows];
    let mut weights = vec![[0.0; PAGE]; rows];
    let mut product = vec![[0.0; WIDTH]; rows];
    let mut sums = vec![[0.0; WIDTH]; rows * config.head_size.div_ceil(WIDTH)];
    let pages = sequence.head(config, layer, head).take((start + block.len()).div_ceil(PAGE));
    for (page, (keys, values)) in pages.enumerate() {
        multiply(&queries, keys, &mut weights);
        for (token, (scores, softmaxes)) in
            weights.chunks_mut(group).zip(softmaxes.chunks_mut(group)).enumerate()
        {
            let visible = (start + token + 1).saturating_sub(page * PAGE);
            for (scores, softmax) in scores.iter_mut().zip(softmaxes) {
                softmax.weigh(scores, visible);
            }
        }
        for (panel, sums) in values.chunks(PAGE).zip(sums.chunks_mut(rows)) {
            multiply(weights.as_flattened(), panel, &mut product);
            for ((sums, product), softmax) in sums.iter_mut().zip(&product).zip(&softmaxes) {
                *sums = softmax.accumulate(sums, product);
            }
        }
    }

    let outputs = block.iter_mut().flat_map(|token| token.chunks_mut(config.head_size));
    for (row, (output, softmax)) in outputs.zip(&softmaxes).enumerate() {
        let share = reduce(softmax.totals, |a, b| a + b).recip();
        for (piece, sums) in output.chunks_mut(WIDTH).zip(sums.iter().skip(row).step_by(rows)) {
            piece.iter_mut().zip(sums).for_each(|(output, sum)| *output = sum * share);
        }
    }
}

/// A softmax taken page by page. Weights are relative to the highest score so far.
#[derive(Clone)]
struct Softmax {
    highest: f32,
    /// What the last page's higher scores shrank the earlier pages' weights by.
    shrink: f32,
    totals: [f32; PAGE],
}

impl Softmax {
    const EMPTY: Self = Self { highest: f32::MIN, shrink: 1.0, totals: [0.0; PAGE] };

    /// Turns a page's scores into weights, which are zero after the first `visible`.
    #[inline(always)]
    fn weigh(&mut self, scores: &mut [f32; PAGE], visible: usize) {
        if visible < PAGE {
            scores[visible..].fill(f32::MIN);
        }
        self.shrink = 1.0;
        if scores.iter().fold(false, |any, &score| any | (score > self.highest)) {
            let highest = reduce(*scores, f32::max);
            self.shrink = exp(self.highest - highest);
            self.highest = highest;
        }
        let highest = self.highest;
        for score in scores.iter_mut() {
            *score = exp(*score - highest);
        }
        if visible < PAGE {
            scores[visible..].fill(0.0);
        }
        self.totals = self.accumulate(&self.totals, scores);
    }

    #[inline(always)]
    fn accumulate(&self, earlier: &[f32; WIDTH], page: &[f32; WIDTH]) -> [f32; WIDTH] {
        let mut sums = *page;
        for (sum, earlier) in sums.iter_mut().zip(earlier) {
            *sum = earlier.mul_add(self.shrink, *sum);
        }
        sums
    }
}
