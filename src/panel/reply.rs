//! Reading what a participant printed. Nothing is guessed: what is unclear is an error.

use std::collections::HashSet;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::document::Vote;
use crate::error::{Error, Result};
use crate::text::{self, one_line};

pub const PASS: &str = "NO_RESPONSE";
const MAX_CONCERNS: usize = 3;
const REASONING_TAGS: [&str; 4] = ["think", "thinking", "reasoning", "thought"];
/// Bounds the work on text that is full of braces.
const MAX_OBJECTS: usize = 64;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Reply {
    pub lookups: Vec<String>,
    pub comment: String,
    pub concerns: Vec<String>,
    pub resolved: Vec<String>,
    pub vote: Option<Vote>,
}

#[derive(Deserialize)]
struct Written {
    lookups: Option<Vec<String>>,
    comment: Option<String>,
    concerns: Option<Vec<String>>,
    resolved: Option<Vec<String>>,
    vote: Option<String>,
    sentinel: Option<String>,
}

impl Reply {
    pub fn parse(printed: &str) -> Result<Self> {
        Self::of(object(printed, &["comment", "vote", "sentinel", "lookups"])?)
    }

    pub fn of(value: Value) -> Result<Self> {
        let written: Written = typed(value)?;
        match written.sentinel.as_deref() {
            Some(PASS) => return Ok(Self::default()),
            None | Some("") => {}
            Some(other) => {
                return Err(Error::new(format!(
                    "its sentinel is `{}`, and only {PASS} is known",
                    one_line(other, 40)
                )));
            }
        }
        let is_vote = |word: &String| !["", "none", "null"].contains(&word.trim().to_lowercase().as_str());
        let items = |list: Option<Vec<String>>| {
            list.into_iter().flatten().map(|item| one_line(&item, 1000)).filter(|item| !item.is_empty())
        };
        let mut seen = HashSet::new();
        Ok(Self {
            lookups: items(written.lookups).collect(),
            comment: text::clean(&written.comment.unwrap_or_default()),
            concerns: items(written.concerns)
                .filter(|concern| seen.insert(concern.clone()))
                .take(MAX_CONCERNS)
                .collect(),
            resolved: items(written.resolved).collect(),
            vote: written.vote.filter(is_vote).map(|word| word.parse()).transpose()?,
        })
    }

    /// It asks to see more before it judges.
    pub fn is_lookup(&self) -> bool {
        !self.lookups.is_empty() && self.vote.is_none()
    }

    /// Reasons come before the vote. A vendor shares its cache only between calls with the same schema.
    pub fn schema(with_lookups: bool, must_vote: bool) -> Value {
        let votes =
            Vote::ALL.map(Vote::word).into_iter().chain((!must_vote).then_some("NONE")).collect::<Vec<_>>();
        let strings = |most: usize| json!({"type": "array", "items": {"type": "string"}, "maxItems": most});
        let fields = [
            ("lookups", strings(5)),
            ("comment", json!({"type": "string"})),
            ("concerns", strings(MAX_CONCERNS)),
            ("resolved", strings(20)),
            ("vote", json!({"type": "string", "enum": votes})),
        ];
        object_schema(&fields[usize::from(!with_lookups)..])
    }
}

/// An object with exactly these fields, in the form that every vendor accepts.
pub fn object_schema(fields: &[(&str, Value)]) -> Value {
    let properties: Map<String, Value> =
        fields.iter().map(|(name, schema)| ((*name).to_owned(), schema.clone())).collect();
    let required: Vec<_> = properties.keys().collect();
    json!({"type": "object", "required": required, "properties": properties, "additionalProperties": false})
}

pub fn typed<T: DeserializeOwned>(value: Value) -> Result<T> {
    serde_json::from_value(value).map_err(|error| {
        Error::new(format!("its JSON has the wrong shape: {}", one_line(&error.to_string(), 200)))
    })
}

/// The one JSON object that has any of `keys`, past reasoning, fences and prose.
pub fn object(printed: &str, keys: &[&str]) -> Result<Value> {
    let mut rest = printed.trim_start_matches('\u{feff}').trim_start();
    if let Some(tag) = REASONING_TAGS.iter().find(|tag| rest.starts_with(&format!("<{tag}>"))) {
        rest = rest.split_once(&format!("</{tag}>")).ok_or_else(|| Error::new("its reasoning never ends"))?.1;
    }
    // Some servers drop the opening tag. Whatever stands before a closing one is a draft.
    let ends_reasoning = |prose: &str| REASONING_TAGS.iter().any(|tag| prose.contains(&format!("</{tag}>")));
    let mut found: Vec<Result<Value>> = Vec::new();
    for _ in 0..MAX_OBJECTS {
        let start =
            rest.match_indices('{').map(|(at, _)| at).find(|at| rest[at + 1..].trim_start().starts_with('"'));
        if ends_reasoning(&rest[..start.unwrap_or(rest.len())]) {
            found.clear();
        }
        let Some(start) = start else {
            found.dedup();
            return match found.len() {
                0 => Err(Error::new(format!(
                    "it holds no JSON object with `{}`, but: {}",
                    keys[0],
                    one_line(printed, 120)
                ))),
                1 => found.remove(0),
                _ => found
                    .into_iter()
                    .find(Result::is_err)
                    .unwrap_or_else(|| Err(Error::new("it holds several different answers"))),
            };
        };
        let mut values = serde_json::Deserializer::from_str(&rest[start..]).into_iter::<Map<String, Value>>();
        let length = match values.next() {
            Some(Ok(fields)) => {
                let fields: Map<String, Value> =
                    fields.into_iter().map(|(key, value)| (key.to_lowercase(), value)).collect();
                found.extend(
                    keys.iter().any(|key| fields.contains_key(*key)).then_some(Ok(Value::Object(fields))),
                );
                values.byte_offset()
            }
            // An object quoted inside a broken one must not pass for the answer.
            broken => {
                let first_key = rest[start..].split('"').nth(1).unwrap_or_default();
                let cause = broken.and_then(Result::err).map(|error| error.to_string()).unwrap_or_default();
                found.extend(
                    keys.contains(&first_key)
                        .then(|| Err(Error::new(format!("its JSON is broken: {cause}")))),
                );
                1
            }
        };
        rest = &rest[start + length..];
    }
    Err(Error::new("it holds too many JSON objects"))
}

/// The comment so far, out of a reply that is still arriving, for a live view.
pub fn comment_so_far(partial: &str) -> String {
    let value = partial
        .split_once("\"comment\"")
        .and_then(|(_, rest)| rest.trim_start().strip_prefix(':'))
        .unwrap_or_default()
        .trim_start();
    let read = |text: &str| serde_json::Deserializer::from_str(text).into_iter::<String>().next()?.ok();
    // An escape that has only half arrived is twelve bytes long at most.
    let closed = (0..=12)
        .filter_map(|cut| value.get(..value.len().checked_sub(cut)?))
        .find_map(|text| read(&format!("{text}\"")));
    text::clean(&closed.unwrap_or_default())
}
