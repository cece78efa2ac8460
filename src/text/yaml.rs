//! Reading YAML that may be a stranger's, and writing single values.

use std::collections::HashSet;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};

use crate::error::{Error, Result};

const MAX_DEPTH: usize = 32;

/// Parses `yaml`, which stands in its file below `lines_above` lines.
pub fn parse<T: DeserializeOwned>(yaml: &str, lines_above: usize) -> Result<T> {
    refuse_bombs(yaml)?;
    // The padding makes the parser's line numbers those of the file.
    serde_yaml::from_str(&format!("{}{yaml}", "\n".repeat(lines_above)))
        .map_err(|error| Error::new(error.to_string()))
}

/// Deep nesting takes the parser quadratic time, and aliases take unbounded memory.
fn refuse_bombs(yaml: &str) -> Result<()> {
    let mut depth = 0_usize;
    for byte in yaml.bytes() {
        match byte {
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > MAX_DEPTH {
            return Err(Error::new(format!("the YAML is nested more than {MAX_DEPTH} deep")));
        }
    }
    let names_after = |sign: char| {
        let words = yaml.split(|c: char| c.is_whitespace() || ",[]{}:".contains(c));
        words.filter_map(move |word| word.strip_prefix(sign)).filter(|name| !name.is_empty())
    };
    let anchors: HashSet<&str> = names_after('&').collect();
    match names_after('*').find(|alias| anchors.contains(alias)) {
        Some(alias) => Err(Error::new(format!("YAML aliases such as *{alias} are not allowed"))),
        None => Ok(()),
    }
}

/// Text that was pasted from a page has no-break spaces where YAML needs plain ones: in the
/// indentation, at the end and beside its signs. Those inside a value stay.
pub fn with_plain_spaces(line: &str, is_text: bool) -> String {
    let mut plain = String::with_capacity(line.len());
    let mut rest = line;
    while let Some(start) = rest.find(char::is_whitespace) {
        let (word, after) = (&rest[..start], rest[start..].trim_start());
        let spaces = &rest[start..rest.len() - after.len()];
        let is_indentation = plain.is_empty() && word.is_empty();
        if !is_indentation && (is_text || word.contains(['"', '\''])) {
            break;
        }
        let is_syntax = is_indentation
            || after.is_empty()
            || word.ends_with([':', ',', '-', '[', '{'])
            || after.starts_with([':', ']', '}', '#']);
        plain.push_str(word);
        plain.extend(spaces.chars().map(|space| if is_syntax && space != '\t' { ' ' } else { space }));
        rest = after;
    }
    plain + if is_text { rest } else { rest.trim_end() }
}

/// Whether YAML reads this text as itself, also inside `[…]`.
pub fn is_plain(text: &str) -> bool {
    text.starts_with(|c: char| c.is_alphabetic())
        && text.chars().all(|c| c.is_alphanumeric() || matches!(c, '-' | '_' | '.' | '/' | '*'))
        && !["true", "false", "null", "yes", "no", "on", "off", "y", "n"]
            .iter()
            .any(|word| word.eq_ignore_ascii_case(text))
}

pub fn scalar(text: &str) -> String {
    if is_plain(text) { text.to_owned() } else { serde_json::Value::from(text).to_string() }
}

pub fn list(items: &[String]) -> String {
    format!("[{}]", items.iter().map(|item| scalar(item)).collect::<Vec<_>>().join(", "))
}

/// A list, or its items on one line with commas, as people also type it.
pub fn words<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a list of names, such as [a, b]")]
    enum Words {
        List(Vec<String>),
        Line(String),
    }
    Ok(match Option::<Words>::deserialize(deserializer)? {
        Some(Words::List(items)) => items,
        Some(Words::Line(line)) => {
            line.split(',').map(|item| item.trim().to_owned()).filter(|item| !item.is_empty()).collect()
        }
        None => Vec::new(),
    })
}

/// True or false, also as the `yes` and `no` of older YAML.
#[derive(Debug, Clone, Copy)]
pub struct Switch(pub bool);

impl<'de> Deserialize<'de> for Switch {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // A visitor's error, unlike a later one, is given the key's path and line.
        struct Word;
        impl serde::de::Visitor<'_> for Word {
            type Value = Switch;

            fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str("true or false")
            }

            fn visit_str<E: serde::de::Error>(self, word: &str) -> Result<Switch, E> {
                match word.to_ascii_lowercase().as_str() {
                    "true" | "yes" => Ok(Switch(true)),
                    "false" | "no" => Ok(Switch(false)),
                    _ => Err(E::invalid_value(serde::de::Unexpected::Str(word), &self)),
                }
            }
        }
        deserializer.deserialize_str(Word)
    }
}

pub fn switch<'de, D: Deserializer<'de>>(deserializer: D) -> Result<bool, D::Error> {
    Switch::deserialize(deserializer).map(|switch| switch.0)
}
