//! Q8_0 weights in the order of our kernel's panels, still a byte each until a panel is needed.

use half::f16;

use super::kernel::{PanelRow, WIDTH, in_parallel, narrow, vectorised};

/// Inputs that share a scale.
pub const DEPTH: usize = 32;

/// [`DEPTH`] rows of a panel.
#[derive(Clone)]
pub struct ByteRows {
    scales: [f32; WIDTH],
    rows: [[i8; WIDTH]; DEPTH],
}

impl ByteRows {
    /// In a file, each block is a 16-bit scale and its values.
    pub fn pack(bytes: &[u8], inputs: usize) -> Vec<Self> {
        let (blocks, per_output) = (bytes.as_chunks::<{ 2 + DEPTH }>().0, inputs / DEPTH);
        let blank = Self { scales: [0.0; WIDTH], rows: [[0; WIDTH]; DEPTH] };
        let mut panels = vec![blank; (blocks.len() / per_output).div_ceil(WIDTH) * per_output];
        in_parallel(
            panels.chunks_mut(per_output).zip(blocks.chunks(WIDTH * per_output)),
            |(panel, outputs)| {
                for (index, target) in panel.iter_mut().enumerate() {
                    for (column, output) in outputs.chunks(per_output).enumerate() {
                        let [low, high, values @ ..] = output[index];
                        target.scales[column] = f16::from_le_bytes([low, high]).to_f32();
                        target.rows.iter_mut().zip(values).for_each(|(row, value)| row[column] = value as i8);
                    }
                }
            },
        );
        panels
    }

    pub fn expand(panel: &[Self]) -> Vec<PanelRow> {
        let mut expanded = Vec::with_capacity(panel.len() * DEPTH);
        vectorised(
            #[inline(always)]
            || {
                for Self { scales, rows } in panel {
                    for values in rows {
                        let mut row = PanelRow::ZERO;
                        for column in 0..WIDTH {
                            row.0[column] = narrow(f32::from(values[column]) * scales[column]);
                        }
                        expanded.push(row);
                    }
                }
            },
        );
        expanded
    }

    pub fn column(&self, column: usize) -> impl Iterator<Item = f32> {
        self.rows.iter().map(move |row| f32::from(row[column]) * self.scales[column])
    }
}
