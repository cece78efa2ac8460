//! Tiny models with seeded random weights, written as safetensors or GGUF.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use git_discuss_engine::candle_core::quantized::gguf_file::{self, Value};
use git_discuss_engine::candle_core::quantized::{GgmlDType, QTensor};
use git_discuss_engine::candle_core::{DType, Device, Tensor, safetensors};
use serde_json::json;

pub const CHATML: &str = "<|im_start|>{{ role }}<|im_end|>";
pub const THINKING: &str =
    "<|im_start|><|im_end|>{% if enable_thinking is false %}<think></think>{% endif %}";
pub const LLAMA3: &str = "<|start_header_id|>{{ role }}<|end_header_id|><|eot_id|>";

const MERGES: [&str; 3] = ["h e", "t he", "Ġ the"];
const ADDED: [&str; 8] = [
    "<|im_start|>",
    "<|im_end|>",
    "<think>",
    "</think>",
    "<|begin_of_text|>",
    "<|start_header_id|>",
    "<|end_header_id|>",
    "<|eot_id|>",
];
/// Padded past the tokenizer's, as Qwen's is.
pub const VOCABULARY: usize = 272;
const HEADS: usize = 4;
const KV_HEADS: usize = 2;

#[derive(Clone)]
pub struct Tiny {
    pub architecture: &'static str,
    pub template: &'static str,
    pub layers: usize,
    pub hidden: usize,
    pub head_size: usize,
    pub context: usize,
    pub seed: u64,
    /// Bytes that the model prefers above all, the first the most.
    pub obsession: &'static [u8],
}

impl Tiny {
    pub fn new(architecture: &'static str) -> Self {
        let (layers, hidden, head_size, context) = (2, 32, 8, 1024);
        Self { architecture, template: CHATML, layers, hidden, head_size, context, seed: 1, obsession: b"" }
    }

    /// Each tensor, with its name in GGUF and in safetensors.
    fn tensors(&self) -> Vec<(String, String, Tensor)> {
        let (mut state, mut tensors) = (self.seed, Vec::new());
        let mut add = |gguf: String, safetensors: String, shape: &[usize]| {
            let spread = 2.0 / (*shape.last().unwrap() as f32).sqrt();
            let middle = if gguf.contains("norm") { 1.0 } else { 0.0 };
            let next = |_| {
                state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
                let value = middle + spread * ((state >> 40) as f32 / (1 << 23) as f32 - 1.0);
                f32::from_bits(value.to_bits() & 0xffff_0000)
            };
            let values: Vec<_> = (0..shape.iter().product()).map(next).collect();
            tensors.push((gguf, safetensors, Tensor::from_vec(values, shape, &Device::Cpu).unwrap()));
        };
        let (hidden, queries, keys) = (self.hidden, HEADS * self.head_size, KV_HEADS * self.head_size);
        add("token_embd.weight".into(), "model.embed_tokens.weight".into(), &[VOCABULARY, hidden]);
        add("output_norm.weight".into(), "model.norm.weight".into(), &[hidden]);
        if self.architecture != "qwen3" {
            add("output.weight".into(), "lm_head.weight".into(), &[VOCABULARY, hidden]);
        }
        for layer in 0..self.layers {
            let mut add = |gguf: &str, other: &str, kind: &str, shape: &[usize]| {
                add(
                    format!("blk.{layer}.{gguf}.{kind}"),
                    format!("model.layers.{layer}.{other}.{kind}"),
                    shape,
                );
            };
            for (letter, size) in [("q", queries), ("k", keys), ("v", keys)] {
                let (gguf, other) = (format!("attn_{letter}"), format!("self_attn.{letter}"));
                add(&gguf, &format!("{other}_proj"), "weight", &[size, hidden]);
                if self.architecture == "qwen2" {
                    add(&gguf, &format!("{other}_proj"), "bias", &[size]);
                } else if self.architecture == "qwen3" && letter != "v" {
                    add(&format!("{gguf}_norm"), &format!("{other}_norm"), "weight", &[self.head_size]);
                }
            }
            add("attn_norm", "input_layernorm", "weight", &[hidden]);
            add("attn_output", "self_attn.o_proj", "weight", &[hidden, queries]);
            add("ffn_norm", "post_attention_layernorm", "weight", &[hidden]);
            add("ffn_gate", "mlp.gate_proj", "weight", &[2 * hidden, hidden]);
            add("ffn_up", "mlp.up_proj", "weight", &[2 * hidden, hidden]);
            add("ffn_down", "mlp.down_proj", "weight", &[hidden, 2 * hidden]);
        }
        if !self.obsession.is_empty() {
            let mut bias = vec![0f32; VOCABULARY];
            for (rank, &byte) in self.obsession.iter().rev().enumerate() {
                bias[usize::from(byte)] = 100.0 * (rank + 1) as f32;
            }
            tensors.push((
                "output.bias".into(),
                "lm_head.bias".into(),
                Tensor::new(bias, &Device::Cpu).unwrap(),
            ));
        }
        tensors
    }

