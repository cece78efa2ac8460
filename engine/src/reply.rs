//! Choosing a reply's tokens: the likeliest that the schema allows, and an end to rambling.

use std::sync::Arc;

use llguidance::Matcher;
use llguidance::api::TopLevelGrammar;
use llguidance::toktrie::{SimpleVob, TokenizerEnv};
use serde_json::{Value, json};

use crate::chat::Chat;
use crate::cursor::Cursor;
use crate::error::{Error, Result};
use crate::load::Model;
use crate::passages::Passages;
use crate::request::Request;

/// After this many tokens, a reply is brought to its end.
const REPLY_TOKENS: usize = 1280;
/// Room for the fields that are still to be written then.
const ENDING_TOKENS: usize = 128;
const STRING_TOKENS: usize = 512;
const ARRAY_ITEMS: usize = 8;
/// Digits could go on for ever too.
const LARGEST_INTEGER: i64 = 9_999_999;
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
    /// The keys that lead to each kind of quote, and what it may be.
    quotes: Vec<(Vec<String>, Passages)>,
    /// Tokens that the context has left for this reply.
    room: usize,
    tokens: Vec<u32>,
    bytes: Vec<u8>,
    /// How many of `bytes` were handed out.
    streamed: usize,
    /// The token that opened the current JSON string.
    string_start: Option<usize>,
    cursor: Cursor,
    ending: bool,
    is_shortened: bool,
}

