//! A model's tokenizer and chat format. Special tokens come from the format alone, never from text.

use candle_core::quantized::gguf_file::{Content, Value};
use candle_core::quantized::tokenizer::TokenizerFromGguf;
use llguidance::toktrie::{TokRxInfo, TokTrie, TokenizerEnv};
use serde_json::json;
use tokenizers::pre_tokenizers::byte_level::ByteLevel;
use tokenizers::pre_tokenizers::digits::Digits;
use tokenizers::pre_tokenizers::sequence::Sequence;
use tokenizers::{AddedVocabulary, DecoderWrapper, Tokenizer};

use crate::error::{Context, Error, Result};
use crate::network::config::unsupported;
use crate::request::{Request, Role};

/// The special tokens around a message.
enum Format {
    /// `thinking` holds the tags of a model that reasons aloud unless it is shown an empty thought.
    ChatMl {
        start: u32,
        end: u32,
        thinking: Option<[u32; 2]>,
    },
    Llama3 {
        begin: u32,
        start_header: u32,
        end_header: u32,
        end: u32,
    },
}

impl Format {
    /// The template is a program by the model's publisher, so it is recognised and never run.
    fn recognise(template: &str, tokenizer: &Tokenizer) -> Option<Self> {
        let id = |token| tokenizer.token_to_id(token);
        let used = |token| id(token).filter(|_| template.contains(token));
        if let Some(start) = used("<|im_start|>").filter(|_| !template.contains("<|im_sep|>")) {
            let thinking =
                used("<think>").zip(used("</think>")).filter(|_| template.contains("enable_thinking"));
            return Some(Self::ChatMl {
                start,
                end: used("<|im_end|>")?,
                thinking: thinking.map(Into::into),
            });
        }
        Some(Self::Llama3 {
            begin: id("<|begin_of_text|>")?,
            start_header: used("<|start_header_id|>")?,
            end_header: used("<|end_header_id|>")?,
            end: used("<|eot_id|>")?,
        })
    }
}

pub struct Chat {
    format: Format,
    /// Stripped of its added tokens.
    tokenizer: Tokenizer,
    trie: TokTrie,
}

impl Chat {
    pub(crate) fn new(mut tokenizer: Tokenizer, template: &str) -> Result<Self> {
        let format = Format::recognise(template, &tokenizer)
            .ok_or_else(|| unsupported("a model whose chat format is neither ChatML nor Llama 3's"))?;
        if !matches!(tokenizer.get_decoder(), Some(DecoderWrapper::ByteLevel(_))) {
            return Err(unsupported("a tokenizer other than byte-level BPE"));
        }
        // All added tokens count as special: Qwen's `<think>` and `<tool_call>` are not marked so.
        let added = tokenizer.get_added_tokens_decoder().into_iter();
        let added: Vec<_> =
            added.map(|(id, token)| json!({"id": id, "content": token.content, "special": true})).collect();
        let description = json!({
            "decoder": {"type": "ByteLevel"},
            "added_tokens": added,
            "model": {"vocab": tokenizer.get_vocab(false)},
        });
        let words = llguidance::token_bytes_from_tokenizer_json(&description).map_err(tokenizer_error)?;
        let (Format::ChatMl { end, .. } | Format::Llama3 { end, .. }) = format;
        let trie = TokTrie::from(&TokRxInfo::new(words.len() as u32, end), &words);
        tokenizer.with_added_vocabulary(AddedVocabulary::new()).with_padding(None);
        tokenizer.with_truncation(None).map_err(tokenizer_error)?;
        Ok(Self { format, tokenizer, trie })
    }

