//! A weight matrix: quantised and multiplied by candle, or in panels for our kernel.

use candle_core::quantized::GgmlDType;
use candle_core::{DType, Device, Result, Tensor};

use super::bytes::{ByteRows, DEPTH};
use super::kernel::{PanelRow, WIDTH, column_bands, in_parallel, multiply, narrow, widen};
use super::mapped::Quantised;

/// A tensor as its file holds it.
pub enum Stored<'a> {
    Quantised(Quantised),
    Floats(DType, &'a [u8]),
}

impl Stored<'_> {
    pub fn to_floats(&self) -> Result<Vec<f32>> {
        let tensor = match self {
            Self::Quantised(stored) => stored.tensor.dequantize(&Device::Cpu)?,
            Self::Floats(kind, bytes) => {
                Tensor::from_raw_buffer(bytes, *kind, &[bytes.len() / kind.size_in_bytes()], &Device::Cpu)?
            }
        };
        tensor.to_dtype(DType::F32)?.flatten_all()?.to_vec1()
    }
}

enum Weights {
    Quantised(Quantised),
    /// A panel for each [`WIDTH`] outputs, with a row for each input.
    Panels(Vec<PanelRow>),
    BytePanels(Vec<ByteRows>),
}

pub struct Matrix {
    weights: Weights,
    outputs: usize,
    inputs: usize,
    bias: Option<Vec<f32>>,
}

impl Matrix {
    /// `stored` has a row of `inputs` values for each of `outputs`.
    pub fn new(stored: Stored, [outputs, inputs]: [usize; 2], bias: Option<Vec<f32>>) -> Result<Self> {
        let weights = match stored {
            Stored::Quantised(stored) if is_faster_in_panels(stored.tensor.dtype(), inputs) => {
                Weights::BytePanels(ByteRows::pack(stored.bytes(), inputs))
            }
            Stored::Quantised(stored) => Weights::Quantised(stored),
            Stored::Floats(DType::BF16, bytes) => pack(bytes.as_chunks().0, inputs, u16::from_le_bytes),
            Stored::Floats(DType::F32, bytes) => {
                pack(bytes.as_chunks().0, inputs, |bytes| narrow(f32::from_le_bytes(bytes)))
            }
            other => pack(&other.to_floats()?, inputs, narrow),
        };
        Ok(Self { weights, outputs, inputs, bias })
    }

    pub fn is_quantised(&self) -> bool {
        matches!(self.weights, Weights::Quantised(_))
    }

    /// Maps each row of `rows` to a row of outputs.
    pub fn apply(&self, rows: &[f32]) -> Result<Vec<f32>> {
        let count = rows.len() / self.inputs;
        let mut result = match &self.weights {
            Weights::Quantised(weights) => weights.apply(rows, count)?,
            Weights::Panels(panels) => {
                self.by_panel(count, panels.chunks(self.inputs), |panel, sums| multiply(rows, panel, sums))
            }
            Weights::BytePanels(panels) => {
                self.by_panel(count, panels.chunks(self.inputs / DEPTH), |panel, sums| {
                    multiply(rows, &ByteRows::expand(panel), sums);
                })
            }
        };
        if let Some(bias) = &self.bias {
            result.chunks_mut(self.outputs).for_each(|row| add(row, bias));
        }
        Ok(result)
    }

    /// Puts together the product of `count` rows with each panel.
    fn by_panel<P>(
        &self,
        count: usize,
        panels: impl Iterator<Item = P> + Send,
        multiply: impl Fn(P, &mut [[f32; WIDTH]]) + Sync,
    ) -> Vec<f32> {
        let mut result = vec![0.0; count * self.outputs];
        let bands = column_bands(&mut result, self.outputs, WIDTH);
        in_parallel(panels.zip(bands), |(panel, band)| {
            let mut product = vec![[0.0; WIDTH]; count];
            multiply(panel, &mut product);
            for (piece, sums) in band.into_iter().zip(&product) {
                piece.copy_from_slice(&sums[..piece.len()]);
            }
        });
        result
    }

    /// The stored rows that `tokens` name, which is how an embedding is read.
    pub fn rows(&self, tokens: &[u32]) -> Result<Vec<f32>> {
        match &self.weights {
            Weights::Quantised(weights) => {
                weights.tensor.embedding(&Tensor::new(tokens, &Device::Cpu)?)?.flatten_all()?.to_vec1()
            }
            Weights::BytePanels(panels) => {
                let length = self.inputs / DEPTH;
                let row = |token: usize| {
                    let panel = &panels[token / WIDTH * length..][..length];
                    panel.iter().flat_map(move |rows| rows.column(token % WIDTH))
                };
                Ok(tokens.iter().flat_map(|&token| row(token as usize)).collect())
            }
            Weights::Panels(panels) => {
                let row = |token: usize| {
                    let panel = &panels[token / WIDTH * self.inputs..][..self.inputs];
                    panel.iter().map(move |row| widen(row.0[token % WIDTH]))
                };
                Ok(tokens.iter().flat_map(|&token| row(token as usize)).collect())
            }
        }
    }
}

/// On x86, candle is quick with Q8_0 only given VNNI instructions and rows in blocks of 256.
fn is_faster_in_panels(kind: GgmlDType, inputs: usize) -> bool {
    #[cfg(target_arch = "x86_64")]
    let has_vnni = is_x86_feature_detected!("avx512vnni") || is_x86_feature_detected!("avxvnni");
    #[cfg(not(target_arch = "x86_64"))]
    let has_vnni = false;
    cfg!(target_arch = "x86_64") && kind == GgmlDType::Q8_0 && !(has_vnni && inputs.is_multiple_of(256))
}

pub fn add(sums: &mut [f32], values: &[f32]) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
}

fn pack<T: Copy + Sync>(values: &[T], inputs: usize, convert: impl Fn(T) -> u16 + Sync) -> Weights {
    let mut panels = vec![PanelRow::ZERO; (values.len() / inputs).div_ceil(WIDTH) * inputs];
    in_parallel(panels.chunks_mut(inputs).zip(values.chunks(WIDTH * inputs)), |(panel, rows)| {
        // In blocks that stay in the processor's first cache.
        for (block, panel) in panel.chunks_mut(WIDTH).enumerate() {
            for (column, row) in rows.chunks(inputs).take(WIDTH).enumerate() {
                for (target, &value) in panel.iter_mut().zip(&row[block * WIDTH..]) {
                    target.0[column] = convert(value);
                }
            }
        }
    });
    Weights::Panels(panels)
}
