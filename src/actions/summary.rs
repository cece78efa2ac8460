//! The moderator's agreements and disagreements, as it writes them and as the thread holds them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::catalog::aliases::reveal_vendors;
use crate::error::Result;
use crate::panel::json::{object, object_schema, typed};
use crate::text::one_line;
use crate::text::safe::{escape_markdown, unescape_markdown};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Summary {
    pub agreements: Vec<String>,
    pub disagreements: Vec<Disagreement>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Disagreement {
    pub topic: String,
    /// Each side's position by its name.
    pub positions: Map<String, Value>,
}

/// Vendors' strict schemas have no maps, so a model lists the positions.
pub(super) fn schema() -> Value {
    let (text, list) = (json!({"type": "string"}), |items: Value| json!({"type": "array", "items": items}));
    let position = object_schema(&[("name", text.clone()), ("position", text.clone())]);
    let disagreement = object_schema(&[("topic", text.clone()), ("positions", list(position))]);
    object_schema(&[("agreements", list(text)), ("disagreements", list(disagreement))])
}

impl Summary {
    pub(super) fn parse(printed: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Written {
            #[serde(default)]
            agreements: Vec<String>,
            #[serde(default)]
            disagreements: Vec<Topic>,
        }
        #[derive(Deserialize)]
        struct Topic {
            topic: String,
            positions: Positions,
        }
        #[derive(Deserialize)]
        #[serde(untagged, expecting = "positions should be a list of {name, position}")]
        enum Positions {
            Listed(Vec<Position>),
            ByName(BTreeMap<String, String>),
        }
        #[derive(Deserialize)]
        struct Position {
            name: String,
            position: String,
        }
        let written: Written = typed(object(printed, &["agreements", "disagreements"])?)?;
        let tidy = |text: &String| reveal_vendors(&one_line(text, 2000));
        let disagreement = |topic: &Topic| {
            let positions: Vec<(&String, &String)> = match &topic.positions {
                Positions::Listed(list) => list.iter().map(|side| (&side.name, &side.position)).collect(),
                Positions::ByName(map) => map.iter().collect(),
            };
            Disagreement {
                topic: tidy(&topic.topic),
                positions: positions
                    .into_iter()
                    .map(|(name, position)| (tidy(name), tidy(position).into()))
                    .collect(),
            }
        };
        Ok(Self {
            agreements: written.agreements.iter().map(tidy).collect(),
            disagreements: written.disagreements.iter().map(disagreement).collect(),
        })
    }

    /// The inverse of [`Self::markdown`].
    pub(super) fn of_markdown(body: &str) -> Self {
        let (agreed, disputed) = body.split_once("\n**Disagreements**").unwrap_or((body, ""));
        let agreements =
            agreed.lines().filter_map(|line| line.strip_prefix("- ")).map(str::to_owned).collect();
        let mut disagreements: Vec<Disagreement> = Vec::new();
        for line in disputed.lines() {
            let side = line
                .strip_prefix("  - ")
                .map(|side| side.split_once(": ").unwrap_or((side.trim_end_matches(':'), "")));
            if let Some(((name, position), last)) = side.zip(disagreements.last_mut()) {
                last.positions.insert(unescape_markdown(name), position.into());
            } else if let Some(topic) = line.strip_prefix("- ") {
                disagreements.push(Disagreement { topic: topic.to_owned(), positions: Map::new() });
            }
        }
        Self { agreements, disagreements }
    }

    pub(super) fn markdown(&self) -> String {
        let section = |title: &str, items: String| {
            format!("**{title}**\n{}", if items.is_empty() { "\nNone." } else { &items })
        };
        let agreed = self.agreements.iter().map(|point| format!("\n- {point}"));
        let disputed = self.disagreements.iter().map(|Disagreement { topic, positions }| {
            let sides = positions.iter().map(|(name, position)| {
                format!("\n  - {}: {}", escape_markdown(name), position.as_str().unwrap_or_default())
            });
            format!("\n- {topic}{}", sides.collect::<String>())
        });
        format!(
            "{}\n\n{}",
            section("Agreements", agreed.collect()),
            section("Disagreements", disputed.collect())
        )
    }
}
