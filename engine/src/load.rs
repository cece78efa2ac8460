//! Loading a model from a GGUF file, or from a folder with safetensors or GGUF files.

use std::fs::{self, File};
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use candle_core::quantized::gguf_file::Content;
use candle_core::safetensors::MmapedSafetensors;
use llguidance::ParserFactory;
use llguidance::toktrie::{TokEnv, TokenizerEnv};
use serde_json::Value;
use tokenizers::Tokenizer;

use crate::chat::{Chat, gguf_tokenizer, tokenizer_error};
use crate::error::{Context, Error, Result};
use crate::network::Network;
use crate::network::config::Config;
use crate::network::weights::Weights;
use crate::source::{CHAT_TEMPLATE, CONFIG, Files, TOKENIZER, TOKENIZER_CONFIG};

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
        let config = Config::from_gguf(&content)?;
        let tokenizer = gguf_tokenizer(&mut content)?;
        let template = content.metadata.get("tokenizer.chat_template").and_then(|text| text.to_string().ok());
        let chat = Chat::new(tokenizer, template.map_or("", String::as_str))?;
        Self::new(Network::load(config, &Weights::Gguf(&content, &file))?, chat)
    }

    fn from_safetensors(folder: &Path, weights: &[PathBuf]) -> Result<Self> {
        let config = read_json_config(folder)?;
        let template = match fs::read_to_string(folder.join(CHAT_TEMPLATE)) {
            Ok(template) => template,
            Err(_) => read_json(folder, TOKENIZER_CONFIG)?["chat_template"].to_string(),
        };
        let chat =
            Chat::new(Tokenizer::from_file(folder.join(TOKENIZER)).map_err(tokenizer_error)?, &template)?;
        // SAFETY: the files are mapped only while they are copied, and a download never rewrites one.
        let files = unsafe { MmapedSafetensors::multi(weights) }.context("weights")?;
        Self::new(Network::load(config, &Weights::Safetensors(files))?, chat)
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
    let entries = fs::read_dir(path).context("listing")?;
    let names: Vec<_> = entries.filter_map(|entry| entry.ok()?.file_name().into_string().ok()).collect();
    Ok(match Files::choose(&names)? {
        Files::Gguf(name) => Location::Gguf(path.join(name)),
        Files::Safetensors { weights, .. } => {
            Location::Safetensors(weights.iter().map(|name| path.join(name)).collect())
        }
    })
}

fn open_gguf(path: &Path) -> Result<(Content, File)> {
    let file = File::open(path).context("opening")?;
    let content = Content::read(&mut BufReader::new(&file)).context("reading as GGUF")?;
    Ok((content, file))
}

fn read_json(folder: &Path, name: &str) -> Result<Value> {
    serde_json::from_slice(&fs::read(folder.join(name)).context(name)?).context(name)
}
