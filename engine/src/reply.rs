//! Choosing a reply's tokens: the likeliest that the schema allows, and an end to rambling.

use std::sync::Arc;

use llguidance::Matcher;
use llguidance::api::TopLevelGrammar;
use llguidance::toktrie::{SimpleVob, TokenizerEnv};
use serde_json::{Value, json};

use crate::chat::Chat;
use crate::error::{Error, Result};
use crate::load::Model;

/// After this many tokens, a reply is brought to its end.
const REPLY_TOKENS: usize = 1280;
/// Room for the fields that are still to be written then.
const ENDING_TOKENS: usize = 128;
const STRING_TOKENS: usize = 512;
const ARRAY_ITEMS: usize = 8;
/// A run of this many tokens, written a third time, is a loop.
const LOOP_TOKENS: usize = 16;
/// Taken from the logit of each token among the last `PENALTY_WINDOW` of the current string.
const PENALTY: f32 = 1.5;
const PENALTY_WINDOW: usize = 128;

/// The longest prompt that leaves room for a reply.
pub fn prompt_limit(context: usize) -> usize {
    context.saturating_sub((context / 4).clamp(2 * ENDING_TOKENS, REPLY_TOKENS + ENDING_TOKENS))
}

pub struct Reply {
    chat: Arc<Chat>,
    grammar: Matcher,
    /// Tokens that the context has left for this reply.
    room: usize,
    tokens: Vec<u32>,
    bytes: Vec<u8>,
    /// How many of `bytes` were handed out.
    streamed: usize,
    /// The token that opened the current JSON string.
    string_start: Option<usize>,
    escaped: bool,
    ending: bool,
}

impl Reply {
    pub fn new(model: &Model, schema: &Value, room: usize) -> Result<Self> {
        let mut schema = schema.clone();
        bound(&mut schema);
        if let Some(root) = schema.as_object_mut() {
            let style = json!({
                "whitespace_flexible": false,
                "item_separator": ", ",
                "key_separator": ": ",
                "json_allowed_escapes": "nt\\\"",
            });
            root.insert("x-guidance".to_owned(), style);
        }
        let parser = model.grammars.create_parser(TopLevelGrammar::from_json_schema(schema));
        let mut reply = Self {
            chat: model.chat.clone(),
            grammar: Matcher::new(Ok(parser.map_err(grammar_error)?)),
            room,
            tokens: Vec::new(),
            bytes: Vec::new(),
            streamed: 0,
            string_start: None,
            escaped: false,
            ending: false,
        };
        reply.write_forced()?;
        Ok(reply)
    }

