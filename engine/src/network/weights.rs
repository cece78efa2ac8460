//! Reading tensors of an expected shape from safetensors or GGUF.

use std::collections::HashMap;
use std::fs::File;
use std::path::{Path, PathBuf};

use candle_core::DType;
use candle_core::quantized::{GgmlDType, gguf_file};
use candle_core::safetensors::MmapedSafetensors;
use memmap2::{Mmap, MmapOptions};

use super::config::unsupported;
use super::mapped::Quantised;
use super::matrix::{Matrix, Stored};
use crate::error::{Context, Error, Result};

pub enum Weights<'a> {
    /// Each tensor's file and shape. A file that stayed mapped would be in memory beside its copy.
    Safetensors(HashMap<String, (&'a Path, Vec<usize>)>),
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
impl<'a> Weights<'a> {
    pub fn safetensors(files: &'a [PathBuf]) -> Result<Self> {
        let mut tensors = HashMap::new();
        for file in files {
            for (name, view) in map_safetensors(file)?.tensors() {
                tensors.insert(name, (file.as_path(), view.shape().to_vec()));
            }
        }
        Ok(Self::Safetensors(tensors))
    }

    pub fn shape(&self, name: &str) -> Option<Vec<usize>> {
        match self {
            Self::Safetensors(tensors) => Some(tensors.get(&safetensors_name(name))?.1.clone()),
            Self::Gguf(content, _) => Some(content.tensor_infos.get(name)?.shape.dims().to_vec()),
        }
    }

    pub fn matrix(&self, name: &str, shape: [usize; 2]) -> Result<Matrix> {
        let bias = self.optional_vector(&format!("{name}.bias"), shape[0])?;
        self.read(&format!("{name}.weight"), &shape, |stored| Matrix::new(stored, shape, bias))
    }

    pub fn vector(&self, name: &str, length: usize) -> Result<Vec<f32>> {
        self.read(name, &[length], |stored| stored.to_floats())
    }

    pub fn optional_vector(&self, name: &str, length: usize) -> Result<Option<Vec<f32>>> {
        self.shape(name).map(|_| self.vector(name, length)).transpose()
    }

    fn read<T>(
        &self,
        name: &str,
        expected: &[usize],
        take: impl FnOnce(Stored) -> candle_core::Result<T>,
    ) -> Result<T> {
        let shape = self.shape(name).ok_or_else(|| Error::new(format!("the tensor {name} is missing")))?;
        if shape != expected {
            return Err(Error::new(format!("the tensor {name} has the shape {shape:?}, not {expected:?}")));
        }
        match self {
            Self::Safetensors(tensors) => {
                let own_name = safetensors_name(name);
                let file = map_safetensors(tensors[&own_name].0)?;
                let view = file.get(&own_name).context(name)?;
                match DType::try_from(view.dtype()) {
                    Ok(kind @ (DType::BF16 | DType::F16 | DType::F32)) => {
                        take(Stored::Floats(kind, view.data())).context(name)
                    }
                    _ => Err(unsupported(format!("{} weights", view.dtype()))),
                }
            }
            Self::Gguf(content, file) => {
                let map = map_tensor(content, file, name).map_err(|error| error.about(name))?;
                let stored = match content.tensor_infos[name].ggml_dtype {
                    GgmlDType::BF16 => Stored::Floats(DType::BF16, &map),
                    GgmlDType::F16 => Stored::Floats(DType::F16, &map),
                    GgmlDType::F32 => Stored::Floats(DType::F32, &map),
                    kind => Stored::Quantised(Quantised::new(kind, map, expected).context(name)?),
                };
                take(stored).context(name)
            }
        }
    }
}

fn map_safetensors(file: &Path) -> Result<MmapedSafetensors> {
    // SAFETY: the file is mapped only while it is copied, and a download never rewrites one.
    unsafe { MmapedSafetensors::new(file) }.context("weights")
}

fn map_tensor(content: &gguf_file::Content, file: &File, name: &str) -> Result<Mmap> {
    let tensor = &content.tensor_infos[name];
    let (kind, start) = (tensor.ggml_dtype, content.tensor_data_offset.saturating_add(tensor.offset));
    let length = tensor.shape.elem_count() / kind.block_size() * kind.type_size();
    if start.saturating_add(length as u64) > file.metadata().context("reading")?.len() {
        return Err(Error::new("the file ends before this tensor does"));
    }
    // SAFETY: the range lies within the file, and a download never rewrites one.
    unsafe { MmapOptions::new().offset(start).len(length).map(file) }.context("reading")
}