    pub fn config(&self) -> serde_json::Value {
        let llama3_scaling = json!({
            "rope_type": "llama3", "factor": 8.0, "low_freq_factor": 1.0, "high_freq_factor": 4.0,
            "original_max_position_embeddings": 128,
        });
        json!({
            "model_type": self.architecture, "num_hidden_layers": self.layers, "hidden_size": self.hidden,
            "intermediate_size": 2 * self.hidden, "num_attention_heads": HEADS, "num_key_value_heads": KV_HEADS,
            "head_dim": self.head_size, "rms_norm_eps": 1e-6, "max_position_embeddings": self.context,
            "rope_theta": 50_000.0, "rope_scaling": (self.architecture == "llama").then_some(llama3_scaling),
        })
    }

    pub fn safetensors(&self, folder: &Path) -> PathBuf {
        let half = |(_, name, tensor): (_, _, Tensor)| (name, tensor.to_dtype(DType::BF16).unwrap());
        let tensors: HashMap<_, _> = self.tensors().into_iter().map(half).collect();
        safetensors::save(&tensors, folder.join("model.safetensors")).unwrap();

        let words = words();
        let vocab: HashMap<_, _> = words.iter().zip(0..).collect();
        let added = |(content, id): (&str, usize)| {
            json!({
                "id": id, "content": content, "special": !content.contains("think"),
                "single_word": false, "lstrip": false, "rstrip": false, "normalized": false,
            })
        };
        let bytes = json!({"type": "ByteLevel", "add_prefix_space": false, "trim_offsets": false});
        let tokenizer = json!({
            "added_tokens": ADDED.into_iter().zip(words.len()..).map(added).collect::<Vec<_>>(),
            "pre_tokenizer": bytes,
            "decoder": bytes,
            // Published tokenizers sometimes keep the limit that they were trained with.
            "truncation": {"max_length": 16, "strategy": "LongestFirst", "stride": 0, "direction": "Right"},
            "model": {"type": "BPE", "vocab": vocab, "merges": MERGES},
        });
        let settings = json!({"chat_template": self.template});
        for (name, json) in
            [("config", self.config()), ("tokenizer", tokenizer), ("tokenizer_config", settings)]
        {
            fs::write(folder.join(format!("{name}.json")), json.to_string()).unwrap();
        }
        folder.to_owned()
    }

    /// Q4_K comes with Q6_K for the embedding and values, as in a Q4_K_M file.
    pub fn gguf(&self, folder: &Path, kind: GgmlDType) -> PathBuf {
        let text = |text: &str| Value::String(text.to_owned());
        let tokens: Vec<_> = words().iter().map(String::as_str).chain(ADDED).map(text).collect();
        let token_kind = |name: &str| Value::I32(if name.contains("think") { 4 } else { 3 });
        let kinds = words().iter().map(|_| Value::I32(1)).chain(ADDED.map(token_kind)).collect();
        let splitter = if self.architecture == "llama" { "llama-bpe" } else { "qwen2" };
        let own = |key: &str| format!("{}.{key}", self.architecture);
        let mut metadata = vec![
            ("general.architecture".to_owned(), text(self.architecture)),
            ("tokenizer.chat_template".to_owned(), text(self.template)),
            ("tokenizer.ggml.model".to_owned(), text("gpt2")),
            ("tokenizer.ggml.pre".to_owned(), text(splitter)),
            ("tokenizer.ggml.tokens".to_owned(), Value::Array(tokens)),
            ("tokenizer.ggml.token_type".to_owned(), Value::Array(kinds)),
            ("tokenizer.ggml.merges".to_owned(), Value::Array(MERGES.map(text).into())),
            (own("attention.layer_norm_rms_epsilon"), Value::F32(1e-6)),
            (own("rope.freq_base"), Value::F32(50_000.0)),
        ];
        let counts = [
            ("block_count", self.layers),
            ("context_length", self.context),
            ("embedding_length", self.hidden),
            ("feed_forward_length", 2 * self.hidden),
            ("attention.head_count", HEADS),
            ("attention.head_count_kv", KV_HEADS),
            ("attention.key_length", self.head_size),
            ("rope.dimension_count", self.head_size),
        ];
        metadata.extend(counts.map(|(key, count)| (own(key), Value::U32(count as u32))));

        let quantise = |(name, _, tensor): (String, _, Tensor)| {
            let kind = match kind {
                _ if tensor.rank() == 1 => GgmlDType::F32,
                GgmlDType::Q4K if name.contains("embd") || name.contains("attn_v") => GgmlDType::Q6K,
                kind => kind,
            };
            (name, QTensor::quantize(&tensor, kind).unwrap())
        };
        let tensors: Vec<_> = self.tensors().into_iter().map(quantise).collect();
        let path = folder.join("tiny.gguf");
        let metadata: Vec<_> = metadata.iter().map(|(key, value)| (key.as_str(), value)).collect();
        let tensors: Vec<_> = tensors.iter().map(|(name, tensor)| (name.as_str(), tensor)).collect();
        gguf_file::write(&mut fs::File::create(&path).unwrap(), &metadata, &tensors).unwrap();
        path
    }
}

/// Byte-level BPE's words: token `n` is byte `n`, and the merged ones follow.
fn words() -> Vec<String> {
    let mut stand_ins = '\u{100}'..;
    let letter = |byte: u8| match byte {
        b'!'..=b'~' | 0xa1..=0xac | 0xae..=0xff => char::from(byte).to_string(),
        _ => stand_ins.next().unwrap().to_string(),
    };
    (0..=255).map(letter).chain(MERGES.map(|merge| merge.replace(' ', ""))).collect()
}
