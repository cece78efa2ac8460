//! Reading what a participant printed. Nothing is guessed: what is unclear is an error.

use std::collections::HashSet;

use serde::Deserialize;
use serde_json::{Value, json};

use super::json::{object, object_schema, typed};
use crate::document::typed::split_vote;
use crate::document::{Concern, Evidence, Passage, Severity, Vote};
use crate::error::{Error, Result};
use crate::text::{self, one_line};

pub const PASS: &str = "NO_RESPONSE";
/// In one step.
pub const MAX_LOOKUPS: usize = 16;
const MAX_CONCERNS: usize = 100;
const LINE: usize = Concern::MAX_LINE;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Reply {
    pub lookups: Vec<String>,
    pub comment: String,
    /// As written: nothing in them is checked yet.
    pub concerns: Vec<Concern>,
    pub resolved: Vec<String>,
    pub vote: Option<Vote>,
}

#[derive(Deserialize)]
struct Written {
    lookups: Option<Vec<String>>,
    comment: Option<String>,
    concerns: Option<Vec<Value>>,
    resolved: Option<Vec<String>>,
    vote: Option<String>,
    sentinel: Option<String>,
}

#[derive(Deserialize)]
struct WrittenConcern {
    text: String,
    detail: Option<String>,
    evidence: Option<Vec<WrittenPlace>>,
    quote: Option<String>,
    at: Option<WrittenPlace>,
    fix: Option<String>,
    replacement: Option<String>,
    severity: Option<String>,
    decision: Option<String>,
    older: Option<bool>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a place should be \"path:line\" or {path, line, quote}")]
enum WrittenPlace {
    Text(String),
    Fields { path: String, line: Option<Value>, quote: Option<String> },
}

impl Reply {
    pub fn parse(printed: &str) -> Result<Self> {
        // With "checklist" among them, a reply that breaks within it is known to be broken.
        let keys = ["comment", "vote", "concerns", "sentinel", "lookups", "checklist"];
        let value = object(printed, &keys)?;
        if keys.iter().all(|key| *key == "checklist" || value.get(key).is_none()) {
            return Err(Error::new("it has a checklist and nothing else"));
        }
        Self::of(value)
    }

    pub fn of(value: Value) -> Result<Self> {
        let written: Written = typed(value)?;
        let is_vote = |word: &String| !["", "none", "null"].contains(&word.trim().to_lowercase().as_str());
        let items = |list: Option<Vec<String>>| {
            list.into_iter()
                .flatten()
                .map(|item| one_line(&item, LINE))
                .filter(|item| !item.is_empty())
                .collect()
        };
        let reply = Self {
            lookups: items(written.lookups),
            comment: text::clean(&written.comment.unwrap_or_default()),
            concerns: concerns(written.concerns.unwrap_or_default())?,
            resolved: items(written.resolved),
            vote: written.vote.filter(is_vote).map(|word| word.parse()).transpose()?,
        };
        match written.sentinel.as_deref() {
            None | Some("") => reply.without_contradiction(),
            Some(PASS) if reply == Self::default() => Ok(reply),
            Some(PASS) => Err(Error::new(format!("it passes with {PASS}, and yet says something or votes"))),
            Some(other) => Err(Error::new(format!(
                "its sentinel is `{}`, and only {PASS} is known",
                one_line(other, 40)
            ))),
        }
    }

    fn without_contradiction(mut self) -> Result<Self> {
        if self.vote != Some(Vote::Ready) {
            return Ok(self);
        }
        if let Ok((_, Some(other @ (Vote::Changes | Vote::Reject)))) = split_vote(&self.comment) {
            return Err(Error::new(format!("its vote is READY, and its comment says {other}")));
        }
        if !self.lookups.is_empty() {
            // It has not finished reading.
            self.vote = None;
        } else if self.concerns.iter().any(|concern| concern.severity == Severity::Blocker) {
            // Failing the call would lose the blocker, which says "not yet" by itself.
            self.vote = Some(Vote::Changes);
        }
        Ok(self)
    }

    /// It asks to see more before it judges.
    pub fn is_lookup(&self) -> bool {
        !self.lookups.is_empty() && self.vote.is_none()
    }

    /// Reasons come before the severity and the vote. A vendor shares its cache only between calls
    /// with the same schema.
    pub fn schema(with_lookups: bool, must_vote: bool, is_code_review: bool) -> Value {
        let votes =
            Vote::ALL.map(Vote::word).into_iter().chain((!must_vote).then_some("NONE")).collect::<Vec<_>>();
        let text = || json!({"type": "string"});
        let list = |items: Value, most: usize| json!({"type": "array", "items": items, "maxItems": most});
        let evidence =
            object_schema(&[("path", text()), ("line", json!({"type": "integer"})), ("quote", text())]);
        let mut concern = vec![("text", text()), ("detail", text()), ("evidence", list(evidence, 5))];
        if is_code_review {
            concern.extend([("at", text()), ("older", json!({"type": "boolean"}))]);
        } else {
            concern.push(("quote", text()));
        }
        let severities = Severity::ALL.map(Severity::word);
        concern.extend([
            ("decision", text()),
            ("fix", text()),
            ("replacement", text()),
            ("severity", json!({"type": "string", "enum": severities})),
        ]);
        let fields = [
            ("checklist", text()),
            ("lookups", list(text(), MAX_LOOKUPS)),
            ("concerns", list(object_schema(&concern), MAX_CONCERNS)),
            ("comment", text()),
            ("resolved", list(text(), MAX_CONCERNS)),
            ("vote", json!({"type": "string", "enum": votes})),
        ];
        object_schema(&fields[if with_lookups { 0 } else { 2 }..])
    }
}

