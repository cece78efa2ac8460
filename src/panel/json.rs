//! The JSON object in what a participant printed, and the schemas that ask for one.

use std::collections::HashSet;

use serde::de::{DeserializeOwned, IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value, json};

use crate::error::{Error, Result};
use crate::text::one_line;

const REASONING_TAGS: [&str; 4] = ["think", "thinking", "reasoning", "thought"];
/// Bounds the work on text that is full of braces.
const MAX_OBJECTS: usize = 64;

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
                let text = &rest[start..start + values.byte_offset()];
                if keys.iter().any(|key| fields.contains_key(*key)) {
                    found.push(refuse_repeated_key(text).map(|()| Value::Object(fields)));
                }
                values.byte_offset()
            }
            // An object quoted inside a broken one must not pass for the answer.
            broken => {
                let first_key = rest[start..].split('"').nth(1).unwrap_or_default();
                let cause = broken.and_then(Result::err).map(|error| error.to_string()).unwrap_or_default();
                found.extend(
                    keys.contains(&first_key.to_lowercase().as_str())
                        .then(|| Err(Error::new(format!("its JSON is broken: {cause}")))),
                );
                1
            }
        };
        rest = &rest[start + length..];
    }
    Err(Error::new("it holds too many JSON objects"))
}

/// A parser keeps the last of two values, and so would turn a REJECT and a READY into a READY.
fn refuse_repeated_key(json: &str) -> Result<()> {
    match serde_json::from_str::<AnyValue>(json).ok().and_then(AnyValue::repeated_key) {
        Some(key) => Err(Error::new(format!("its key `{}` stands twice", one_line(&key, 40)))),
        None => Ok(()),
    }
}

#[derive(Deserialize)]
#[serde(untagged)]
enum AnyValue {
    Object(RepeatedKey),
    List(Vec<AnyValue>),
    Other(IgnoredAny),
}

impl AnyValue {
    fn repeated_key(self) -> Option<String> {
        match self {
            Self::Object(RepeatedKey(key)) => key,
            Self::List(items) => items.into_iter().find_map(Self::repeated_key),
            Self::Other(_) => None,
        }
    }
}

/// The first key that an object, or one inside it, has twice in any letter case.
struct RepeatedKey(Option<String>);

impl<'de> Deserialize<'de> for RepeatedKey {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(None))
    }
}

impl<'de> Visitor<'de> for RepeatedKey {
    type Value = Self;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<M: MapAccess<'de>>(mut self, mut map: M) -> Result<Self, M::Error> {
        let mut seen = HashSet::new();
        while let Some((key, value)) = map.next_entry::<String, AnyValue>()? {
            let repeated = if seen.insert(key.to_lowercase()) { value.repeated_key() } else { Some(key) };
            self.0 = self.0.or(repeated);
        }
        Ok(self)
    }
}
