//! The decoder of Llama, Qwen2 and Qwen3, which advances many sequences in one pass.

use super::attention;
use super::cache::Span;
use super::config::Config;
use super::kernel::{WIDTH, exp, reduce, vectorised};
use super::matrix::{Matrix, add};
use super::weights::Weights;
use crate::error::{Context, Error, Result};

pub struct Network {
    config: Config,
    frequencies: Vec<f32>,
    vocabulary: usize,
    embedding: Matrix,
    layers: Vec<Layer>,
    output_norm: Vec<f32>,
    /// `None` where the embedding serves as both.
    output: Option<Matrix>,
}

struct Layer {
    attention_norm: Vec<f32>,
    query: Matrix,
    key: Matrix,
    value: Matrix,
    query_norm: Option<Vec<f32>>,
    key_norm: Option<Vec<f32>>,
    attention_output: Matrix,
    feed_norm: Vec<f32>,
    gate: Matrix,
    up: Matrix,
    down: Matrix,
}

impl Layer {
    fn load(config: &Config, weights: &Weights, index: usize) -> Result<Self> {
        let &Config { hidden, intermediate, head_size, .. } = config;
        let (queries, keys) = (config.heads * head_size, config.kv_heads * head_size);
        let matrix = |name, shape| weights.matrix(&format!("blk.{index}.{name}"), shape);
        let norm = |name| format!("blk.{index}.{name}_norm.weight");
        Ok(Self {
            attention_norm: weights.vector(&norm("attn"), hidden)?,
            query: matrix("attn_q", [queries, hidden])?,
            key: matrix("attn_k", [keys, hidden])?,
            value: matrix("attn_v", [keys, hidden])?,
            query_norm: weights.optional_vector(&norm("attn_q"), head_size)?,
            key_norm: weights.optional_vector(&norm("attn_k"), head_size)?,
            attention_output: matrix("attn_output", [hidden, queries])?,
            feed_norm: weights.vector(&norm("ffn"), hidden)?,
            gate: matrix("ffn_gate", [intermediate, hidden])?,
            up: matrix("ffn_up", [intermediate, hidden])?,
            down: matrix("ffn_down", [hidden, intermediate])?,
        })
    }
}

impl Network {
    pub(crate) fn load(config: Config, weights: &Weights) -> Result<Self> {
        let vocabulary = weights.shape("token_embd.weight").and_then(|shape| shape.first().copied());
        let vocabulary = vocabulary.ok_or_else(|| Error::new("the token embedding is missing"))?;
        let table = |name| weights.matrix(name, [vocabulary, config.hidden]);
        let mut frequencies = config.frequencies();
        // How GGUF holds Llama 3's position scaling.
        if let Some(divisors) = weights.optional_vector("rope_freqs.weight", frequencies.len())? {
            frequencies.iter_mut().zip(divisors).for_each(|(frequency, divisor)| *frequency /= divisor);
        }
        Ok(Self {
            frequencies,
            vocabulary,
            embedding: table("token_embd")?,
            layers: (0..config.layers)
                .map(|index| Layer::load(&config, weights, index))
                .collect::<Result<_>>()?,
            output_norm: weights.vector("output_norm.weight", config.hidden)?,
            output: weights.shape("output.weight").map(|_| table("output")).transpose()?,
            config,
        })
    }

    pub fn context(&self) -> usize {
        self.config.context
    }

    /// The length of a row of logits. Tokens must be below it.
    pub fn vocabulary(&self) -> usize {
        self.vocabulary
    }

    /// Appends each span to its sequence, and returns a row of logits for each that wants one.
    /// `abandoned` is asked before each layer. After an error the sequences are unusable.
    pub fn advance(&self, spans: &mut [Span], abandoned: impl Fn() -> bool + Send) -> Result<Vec<f32>> {
        // candle multiplies quantised weights on spinning threads, which a second pool would compete
        // with. Other models avoid them: on a busy machine each step waits for one to be scheduled.
        if self.layers.iter().any(|layer| layer.up.is_quantised() || layer.down.is_quantised()) {
            self.pass(spans, abandoned)
        } else {
            candle_core::utils::with_threadpool(|| self.pass(spans, abandoned))
        }
    }