/// What can be used of an answer that was shortened. A review keeps its concerns and its objection, but
/// not its READY, since a blocker may be what was lost. Half an edit or summary is of no use.
pub fn without_assent(printed: &str) -> Result<String> {
    let review = serde_json::from_str::<Value>(printed).ok().filter(|value| value["vote"].is_string());
    let mut review = review.ok_or_else(|| Error::new("it went on too long, and was cut short"))?;
    if review["vote"] == Vote::Ready.word() {
        let said = review["comment"].as_str().unwrap_or_default();
        review["comment"] = format!("{said}\n\n(This reply was cut short, so it has no vote.)").into();
        review["vote"] = Value::Null;
    }
    Ok(review.to_string())
}

fn concerns(written: Vec<Value>) -> Result<Vec<Concern>> {
    if written.len() > MAX_CONCERNS {
        return Err(Error::new(format!(
            "it has {} concerns, and the limit is {MAX_CONCERNS}",
            written.len()
        )));
    }
    let read = |item: Value| {
        typed::<WrittenConcern>(if item.is_string() { json!({"text": item}) } else { item })?.read()
    };
    let mut concerns = written.into_iter().map(read).collect::<Result<Vec<_>>>()?;
    let mut seen = HashSet::new();
    concerns.retain(|concern| !concern.text.is_empty() && seen.insert(format!("{concern:?}")));
    Ok(concerns)
}

impl WrittenConcern {
    fn read(self) -> Result<Concern> {
        let line =
            |text: Option<String>| text.map(|text| one_line(&text, LINE)).filter(|text| !text.is_empty());
        let detail = text::clean(&self.detail.unwrap_or_default());
        let stated = if one_line(&self.text, LINE).is_empty() {
            Concern::stated(&detail, "")
        } else {
            Concern::stated(&self.text, detail.trim_start())
        };
        Ok(Concern {
            severity: line(self.severity).map(|word| word.parse()).transpose()?.unwrap_or_default(),
            fix: text::clean(&self.fix.unwrap_or_default()).trim_start().to_owned(),
            // One that would have to be joined or cut is no longer exact.
            replacement: self
                .replacement
                .map(|words| words.trim().to_owned())
                .filter(|words| !words.is_empty() && one_line(words, LINE) == *words),
            passage: line(self.quote).map(|quote| Passage { quote, near: None }),
            at: self.at.and_then(WrittenPlace::read),
            evidence: self.evidence.into_iter().flatten().filter_map(WrittenPlace::read).collect(),
            decision: line(self.decision),
            older: self.older.unwrap_or_default(),
            ..stated
        })
    }
}

impl WrittenPlace {
    fn read(self) -> Option<Evidence> {
        let (place, line, quote) = match self {
            Self::Text(place) => (place, None, None),
            Self::Fields { path, line, quote } => (path, line, quote),
        };
        let at = Evidence::at(one_line(&place, LINE).trim_matches('`').trim());
        let line =
            line.and_then(|line| Evidence::at(&format!(":{}", line.to_string().trim_matches('"'))).line);
        let quote = one_line(&quote.unwrap_or_default(), LINE);
        (!at.path.is_empty()).then(|| Evidence {
            line: line.or(at.line).filter(|line| *line > 0),
            quote,
            ..at
        })
    }
}

/// The concerns and the comment so far, out of a reply that is still arriving, for a live view.
pub fn comment_so_far(partial: &str) -> String {
    let value_of = |(at, key): (usize, &str)| {
        Some(string_so_far(partial[at + key.len()..].trim_start().strip_prefix(':')?.trim_start()))
    };
    let concerns = partial.match_indices("\"text\"").filter_map(value_of).map(|text| format!("- {text}\n"));
    let comment = partial.match_indices("\"comment\"").find_map(value_of).unwrap_or_default();
    text::clean(&format!("{}\n{comment}", concerns.collect::<String>()))
}

fn string_so_far(value: &str) -> String {
    let read = |text: &str| serde_json::Deserializer::from_str(text).into_iter::<String>().next()?.ok();
    // An escape that has only half arrived is twelve bytes long at most.
    let closed = (0..=12)
        .filter_map(|cut| value.get(..value.len().checked_sub(cut)?))
        .find_map(|text| read(&format!("{text}\"")));
    closed.unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shortened_answer_can_object_but_neither_approve_nor_edit() {
        let read = |vote: &str| {
            let printed = json!({"concerns": ["It lea…"], "comment": "", "vote": vote}).to_string();
            let reply = Reply::parse(&without_assent(&printed).unwrap()).unwrap();
            (reply.vote, reply.concerns.len(), reply.comment.contains("cut short"))
        };
        assert_eq!([read("READY"), read("REJECT")], [(None, 1, true), (Some(Vote::Reject), 1, false)]);
        assert!(without_assent(r#"{"edits": [{"old": "a", "new": "b…"}]}"#).is_err());
    }
}