impl Reply {
    pub fn new(model: &Model, request: &Request, room: usize) -> Result<Self> {
        let mut schema = Value::clone(&request.schema);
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
            quotes: request
                .quotes
                .iter()
                .map(|kind| (kind.keys.clone(), Passages::of(&kind.source)))
                .collect(),
            room,
            tokens: Vec::new(),
            bytes: Vec::new(),
            streamed: 0,
            string_start: None,
            cursor: Cursor::default(),
            ending: false,
            is_shortened: false,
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

    /// Whether the model was stopped in a string or a list before it had ended it.
    pub fn is_shortened(&self) -> bool {
        self.is_shortened
    }

    /// The whole characters written since the last call.
    pub fn fresh_text(&mut self) -> &str {
        let fresh = self.bytes[self.streamed..].utf8_chunks().next().map_or("", |chunk| chunk.valid());
        self.streamed += fresh.len();
        fresh
    }

    /// Writes what `logits` favour, and whatever the schema then leaves no choice about.
    pub fn advance(&mut self, logits: &mut [f32]) -> Result<()> {
        let (repeats_here, repeats_anywhere) = self.repeats();
        let string_loops = repeats_here >= 3;
        self.ending |= self.tokens.len() >= self.limit() || repeats_anywhere >= 3 && !string_loops;
        let overlong = self.string_start.is_some_and(|start| self.tokens.len() - start >= STRING_TOKENS);
        let closing = self.ending || overlong || string_loops;
        self.is_shortened |= closing;
        if !(closing && self.close()?) {
            let allowed = self.grammar.compute_mask().map_err(grammar_error)?;
            self.penalise_repeats(&allowed, logits);
            let token = self.likeliest(&allowed, logits, closing && self.in_free_text(&allowed))?;
            self.is_shortened |= self.is_held_back(&allowed, logits, token);
            self.write(&[token])?;
        }
        self.write_forced()
    }

    /// Whether the model would rather have begun another item, which `admits` refuses late in a reply.
    fn is_held_back(&self, allowed: &SimpleVob, logits: &[f32], token: u32) -> bool {
        let mut is_held_back = false;
        if self.is_late() && self.quote_at(&self.cursor).is_none() {
            allowed.iter_set_entries(|other| is_held_back |= logits[other] > logits[token as usize]);
        }
        is_held_back
    }

    fn is_late(&self) -> bool {
        4 * self.tokens.len() >= 3 * self.limit()
    }

    fn limit(&self) -> usize {
        REPLY_TOKENS.min(self.room - ENDING_TOKENS)
    }

    /// Ends the current string, with a mark if that cuts it, or the current array or number.
    /// An enum's string allows no such end, so a vote is always the model's own.
    fn close(&mut self) -> Result<bool> {
        // What is forced may end a key or open a string.
        let forced = self.grammar.compute_ff_bytes();
        let mut cursor = self.cursor.clone();
        forced.iter().for_each(|&byte| cursor.push(byte));
        let endings: &[&str] = match cursor.string() {
            None => &["]", "}", ","],
            Some(string) if string.is_empty() || self.quote_at(&cursor).is_some() => &["\""],
            Some(_) => &["…\""],
        };
        for ending in endings {
            let bytes = [&forced, ending.as_bytes()].concat();
            let tokens = self.chat.tokenize_bytes(&bytes);
            if self.admits(&bytes)
                && self.grammar.validate_tokens(&tokens).map_err(grammar_error)? == tokens.len()
            {
                self.write(&tokens)?;
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// How often the latest run of tokens stands in the current string, and in the whole reply.
    fn repeats(&self) -> (usize, usize) {
        // Short items of an array repeat their keys without being a loop, and many may share a quote.
        let start = self.string_start.filter(|_| self.quote_at(&self.cursor).is_none());
        let string = &self.tokens[start.unwrap_or(self.tokens.len())..];
        let Some(run) = string.last_chunk::<LOOP_TOKENS>() else { return (0, 0) };
        let count = |tokens: &[u32]| tokens.windows(LOOP_TOKENS).filter(|earlier| earlier == run).count();
        (count(string), count(&self.tokens))
    }

    /// The quote that is being written there, and what it may be.
    fn quote_at<'a>(&'a self, cursor: &'a Cursor) -> Option<(&'a [u8], &'a Passages)> {
        let string = cursor.string()?;
        self.quotes.iter().find(|(keys, _)| cursor.is_under(keys)).map(|(_, passages)| (string, passages))
    }

    /// What a schema cannot say: a quote is in its source, and no item begins that would be cut short.
    fn admits(&self, bytes: &[u8]) -> bool {
        let mut cursor = self.cursor.clone();
        for &byte in bytes {
            let is_allowed = match byte {
                b',' => !(self.is_late() && cursor.is_after_item()),
                b'"' => self.quote_at(&cursor).is_none_or(|(quote, passages)| passages.can_end(quote)),
                _ => true,
            };
            if !is_allowed {
                return false;
            }
            cursor.push(byte);
        }
        self.quote_at(&cursor).is_none_or(|(quote, passages)| passages.can_begin(quote))
    }

    fn in_free_text(&self, allowed: &SimpleVob) -> bool {
        let mid_character = || str::from_utf8(&self.bytes).is_err();
        self.string_start.is_some()
            && (self.cursor.is_in_escape() || allowed.num_set() > allowed.len() / 8 || mid_character())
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
        let best_of = |admits: &dyn Fn(&[u8]) -> bool| {
            let (mut best, mut highest) = (None, f32::NEG_INFINITY);
            allowed.iter_set_entries(|token| {
                let bytes = trie.token(token as u32);
                if logits[token] > highest && (!one_byte || bytes.len() == 1) && admits(bytes) {
                    (best, highest) = (Some(token as u32), logits[token]);
                }
            });
            best
        };
        // The schema comes first where it demands more items, or a longer quote.
        let best = best_of(&|bytes| self.admits(bytes)).or_else(|| best_of(&|_| true));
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
                self.cursor.push(byte);
                self.string_start = self.cursor.string().and(self.string_start.or(Some(self.tokens.len())));
            }
            self.bytes.extend(bytes);
            self.tokens.push(token);
        }
        Ok(())
    }
}

/// Limits the arrays and integers that have no limit, and the objects to the properties that they list.
fn bound(schema: &mut Value) {
    let Some(schema) = schema.as_object_mut() else { return };
    if schema.contains_key("items") {
        let least = schema.get("minItems").and_then(Value::as_u64).unwrap_or(0);
        schema.entry("maxItems").or_insert(least.max(ARRAY_ITEMS as u64).into());
    }
    if schema.get("type").is_some_and(|kind| kind == "integer") {
        schema.entry("minimum").or_insert((-LARGEST_INTEGER).into());
        schema.entry("maximum").or_insert(LARGEST_INTEGER.into());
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