    fn pass(&self, spans: &mut [Span], abandoned: impl Fn() -> bool) -> Result<Vec<f32>> {
        // The span and the position of each row.
        let mut places = Vec::new();
        for (index, span) in spans.iter_mut().enumerate() {
            places.extend((span.sequence.tokens().len()..).take(span.tokens.len()).map(|at| (index, at)));
            span.sequence.extend(&self.config, span.tokens);
        }
        let angles = |&(_, at): &(usize, usize)| self.frequencies.iter().map(move |step| at as f32 * step);
        let turns: Vec<_> = places.iter().flat_map(angles).map(f32::sin_cos).collect();
        let tokens: Vec<_> = spans.iter().flat_map(|span| span.tokens).copied().collect();

        let mut state = self.embedding.rows(&tokens).context("embedding")?;
        for (index, layer) in self.layers.iter().enumerate() {
            if abandoned() {
                return Err(Error::new("every caller has gone"));
            }
            let attended = self.attend(index, &state, spans, &places, &turns).context("attention")?;
            add(&mut state, &attended);
            let fed = self.feed_forward(layer, &state).context("feed-forward")?;
            add(&mut state, &fed);
        }

        let (mut last_rows, mut end) = (Vec::new(), 0);
        for span in spans {
            end += span.tokens.len() * self.config.hidden;
            if span.wants_logits {
                last_rows.extend(&state[end - self.config.hidden..end]);
            }
        }
        if last_rows.is_empty() {
            return Ok(last_rows);
        }
        let output = self.output.as_ref().unwrap_or(&self.embedding);
        output.apply(&self.normalised(last_rows, &self.output_norm)).context("output")
    }

    fn attend(
        &self,
        index: usize,
        state: &[f32],
        spans: &mut [Span],
        places: &[(usize, usize)],
        turns: &[(f32, f32)],
    ) -> candle_core::Result<Vec<f32>> {
        let layer = &self.layers[index];
        let input = self.normalised(state.to_vec(), &layer.attention_norm);
        let mut queries = self.positioned(layer.query.apply(&input)?, layer.query_norm.as_deref(), turns);
        let keys = self.positioned(layer.key.apply(&input)?, layer.key_norm.as_deref(), turns);
        let values = layer.value.apply(&input)?;
        let width = keys.len() / places.len();
        for (&(span, position), (keys, values)) in
            places.iter().zip(keys.chunks(width).zip(values.chunks(width)))
        {
            spans[span].sequence.store(&self.config, index, position, keys, values);
        }
        attention::attend(&self.config, index, spans, &mut queries);
        layer.attention_output.apply(&queries)
    }

    fn feed_forward(&self, layer: &Layer, state: &[f32]) -> candle_core::Result<Vec<f32>> {
        let input = self.normalised(state.to_vec(), &layer.feed_norm);
        let (gates, mut values) = (layer.gate.apply(&input)?, layer.up.apply(&input)?);
        vectorised(
            #[inline(always)]
            || {
                for (value, gate) in values.iter_mut().zip(&gates) {
                    *value *= gate / (1.0 + exp(-gate));
                }
            },
        );
        layer.down.apply(&values)
    }

    /// RMS normalisation of each run of values as long as `scales`.
    fn normalised(&self, mut values: Vec<f32>, scales: &[f32]) -> Vec<f32> {
        for row in values.chunks_mut(scales.len()) {
            let mut squares = [0.0; WIDTH];
            for piece in row.chunks(WIDTH) {
                squares.iter_mut().zip(piece).for_each(|(sum, value)| *sum += value * value);
            }
            let mean = reduce(squares, |a, b| a + b) / scales.len() as f32;
            let share = (mean + self.config.norm_epsilon).sqrt().recip();
            row.iter_mut().zip(scales).for_each(|(value, scale)| *value *= share * scale);
        }
        values
    }

    /// Normalises each head where the model does, then turns it by its row's sines and cosines.
    fn positioned(&self, mut rows: Vec<f32>, norm: Option<&[f32]>, turns: &[(f32, f32)]) -> Vec<f32> {
        if let Some(scales) = norm {
            rows = self.normalised(rows, scales);
        }
        let pairs = self.frequencies.len();
        let width = rows.len() / (turns.len() / pairs);
        let turn = |x: &mut f32, y: &mut f32, &(sin, cos): &(f32, f32)| {
            (*x, *y) = (*x * cos - *y * sin, *x * sin + *y * cos);
        };
        for (row, turns) in rows.chunks_mut(width).zip(turns.chunks(pairs)) {
            for head in row.chunks_mut(2 * pairs) {
                if self.config.rotates_neighbours {
                    head.as_chunks_mut().0.iter_mut().zip(turns).for_each(|([x, y], by)| turn(x, y, by));
                } else {
                    let (first, second) = head.split_at_mut(pairs);
                    first.iter_mut().zip(second).zip(turns).for_each(|((x, y), by)| turn(x, y, by));
                }
            }
        }
        rows
    }
}
