//! A concern for an agent, in three sizes. Each is bounded, whatever a reviewer wrote.

use serde_json::{Value, json};

use crate::archive::concern_detail::{ConcernDetail, Excerpt};
use crate::archive::concerns::ProblemStatus;
use crate::providers::cut;
use crate::text::one_line;

/// The most evidence, excerpts, duplicates or replies of one concern.
const PARTS: usize = 6;
const EXCERPT_LINES: usize = 20;
/// Of a sentence, a quote or a line of code, in characters.
const LINE: usize = 400;
/// What the detail and the fix of a concern that is read alone may take, and its replies again.
const TEXT_TOKENS: u64 = 3000;

pub fn headline(problem: &ProblemStatus) -> Value {
    let lead = &problem.lead;
    let others = problem.authors.iter().filter(|author| author.voter() != lead.author.voter());
    json!({
        "id": lead.id,
        "severity": lead.severity,
        "text": one_line(&lead.text, LINE),
        "author": lead.author.name,
        "kind": lead.author.kind,
        "also_by": others.take(PARTS).map(|author| &author.name).collect::<Vec<_>>(),
        "blocks": problem.blocks.then_some(true),
        "place": lead.place().map(|place| one_line(&place, LINE)),
    })
}

/// With what goes wrong and the fix, in about so many tokens.
pub fn in_full(problem: &ProblemStatus, tokens: u64) -> Value {
    let lead = &problem.lead;
    let short = |text: &Option<String>| text.as_ref().map(|text| one_line(text, LINE / 2));
    let long = |text: &Option<String>| text.as_ref().map(|text| cut(text, tokens / 2));
    let evidence = lead.evidence.iter().take(PARTS).map(|evidence| {
        one_line(&evidence.place(), LINE / 4) + if evidence.verified { "" } else { " (not found)" }
    });
    let mut shown = headline(problem);
    shown["quote"] = short(&lead.quote).into();
    shown["detail"] = long(&lead.detail).into();
    shown["evidence"] = evidence.collect();
    shown["fix"] = long(&lead.fix).into();
    shown["decision"] = short(&lead.decision).into();
    shown["decision_says"] = lead
        .decisions_words()
        .filter(|words| words.verified)
        .map(|words| one_line(&words.quote, LINE / 2))
        .into();
    shown["doubt"] = short(&lead.doubt).into();
    shown["older"] = lead.older.then_some(true).into();
    shown
}

/// With its passage, its code, its latest replies and how it ended.
pub fn with_surroundings(detail: &ConcernDetail) -> Value {
    let lead = &detail.problem.lead;
    let earlier = detail.replies.len().saturating_sub(PARTS);
    let share = TEXT_TOKENS / (detail.replies.len() - earlier).max(1) as u64;
    let replies = detail.replies[earlier..].iter().map(|reply| {
        json!({"author": reply.author.name, "kind": reply.author.kind, "text": cut(&reply.remark(), share)})
    });
    let duplicates = detail.duplicates.iter().filter(|other| other.text != lead.text).take(PARTS);
    let mut shown = in_full(&detail.problem, TEXT_TOKENS);
    shown["open"] = lead.open.into();
    shown["settled"] = lead.settled.as_ref().map(|settled| one_line(&settled.to_string(), 1000)).into();
    shown["duplicates"] = duplicates
        .map(
            |other| json!({"id": other.id, "author": other.author.name, "text": one_line(&other.text, LINE)}),
        )
        .collect();
    shown["excerpts"] = detail.excerpts.iter().take(PARTS).map(excerpt).collect();
    shown["replies"] = replies.collect();
    shown["more_replies"] = (earlier > 0).then_some(earlier).into();
    shown
}

/// Numbered lines, with `>` before those that are meant.
fn excerpt(excerpt: &Excerpt) -> Value {
    let lines = excerpt.numbered().take(EXCERPT_LINES).map(|(number, line, is_meant)| {
        format!("{}{number} {}", if is_meant { '>' } else { ' ' }, cut(line, LINE as u64 / 4))
    });
    json!({"path": excerpt.path, "text": lines.collect::<Vec<_>>().join("\n")})
}