    /// The tokens of `request`, up to where the reply starts.
    pub fn prompt(&self, request: &Request) -> Result<Vec<u32>> {
        let mut tokens = Vec::new();
        if let Format::Llama3 { begin, .. } = self.format {
            tokens.push(begin);
        }
        if !request.system.is_empty() {
            self.message("system", &request.system, &mut tokens)?;
        }
        for blocks in request.blocks.chunk_by(|a, b| a.role == b.role) {
            let role = if blocks[0].role == Role::User { "user" } else { "assistant" };
            let texts: Vec<_> = blocks.iter().map(|block| &*block.text).collect();
            self.message(role, &texts.join("\n\n"), &mut tokens)?;
        }
        self.open_message("assistant", "", &mut tokens)?;
        if let Format::ChatMl { thinking: Some(tags), .. } = self.format {
            for tag in tags {
                tokens.push(tag);
                tokens.extend(self.encode("\n\n")?);
            }
        }
        Ok(tokens)
    }

    fn message(&self, role: &str, text: &str, tokens: &mut Vec<u32>) -> Result<()> {
        self.open_message(role, text, tokens)?;
        tokens.push(self.trie.eos_token());
        if let Format::ChatMl { .. } = self.format {
            tokens.extend(self.encode("\n")?);
        }
        Ok(())
    }

    fn open_message(&self, role: &str, text: &str, tokens: &mut Vec<u32>) -> Result<()> {
        match self.format {
            Format::ChatMl { start, .. } => {
                tokens.push(start);
                tokens.extend(self.encode(&format!("{role}\n{text}"))?);
            }
            Format::Llama3 { start_header, end_header, .. } => {
                tokens.push(start_header);
                tokens.extend(self.encode(role)?);
                tokens.push(end_header);
                tokens.extend(self.encode(&format!("\n\n{text}"))?);
            }
        }
        Ok(())
    }

    fn encode(&self, text: &str) -> Result<Vec<u32>> {
        let encoding = self.tokenizer.encode_fast(text, false).map_err(tokenizer_error)?;
        let mut tokens = Vec::with_capacity(encoding.len());
        for &token in encoding.get_ids() {
            // A vocabulary may list a special token among its ordinary words too.
            match self.trie.token(token) {
                [TokTrie::SPECIAL_TOKEN_MARKER, name @ ..] => tokens.extend(self.trie.greedy_tokenize(name)),
                _ => tokens.push(token),
            }
        }
        Ok(tokens)
    }
}

impl TokenizerEnv for Chat {
    fn tok_trie(&self) -> &TokTrie {
        &self.trie
    }

    fn tokenize_bytes(&self, bytes: &[u8]) -> Vec<u32> {
        let encoded = str::from_utf8(bytes).ok().and_then(|text| self.encode(text).ok());
        // The grammar needs these very bytes, which a normalising tokenizer may not keep.
        let exact = encoded.filter(|tokens| self.trie.decode(tokens) == bytes);
        exact.unwrap_or_else(|| self.trie.greedy_tokenize(bytes))
    }
}

/// Rebuilds the tokenizer from a GGUF file's metadata, as its repository has no `tokenizer.json`.
pub(crate) fn gguf_tokenizer(content: &mut Content) -> Result<Tokenizer> {
    const SPLITTER: &str = "tokenizer.ggml.pre";
    let splitter = content.metadata.get(SPLITTER).and_then(|name| name.to_string().ok().cloned());
    let splitter = splitter.unwrap_or_default();
    // candle knows Llama 3's way of splitting words under another name, and SmolLM's not at all.
    match splitter.as_str() {
        "qwen2" | "smollm" => {}
        "llama-bpe" | "llama3" => content.metadata.extend([
            (SPLITTER.to_owned(), Value::String("llama3".to_owned())),
            ("tokenizer.ggml.ignore_merges".to_owned(), Value::Bool(true)),
        ]),
        other => return Err(unsupported(format!("the tokenizer {other:?}"))),
    }
    let mut tokenizer = Tokenizer::from_gguf(content).context("tokenizer")?;
    if splitter == "smollm" {
        let steps = vec![Digits::new(true).into(), ByteLevel::new(false, true, true).into()];
        tokenizer.with_pre_tokenizer(Some(Sequence::new(steps)));
    }
    Ok(tokenizer)
}

pub(crate) fn tokenizer_error(error: impl std::fmt::Display) -> Error {
    Error::new(format!("tokenizer: {error}"))
}
