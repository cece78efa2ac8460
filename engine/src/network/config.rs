//! A network's dimensions, from a `config.json` or from a GGUF file's metadata.

use std::f32::consts::TAU;

use candle_core::quantized::gguf_file::Content;
use serde::Deserialize;

use crate::error::{Context, Error, Result};

/// Qwen3's trained length. The cache of a longer prompt would outgrow most machines' memory.
pub const LONGEST_CONTEXT: usize = 32_768;

#[derive(Debug, Clone)]
pub struct Config {
    pub layers: usize,
    pub hidden: usize,
    pub intermediate: usize,
    pub heads: usize,
    pub kv_heads: usize,
    pub head_size: usize,
    pub norm_epsilon: f32,
    /// Tokens of prompt and reply together.
    pub context: usize,
    /// Whether a position turns neighbouring values of a head, or its two halves.
    pub rotates_neighbours: bool,
    rope: Rope,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
struct Rope {
    rope_theta: Option<f32>,
    rope_type: Option<String>,
    /// The older name of `rope_type`. Some files have both.
    r#type: Option<String>,
    factor: Option<f32>,
    low_freq_factor: f32,
    high_freq_factor: f32,
    original_max_position_embeddings: f32,
}

impl Rope {
    fn kind(&self) -> &str {
        self.rope_type.as_deref().or(self.r#type.as_deref()).unwrap_or("default")
    }
}

#[derive(Deserialize)]
struct Json {
    num_hidden_layers: usize,
    hidden_size: usize,
    intermediate_size: usize,
    num_attention_heads: usize,
    num_key_value_heads: Option<usize>,
    head_dim: Option<usize>,
    rms_norm_eps: f32,
    max_position_embeddings: usize,
    hidden_act: Option<String>,
    use_sliding_window: Option<bool>,
    quantization_config: Option<serde_json::Value>,
    rope_theta: Option<f32>,
    #[serde(alias = "rope_parameters")]
    rope_scaling: Option<Rope>,
}

pub fn unsupported(what: impl std::fmt::Display) -> Error {
    Error::new(format!("the embedded engine cannot run {what}"))
        .hint("Choose a Llama 3, Qwen2, Qwen3 or SmolLM2 chat model, or serve this one and use ollama:NAME.")
}

fn check_architecture(name: &str) -> Result<()> {
    match name {
        "llama" | "qwen2" | "qwen3" => Ok(()),
        _ => Err(unsupported(format!("the architecture {name:?}"))),
    }
}

impl Config {
    pub fn from_json(json: &serde_json::Value) -> Result<Self> {
        check_architecture(json["model_type"].as_str().unwrap_or_default())?;
        let json = Json::deserialize(json).context("config.json")?;
        if json.use_sliding_window == Some(true) {
            return Err(unsupported("sliding-window attention"));
        } else if json.quantization_config.is_some() {
            return Err(unsupported("quantised safetensors"));
        } else if let Some(activation) = json.hidden_act.filter(|name| name != "silu") {
            return Err(unsupported(format!("the activation {activation:?}")));
        }
        let rope = json.rope_scaling.unwrap_or_default();
        Self {
            layers: json.num_hidden_layers,
            hidden: json.hidden_size,
            intermediate: json.intermediate_size,
            heads: json.num_attention_heads,
            kv_heads: json.num_key_value_heads.unwrap_or(json.num_attention_heads),
            head_size: json.head_dim.unwrap_or(json.hidden_size / json.num_attention_heads.max(1)),
            norm_epsilon: json.rms_norm_eps,
            context: json.max_position_embeddings,
            rotates_neighbours: false,
            rope: Rope { rope_theta: rope.rope_theta.or(json.rope_theta), ..rope },
        }
        .checked()
    }

    pub fn from_gguf(content: &Content) -> Result<Self> {
        let text = |key: &str| content.metadata.get(key)?.to_string().ok().cloned();
        let architecture = text("general.architecture").unwrap_or_default();
        check_architecture(&architecture)?;
        let value = |key: &str| content.metadata.get(&format!("{architecture}.{key}"));
        let float = |key: &str| value(key)?.to_f32().ok();
        let count = |key: &str| {
            let count = value(key).and_then(|value| usize::try_from(value.to_u64().ok()?).ok());
            count.ok_or_else(|| Error::new(format!("{architecture}.{key} is missing")))
        };
        let (hidden, heads) = (count("embedding_length")?, count("attention.head_count")?);
        let head_size = count("attention.key_length").unwrap_or(hidden / heads.max(1));
        if count("rope.dimension_count").is_ok_and(|rotated| rotated != head_size) {
            return Err(unsupported("partial position encoding"));
        }
        Self {
            layers: count("block_count")?,
            hidden,
            intermediate: count("feed_forward_length")?,
            heads,
            kv_heads: count("attention.head_count_kv").unwrap_or(heads),
            head_size,
            norm_epsilon: float("attention.layer_norm_rms_epsilon").unwrap_or(1e-5),
            context: count("context_length")?,
            // The converter to GGUF reorders Llama's query and key weights, and not Qwen's.
            rotates_neighbours: architecture == "llama",
            rope: Rope {
                rope_theta: float("rope.freq_base"),
                rope_type: text(&format!("{architecture}.rope.scaling.type")),
                factor: float("rope.scaling.factor"),
                ..Rope::default()
            },
        }
        .checked()
    }

    fn checked(mut self) -> Result<Self> {
        let sizes = [self.layers, self.hidden, self.intermediate, self.heads, self.kv_heads, self.head_size];
        if !sizes.iter().all(|size| (1..1 << 20).contains(size))
            || !self.heads.is_multiple_of(self.kv_heads)
            || !self.head_size.is_multiple_of(2)
        {
            return Err(Error::new("the model's dimensions are impossible"));
        }
        if !matches!(self.rope.kind(), "default" | "none" | "linear" | "llama3") {
            return Err(unsupported(format!("the position scaling {:?}", self.rope.kind())));
        }
        self.context = self.context.min(LONGEST_CONTEXT);
        Ok(self)
    }

    /// The angle by which each pair of a head's values turns from one position to the next.
    pub fn frequencies(&self) -> Vec<f32> {
        let (rope, pairs) = (&self.rope, self.head_size / 2);
        let factor = rope.factor.unwrap_or(1.0);
        let scaled = |frequency: f32| match rope.kind() {
            "linear" => frequency / factor,
            "llama3" => {
                let turns = rope.original_max_position_embeddings * frequency / TAU;
                let kept = (turns - rope.low_freq_factor) / (rope.high_freq_factor - rope.low_freq_factor);
                let kept = kept.clamp(0.0, 1.0);
                frequency * (kept + (1.0 - kept) / factor)
            }
            _ => frequency,
        };
        let base = rope.rope_theta.unwrap_or(10_000.0);
        (0..pairs).map(|pair| scaled(base.powf(-(pair as f32) / pairs as f32))).collect()
    }
}
