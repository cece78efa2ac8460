//! Fitting a reply's JSON Schema to what vendors accept.

use serde_json::{Map, Value, json};

/// Keywords that at least one hosted vendor refuses.
const BOUNDS: [&str; 11] = [
    "minLength",
    "maxLength",
    "pattern",
    "format",
    "minItems",
    "maxItems",
    "uniqueItems",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
];

/// Past this, llama-server drops the whole grammar without a word, and Ollama's runner can crash.
const MOST_REPETITIONS: u64 = 1999;

/// The schema in the subset that every hosted vendor takes. Bounds move into the description.
pub(super) fn portable(schema: &Value) -> Value {
    let mut schema = schema.clone();
    simplify(&mut schema, |_| false);
    schema
}

/// The same with the bounds that a server can compile to a grammar. They keep small models brief.
pub(super) fn for_grammar(schema: &Value) -> Value {
    let mut schema = schema.clone();
    simplify(&mut schema, |bound| bound.as_u64().is_some_and(|count| count <= MOST_REPETITIONS));
    schema
}

/// The words that stand in for a schema where none can be enforced.
pub(super) fn as_instruction(schema: &Value) -> String {
    format!("Reply with one JSON object and nothing else. It must match this JSON Schema:\n{schema}")
}

fn simplify(schema: &mut Value, keeps: fn(&Value) -> bool) {
    let Value::Object(schema) = schema else { return };
    let descend = |inner: &mut Value| simplify(inner, keeps);
    for (keyword, value) in schema.iter_mut() {
        match (keyword.as_str(), value) {
            ("properties" | "$defs", Value::Object(named)) => named.values_mut().for_each(descend),
            ("anyOf", Value::Array(choices)) => choices.iter_mut().for_each(descend),
            ("items", item) => descend(item),
            _ => {}
        }
    }
    schema.shift_remove("$schema");
    if schema.contains_key("properties") {
        schema.insert("additionalProperties".into(), false.into());
    }
    describe_bounds(schema, keeps);
    split_nullable_enum(schema);
}

fn describe_bounds(schema: &mut Map<String, Value>, keeps: fn(&Value) -> bool) {
    let mut bounds = Vec::new();
    schema.retain(|keyword, value| {
        let stays = !BOUNDS.contains(&keyword.as_str()) || keeps(value);
        if !stays {
            bounds.push(format!("{keyword}: {value}"));
        }
        stays
    });
    if !bounds.is_empty() {
        let before = schema.get("description").and_then(Value::as_str).unwrap_or_default();
        let description = format!("{before} ({})", bounds.join(", "));
        schema.insert("description".into(), description.trim_start().into());
    }
}

/// Anthropic takes no list of types beside an enum, and Gemini no null inside one.
fn split_nullable_enum(schema: &mut Map<String, Value>) {
    let Some(Value::Array(values)) = schema.get("enum") else { return };
    let names: Vec<_> = values.iter().filter_map(Value::as_str).collect();
    if values.contains(&Value::Null) && names.len() + 1 == values.len() {
        let choices = json!([{"type": "string", "enum": names}, {"type": "null"}]);
        schema.shift_remove("enum");
        schema.shift_remove("type");
        schema.insert("anyOf".into(), choices);
    }
}
