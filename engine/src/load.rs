//! Loading a model from a GGUF file, or from a folder with safetensors or GGUF files.

use std::fs::{self, File};
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use candle_core::quantized::gguf_file::Content;
use llguidance::ParserFactory;
use llguidance::toktrie::{TokEnv, TokenizerEnv};
use serde_json::Value;
use tokenizers::Tokenizer;

use crate::chat::{Chat, gguf_tokenizer, tokenizer_error};
use crate::error::{Context, Error, Result};
use crate::network::Network;
use crate::network::config::{Config, unsupported};
use crate::network::weights::Weights;
use crate::source::{CHAT_TEMPLATE, CONFIG, Files, TOKENIZER, TOKENIZER_CONFIG, file_names};

pub struct Model {
    pub network: Network,
    pub chat: Arc<Chat>,
    pub(crate) grammars: ParserFactory,
}

impl Model {
    pub fn load(path: &Path) -> Result<Self> {
        let model = match locate(path) {
            Ok(Location::Gguf(file)) => Self::from_gguf(&file),
            Ok(Location::Safetensors(weights)) => Self::from_safetensors(path, &weights),
            Err(error) => Err(error),
        };
        model.map_err(|error| match error.about(path.display()) {
            error if error.hint.is_some() => error,
            error => error.hint("The model may be damaged: delete it and download it again."),
        })
    }

    fn from_gguf(path: &Path) -> Result<Self> {
        let (mut content, file) = open_gguf(path)?;
        let (config, chat) = read_gguf_header(&mut content)?;
        Self::new(Network::load(config, &Weights::Gguf(&content, &file))?, chat)
    }

    fn from_safetensors(folder: &Path, weights: &[PathBuf]) -> Result<Self> {
        let config = read_json_config(folder)?;
        let template = match fs::read_to_string(folder.join(CHAT_TEMPLATE)) {
            Ok(template) => template,
            Err(_) => read_json(folder, TOKENIZER_CONFIG)?["chat_template"].to_string(),
        };
        // `from_file` is generic, so it would compile the whole parser again in this crate.
        let tokenizer = fs::read_to_string(folder.join(TOKENIZER)).context(TOKENIZER)?;
        let chat = Chat::new(tokenizer.parse::<Tokenizer>().map_err(tokenizer_error)?, &template)?;
        Self::new(Network::load(config, &Weights::safetensors(weights)?)?, chat)
    }

    fn new(network: Network, chat: Chat) -> Result<Self> {
        if chat.tok_trie().vocab_size() > network.vocabulary() {
            return Err(Error::new("the tokenizer has more tokens than the weights"));
        }
        let chat = Arc::new(chat);
        let mut grammars = ParserFactory::new_simple(&(chat.clone() as TokEnv)).map_err(tokenizer_error)?;
        grammars.quiet();
        Ok(Self { network, chat, grammars })
    }
}

/// A model's dimensions, without loading it.
pub(crate) fn read_config(path: &Path) -> Result<Config> {
    match locate(path)? {
        Location::Gguf(file) => Config::from_gguf(&open_gguf(&file)?.0),
        Location::Safetensors(_) => read_json_config(path),
    }
}

pub(crate) fn read_json_config(folder: &Path) -> Result<Config> {
    Config::from_json(&read_json(folder, CONFIG)?)
}

enum Location {
    Gguf(PathBuf),
    Safetensors(Vec<PathBuf>),
}

fn locate(path: &Path) -> Result<Location> {
    if !path.is_dir() {
        return Ok(Location::Gguf(path.to_owned()));
    }
    let names = file_names(path)?;
    Ok(match Files::choose(&names)? {
        Files::Gguf(name) => Location::Gguf(path.join(name)),
        Files::Safetensors { weights, .. } => {
            Location::Safetensors(weights.iter().map(|name| path.join(name)).collect())
        }
    })
}

fn open_gguf(path: &Path) -> Result<(Content, File)> {
    let file = File::open(path).context("opening")?;
    let content = Content::read(&mut BufReader::new(&file)).context("reading as GGUF");
    Ok((content.map_err(|error| unknown_weights(&error.message).unwrap_or(error))?, file))
}

/// candle names a kind of tensor that it lacks only in its message, by ggml's number.
fn unknown_weights(message: &str) -> Option<Error> {
    let (_, rest) = message.split_once("unknown dtype for tensor ")?;
    let kind = match rest.split_whitespace().next()?.parse().ok()? {
        16..=23 | 29 => "IQ weights".to_owned(),
        34 | 35 => "ternary weights".to_owned(),
        39 => "MXFP4 weights".to_owned(),
        other @ 0..=u32::MAX => format!("weights of ggml's type {other}"),
    };
    Some(
        unsupported(kind)
            .hint("Choose the model's Q4_K_M or Q8_0 file, or serve this one and use ollama:NAME."),
    )
}

fn read_gguf_header(content: &mut Content) -> Result<(Config, Chat)> {
    let config = Config::from_gguf(content)?;
    let tokenizer = gguf_tokenizer(content)?;
    let template = content.metadata.get("tokenizer.chat_template").and_then(|text| text.to_string().ok());
    Ok((config, Chat::new(tokenizer, template.map_or("", String::as_str))?))
}

/// Refuses a GGUF file whose start shows that the engine cannot run it.
pub(crate) fn check_gguf_start(path: &Path) -> Result<()> {
    match open_gguf(path).and_then(|(mut content, _)| read_gguf_header(&mut content)) {
        // Only a refusal has a hint. Any other error may be for want of the rest.
        Err(error) if error.hint.is_some() => Err(error),
        _ => Ok(()),
    }
}

fn read_json(folder: &Path, name: &str) -> Result<Value> {
    serde_json::from_slice(&fs::read(folder.join(name)).context(name)?).context(name)
}
