//! What models cost and how much they can read: a dated table, and the user's overrides.

use std::collections::HashMap;

use super::model::{ModelId, Provider};
use super::request::Usage;
use super::vendor::with_default_name;
use crate::error::{Error, Result};

const TABLE: &str = include_str!("../../templates/prices.txt");
const EXAMPLE: &str = "openai:my-model input=2 output=10 cached=0.1 context=200000";

/// The built-in table by default. Only the lines that are asked for are parsed.
#[derive(Debug, Clone, Default)]
pub struct Prices {
    overrides: HashMap<ModelId, Row>,
}

#[derive(Debug, Clone, Copy, Default)]
struct Row {
    rates: Option<Rates>,
    context: Option<u64>,
}

/// Dollars per million tokens.
#[derive(Debug, Clone, Copy)]
struct Rates {
    input: f64,
    output: f64,
    cached: f64,
    write: f64,
    /// Above this many input tokens, the whole call is dearer by the two factors.
    long: f64,
    long_input: f64,
    long_output: f64,
}

impl Prices {
    /// The day on which the built-in prices were current.
    pub fn date(&self) -> &str {
        TABLE.lines().find_map(|line| line.strip_prefix("date ")).unwrap_or_default()
    }

    /// Takes one value of the git config `discuss.price`. A later one wins.
    pub fn add_override(&mut self, line: &str) -> Result<()> {
        let (model, row) = parse(line).map_err(|problem| {
            Error::new(format!("discuss.price `{line}`: {problem}"))
                .hint(format!("Write it in dollars per million tokens, as in \"{EXAMPLE}\"."))
        })?;
        let known = self.overrides.entry(model).or_default();
        *known = Row { rates: row.rates.or(known.rates), context: row.context.or(known.context) };
        Ok(())
    }

    /// Dollars for one call, or `None` for a model whose price is unknown.
    pub fn cost(&self, model: &ModelId, usage: &Usage) -> Option<f64> {
        let rates = self.look_up(model, |row| row.rates)?;
        let plain =
            usage.input_tokens.saturating_sub(usage.cached_tokens).saturating_sub(usage.cache_write_tokens);
        let mut input = plain as f64 * rates.input
            + usage.cached_tokens as f64 * rates.cached
            + usage.cache_write_tokens as f64 * rates.write;
        let mut output = usage.output_tokens as f64 * rates.output;
        if usage.input_tokens as f64 > rates.long {
            input *= rates.long_input;
            output *= rates.long_output;
        }
        Some((input + output) / 1e6)
    }

    /// The model's window in tokens.
    pub(super) fn context(&self, model: &ModelId) -> Option<u64> {
        self.look_up(model, |row| row.context)
    }

    fn look_up<T>(&self, model: &ModelId, field: impl Fn(Row) -> Option<T>) -> Option<T> {
        let model = with_default_name(model.clone());
        let original = original(&model);
        let names = [&model, &original];
        let overridden = names.iter().find_map(|name| field(*self.overrides.get(name)?));
        overridden.or_else(|| field(built_in(&original)?))
    }
}

fn built_in(model: &ModelId) -> Option<Row> {
    let start = format!("{model} ");
    let (_, row) = parse(TABLE.lines().find(|line| line.starts_with(&start))?).ok()?;
    Some(row)
}

/// The maker's own undated name for a model that may be resold or pinned to a snapshot.
fn original(model: &ModelId) -> ModelId {
    let (provider, name) = match (model.provider, model.name.split_once('/')) {
        (Provider::Azure, _) => (Provider::OpenAi, model.name.clone()),
        (Provider::OpenRouter, Some(("openai", name))) => (Provider::OpenAi, name.into()),
        (Provider::OpenRouter, Some(("anthropic", name))) => (Provider::Anthropic, name.replace('.', "-")),
        (Provider::OpenRouter, Some(("google", name))) | (Provider::Gemini, Some(("models", name))) => {
            (Provider::Gemini, name.into())
        }
        _ => (model.provider, model.name.clone()),
    };
    let is_date = |text: &str| text.replace('-', "").parse::<u32>().is_ok_and(|day| day > 20_000_000);
    let undated = name.match_indices("-20").find(|(at, _)| is_date(&name[at + 1..]));
    ModelId { provider, name: undated.map_or(&*name, |(at, _)| &name[..at]).into() }
}

fn parse(line: &str) -> Result<(ModelId, Row), String> {
    let mut words = line.split_whitespace();
    let model = words.next().unwrap_or_default().parse().map_err(|error: Error| error.message)?;
    let mut fields = HashMap::new();
    for word in words {
        let (key, value) = word.split_once('=').ok_or_else(|| format!("`{word}` is not key=number"))?;
        let number = value.parse().ok().filter(|number: &f64| number.is_finite() && *number >= 0.0);
        fields.insert(key, number.ok_or_else(|| format!("`{value}` is not a number of 0 or more"))?);
    }
    let context = fields.remove("context").map(|tokens| tokens as u64);
    let rates = match (fields.remove("input"), fields.remove("output")) {
        (Some(input), Some(output)) => Some(Rates {
            input,
            output,
            cached: fields.remove("cached").unwrap_or(input),
            write: fields.remove("write").unwrap_or(input * 1.25),
            long: fields.remove("long").unwrap_or(f64::INFINITY),
            long_input: fields.remove("long_input").unwrap_or(1.0),
            long_output: fields.remove("long_output").unwrap_or(1.0),
        }),
        (None, None) if context.is_some() && fields.is_empty() => None,
        _ => return Err("it needs both input and output, or context alone".into()),
    };
    match fields.keys().min() {
        Some(key) => Err(format!("`{key}` is not a known key")),
        None if context == Some(0) => Err("context must be 1 token or more".into()),
        None => Ok((with_default_name(model), Row { rates, context })),
    }
}