    pub fn tokens(&self) -> &[u32] {
        &self.tokens
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes).into_owned()
    }

    pub fn is_complete(&self) -> bool {
        self.grammar.is_stopped()
    }

    /// Only a schema that demands more than the room allows gets here.
    pub fn is_cut_off(&self) -> bool {
        !self.is_complete() && self.tokens.len() >= self.room.min(2 * REPLY_TOKENS)
    }

    /// The whole characters written since the last call.
    pub fn fresh_text(&mut self) -> &str {
        let fresh = self.bytes[self.streamed..].utf8_chunks().next().map_or("", |chunk| chunk.valid());
        self.streamed += fresh.len();
        fresh
    }

    /// Writes what `logits` favour, and whatever the schema then leaves no choice about.
    pub fn advance(&mut self, logits: &mut [f32]) -> Result<()> {
        self.ending |= self.tokens.len() >= REPLY_TOKENS.min(self.room - ENDING_TOKENS) || self.loops();
        let overlong = self.string_start.is_some_and(|start| self.tokens.len() - start >= STRING_TOKENS);
        let closing = self.ending || overlong;
        if !(closing && self.close()?) {
            let allowed = self.grammar.compute_mask().map_err(grammar_error)?;
            self.penalise_repeats(&allowed, logits);
            let token = self.likeliest(&allowed, logits, closing && self.in_free_text(&allowed))?;
            self.write(&[token])?;
        }
        self.write_forced()
    }

    /// Ends the current string, with a mark of the cut, or the current array or number.
    /// An enum's string allows no such end, so a vote is always the model's own.
    fn close(&mut self) -> Result<bool> {
        let forced = self.grammar.compute_ff_bytes();
        // What is forced may end a key or open a string.
        let in_string =
            self.string_start.is_some() ^ (forced.iter().filter(|&&byte| byte == b'"').count() % 2 == 1);
        let endings: &[&str] = if in_string { &["…\""] } else { &["]", "}", ","] };
        for ending in endings {
            let tokens = self.chat.tokenize_bytes(&[&forced, ending.as_bytes()].concat());
            if self.grammar.validate_tokens(&tokens).map_err(grammar_error)? == tokens.len() {
                self.write(&tokens)?;
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn loops(&self) -> bool {
        // Short items of an array repeat their keys without being a loop.
        let Some(start) = self.string_start else { return false };
        let Some(run) = self.tokens[start..].last_chunk::<LOOP_TOKENS>() else { return false };
        self.tokens.windows(LOOP_TOKENS).filter(|earlier| earlier == run).count() >= 3
    }

    fn in_free_text(&self, allowed: &SimpleVob) -> bool {
        let mid_character = || str::from_utf8(&self.bytes).is_err();
        self.string_start.is_some()
            && (self.escaped || allowed.num_set() > allowed.len() / 8 || mid_character())
    }

    fn penalise_repeats(&self, allowed: &SimpleVob, logits: &mut [f32]) {
        let Some(start) = self.string_start.filter(|_| self.in_free_text(allowed)) else { return };
        let mut recent: Vec<_> = self.tokens[start + 1..].iter().rev().take(PENALTY_WINDOW).collect();
        recent.sort_unstable();
        recent.dedup();
        recent.into_iter().for_each(|&token| logits[token as usize] -= PENALTY);
    }

    /// `one_byte` gets a string out of an escape or a character without starting another.
    fn likeliest(&self, allowed: &SimpleVob, logits: &[f32], one_byte: bool) -> Result<u32> {
        let trie = self.chat.tok_trie();
        let (mut best, mut highest) = (None, f32::NEG_INFINITY);
        allowed.iter_set_entries(|token| {
            if logits[token] > highest && (!one_byte || trie.token(token as u32).len() == 1) {
                (best, highest) = (Some(token as u32), logits[token]);
            }
        });
        best.ok_or_else(|| {
            Error::new("the model gave no usable output").hint("Its weights may be damaged: try another.")
        })
    }

    fn write_forced(&mut self) -> Result<()> {
        if self.is_complete() {
            return Ok(());
        }
        let forced = self.grammar.compute_ff_tokens();
        self.write(&forced)
    }

    fn write(&mut self, tokens: &[u32]) -> Result<()> {
        self.grammar.consume_tokens(tokens).map_err(grammar_error)?;
        for &token in tokens {
            let bytes = self.chat.tok_trie().token(token);
            for &byte in bytes {
                if byte == b'"' && !self.escaped {
                    self.string_start = self.string_start.xor(Some(self.tokens.len()));
                }
                self.escaped = byte == b'\\' && !self.escaped;
            }
            self.bytes.extend(bytes);
            self.tokens.push(token);
        }
        Ok(())
    }
}

/// Limits the arrays that have no limit, and the objects to the properties that they list.
fn bound(schema: &mut Value) {
    let Some(schema) = schema.as_object_mut() else { return };
    if schema.contains_key("items") {
        let least = schema.get("minItems").and_then(Value::as_u64).unwrap_or(0);
        schema.entry("maxItems").or_insert(least.max(ARRAY_ITEMS as u64).into());
    }
    if schema.contains_key("properties") {
        schema.entry("additionalProperties").or_insert(false.into());
    }
    for (keyword, value) in schema {
        match (keyword.as_str(), value) {
            ("items", item) => bound(item),
            ("properties" | "$defs", Value::Object(named)) => named.values_mut().for_each(bound),
            _ => {}
        }
    }
}

fn grammar_error(error: impl std::fmt::Display) -> Error {
    let error = error.to_string();
    Error::new(format!("holding the reply to its schema: {}", error.lines().next().unwrap_or_default()))
}
