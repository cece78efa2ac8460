//! Reading tensors of an expected shape from safetensors or GGUF.

use std::fs::File;

use candle_core::quantized::{GgmlDType, gguf_file};
use candle_core::safetensors::MmapedSafetensors;
use candle_core::{DType, Device};

use super::config::unsupported;
use super::matrix::{Matrix, Stored};
use crate::error::{Context, Error, Result};

pub enum Weights<'a> {
    Safetensors(MmapedSafetensors),
    Gguf(&'a gguf_file::Content, &'a File),
}

/// Parts of a tensor's name in GGUF, and in safetensors.
const NAMES: [(&str, &str); 15] = [
    ("token_embd", "model.embed_tokens"),
    ("output_norm", "model.norm"),
    ("output", "lm_head"),
    ("blk", "model.layers"),
    ("attn_norm", "input_layernorm"),
    ("attn_q", "self_attn.q_proj"),
    ("attn_k", "self_attn.k_proj"),
    ("attn_v", "self_attn.v_proj"),
    ("attn_q_norm", "self_attn.q_norm"),
    ("attn_k_norm", "self_attn.k_norm"),
    ("attn_output", "self_attn.o_proj"),
    ("ffn_norm", "post_attention_layernorm"),
    ("ffn_gate", "mlp.gate_proj"),
    ("ffn_up", "mlp.up_proj"),
    ("ffn_down", "mlp.down_proj"),
];

fn safetensors_name(name: &str) -> String {
    let translate = |part| NAMES.iter().find(|names| names.0 == part).map_or(part, |names| names.1);
    name.split('.').map(translate).collect::<Vec<_>>().join(".")
}

/// Tensors go by their GGUF names.
impl Weights<'_> {
    pub fn shape(&self, name: &str) -> Option<Vec<usize>> {
        match self {
            Self::Safetensors(files) => Some(files.get(&safetensors_name(name)).ok()?.shape().to_vec()),
            Self::Gguf(content, _) => Some(content.tensor_infos.get(name)?.shape.dims().to_vec()),
        }
    }

    pub fn matrix(&self, name: &str, shape: [usize; 2]) -> Result<Matrix> {
        let bias = self.optional_vector(&format!("{name}.bias"), shape[0])?;
        Matrix::new(self.read(&format!("{name}.weight"), &shape)?, shape, bias).context(name)
    }

    pub fn vector(&self, name: &str, length: usize) -> Result<Vec<f32>> {
        self.read(name, &[length])?.to_floats().context(name)
    }

    pub fn optional_vector(&self, name: &str, length: usize) -> Result<Option<Vec<f32>>> {
        self.shape(name).map(|_| self.vector(name, length)).transpose()
    }

    fn read(&self, name: &str, expected: &[usize]) -> Result<Stored<'_>> {
        let shape = self.shape(name).ok_or_else(|| Error::new(format!("the tensor {name} is missing")))?;
        if shape != expected {
            return Err(Error::new(format!("the tensor {name} has the shape {shape:?}, not {expected:?}")));
        }
        match self {
            Self::Safetensors(files) => {
                let view = files.get(&safetensors_name(name)).context(name)?;
                match DType::try_from(view.dtype()) {
                    Ok(kind @ (DType::BF16 | DType::F16 | DType::F32)) => {
                        Ok(Stored::Floats(kind, view.data().into()))
                    }
                    _ => Err(unsupported(format!("{} weights", view.dtype()))),
                }
            }
            &Self::Gguf(content, mut file) => {
                let tensor = content.tensor(&mut file, name, &Device::Cpu).context(name)?;
                let kind = match tensor.dtype() {
                    GgmlDType::BF16 => DType::BF16,
                    GgmlDType::F16 => DType::F16,
                    GgmlDType::F32 => DType::F32,
                    _ => return Ok(Stored::Quantised(tensor)),
                };
                Ok(Stored::Floats(kind, tensor.data().context(name)?.into_owned().into()))
            }
        }
    }
}
