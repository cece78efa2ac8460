//! What the tools return. An agent pays for each token that it reads, so all of it is bounded.

use serde::Serialize;
use serde_json::{Value, json};

use super::concerns;
use crate::actions::Report;
use crate::archive::concern_detail::ConcernDetail;
use crate::archive::concerns::ProblemStatus;
use crate::archive::status::{Next, Status};
use crate::archive::why::Reason;
use crate::archive::{Found, Listing};
use crate::document::Entry;
use crate::error::{Error, Result};
use crate::providers::cut;
use crate::rules::outcome::Outcome;
use crate::store::Discussion;
use crate::text::one_line;

/// The most items of any list.
const ITEMS: usize = 20;
/// The most outcomes that `why` gives, and the most dissent of each.
const DECISIONS: usize = 8;
/// The entries on one page of a thread.
const PAGE: usize = 10;
/// What the replies of a turn, or the entries of a page, may take together.
const TEXT_TOKENS: u64 = 8000;
const PROPOSAL_TOKENS: u64 = 3000;

pub fn reasons(found: Found<Reason>) -> Value {
    let shown = found.items.iter().take(ITEMS).enumerate().map(
        |(place, Reason { decision, via, merged_otherwise, in_its_place })| {
            json!({
                "path": decision.listing.path,
                "title": one_line(&decision.listing.title, 200),
                "status": decision.listing.status,
                "in_force": decision.in_force,
                "own_status": decision.own_status.as_ref().filter(|_| !decision.in_force),
                "summary": decision.summary,
                "date": decision.date,
                "superseded_by": decision.superseded_by,
                "supersedes": decision.supersedes.iter().take(DECISIONS).collect::<Vec<_>>(),
                "exceptions": decision.exceptions.iter().take(DECISIONS).collect::<Vec<_>>(),
                "more_exceptions": decision.exceptions.len().checked_sub(DECISIONS).filter(|more| *more > 0),
                "in_its_place": in_its_place.as_ref().map(|now| json!({"path": now.listing.path, "summary": now.summary})),
                "via": via,
                "merged_otherwise": merged_otherwise,
                "outcome": decision.outcome.as_ref().filter(|_| place < DECISIONS).map(outcome),
            })
        },
    );
    discussions(shown.collect(), &found)
}

pub fn latest<T: Serialize>(mut found: Found<T>, listing: fn(&T) -> &Listing) -> Value {
    found.items.sort_by(|a, b| listing(b).updated.cmp(&listing(a).updated));
    let shown = found.items.iter().take(ITEMS).map(|item| {
        let mut shown = json!(item);
        shown["title"] = one_line(&listing(item).title, 200).into();
        shown
    });
    discussions(shown.collect(), &found)
}

fn discussions<T>(shown: Vec<Value>, found: &Found<T>) -> Value {
    let broken: Vec<String> =
        found.broken.iter().take(ITEMS).map(|broken| one_line(&broken.error.message, 300)).collect();
    compact(json!({"total": found.items.len(), "discussions": shown, "unreadable": broken}))
}

pub fn status(status: Status) -> Value {
    let votes = status.votes.iter().rev().take(ITEMS).rev().map(|cast| {
        json!({
            "author": cast.author.name,
            "kind": cast.author.kind,
            "vote": cast.vote,
            "stale": cast.stale,
            "overruled": cast.overruled,
        })
    });
    let (concerns, more_concerns) = open_concerns(&status.problems, |_| false);
    compact(json!({
        "path": status.path,
        "title": one_line(&status.metadata.title, 200),
        "status": status.metadata.status,
        "phase": status.metadata.phase,
        "participants": status.metadata.participants,
        "entries": status.entries,
        "votes": votes.collect::<Vec<_>>(),
        "vote_summary": status.vote_summary,
        "consensus": {"reached": status.consensus.reached, "reason": one_line(&status.consensus.reason, 1000)},
        "open_concerns": concerns,
        "more_concerns": more_concerns,
        "debate": status.debate,
        "outcome": status.outcome.as_ref().map(outcome),
        "unread": first(&status.unread),
        "more_unread": more(status.unread.len()),
        "waiting": status.waiting,
        "awaited": first(&status.awaited),
        "next": status.next.as_ref().map(next_step),
    }))
}

/// A page of entries from this number on; with none, the proposal and the last page.
pub fn thread(discussion: &Discussion, from: Option<usize>) -> Value {
    let document = &discussion.document;
    let skipped = from.map_or(document.entries.len().saturating_sub(PAGE), |number| number.saturating_sub(1));
    let page = document.entries.iter().enumerate().skip(skipped).take(PAGE);
    let share = TEXT_TOKENS / page.len().max(1) as u64;
    let entries = page.map(|(place, entry)| {
        let event = entry.event.as_ref().and_then(|_| entry.label());
        json!({
            "number": place + 1,
            "author": entry.author.name,
            "kind": entry.author.kind,
            "vote": entry.vote,
            "event": event,
            "on": entry.on,
            "quote": entry.subject().map(|passage| one_line(&passage.quote, 200)),
            "text": cut(&said(entry), share),
        })
    });
    compact(json!({
        "path": discussion.path,
        "proposal": from.is_none().then(|| cut(document.proposal().trim(), PROPOSAL_TOKENS)),
        "total": document.entries.len(),
        "entries": entries.collect::<Vec<_>>(),
    }))
}

/// The sentences of its concerns go first, so that a cut takes the rest. `read` has each in full by its id.
fn said(entry: &Entry) -> String {
    let listed = entry.concerns.iter().enumerate().filter(|(_, concern)| !entry.body.contains(&concern.text));
    let lines = listed.map(|(place, concern)| {
        format!("{} {}: {}\n\n", concern.severity.title(), entry.concern_id(place), concern.text)
    });
    (lines.collect::<String>() + &entry.body).trim_end().to_owned()
}

pub fn concern(path: &str, detail: &ConcernDetail) -> Value {
    compact(json!({"path": path, "concern": concerns::with_surroundings(detail)}))
}

/// An error where every call failed.
pub fn report(report: Report) -> Result<Value> {
    let failures: Vec<String> = report
        .failures
        .iter()
        .take(ITEMS)
        .map(|failure| format!("@{}: {}", failure.participant, one_line(&failure.error, 600)))
        .collect();
    if report.all_failed() {
        return Err(Error::new(format!("{}: every call failed\n{}", report.path, failures.join("\n")))
            .hint("Once the cause is mended, `turn` asks them again."));
    }
    let share = TEXT_TOKENS / report.responses.len().max(1) as u64;
    let responses = report.responses.iter().map(|response| {
        json!({
            "participant": response.participant,
            "model": response.model,
            "vote": response.vote,
            "comment": cut(&response.comment, share),
        })
    });
    let is_new = |problem: &ProblemStatus| {
        report.draft || report.entries.iter().any(|entry| entry.id == problem.lead.entry)
    };
    let (concerns, more_concerns) = open_concerns(&report.problems, is_new);
    Ok(compact(json!({
        "path": report.path,
        "status": report.status,
        "phase": report.phase,
        "responses": responses.collect::<Vec<_>>(),
        "passes": report.passes,
        "failures": failures,
        "vote_summary": report.vote_summary,
        "consensus": {"reached": report.consensus.reached, "reason": one_line(&report.consensus.reason, 1000)},
        "open_concerns": concerns,
        "more_concerns": more_concerns,
        "unread": first(&report.unread),
        "more_unread": more(report.unread.len()),
        "awaited": first(&report.awaited),
        "commit": report.commit,
        "dollars": report.usage.cost,
        "notes": report.notes.iter().take(ITEMS).map(|note| one_line(note, 600)).collect::<Vec<_>>(),
        "next": report.next.as_ref().map(next_step),
    })))
}

/// The worst open problems, and how many are left out, if any. Those that `is_new` picks come in full.
fn open_concerns(
    all: &[ProblemStatus],
    is_new: impl Fn(&ProblemStatus) -> bool,
) -> (Vec<Value>, Option<usize>) {
    let share = TEXT_TOKENS / first(all).iter().filter(|problem| is_new(problem)).count().max(1) as u64;
    let shown = first(all).iter().map(|problem| {
        if is_new(problem) { concerns::in_full(problem, share) } else { concerns::headline(problem) }
    });
    (shown.collect(), more(all.len()))
}

fn first<T>(items: &[T]) -> &[T] {
    &items[..items.len().min(ITEMS)]
}

/// How many of so many items are left out, if any.
fn more(count: usize) -> Option<usize> {
    count.checked_sub(ITEMS).filter(|more| *more > 0)
}

fn outcome(outcome: &Outcome) -> Value {
    json!({
        "status": outcome.status,
        "date": outcome.date,
        "by": first(&outcome.by),
        "people": first(&outcome.people),
        "accepted_risks": outcome.risks.iter().take(DECISIONS).collect::<Vec<_>>(),
        "more_risks": outcome.risks.len().checked_sub(DECISIONS).filter(|more| *more > 0),
        "unread": first(&outcome.unread),
        "not_reviewed_by": first(&outcome.unheard),
        "reason": outcome.reason,
        "dissent": outcome.dissent.iter().take(DECISIONS).collect::<Vec<_>>(),
        "more_dissent": outcome.dissent.len().checked_sub(DECISIONS).filter(|more| *more > 0),
        "edited_since": outcome.outdated,
    })
}

/// The command line's next step, worded so that an agent with a shell does not run a person's command.
fn next_step(Next { step, line, .. }: &Next) -> String {
    let or_answer = "to meet the concerns, or answer one with `comment` and `on`. Then call `turn`.";
    match (step.command, &step.arguments[..]) {
        ("turn", _) if step.text.is_some() => format!("Commit changes {or_answer}"),
        ("comment", [flag, _]) if flag == "--on" => format!("Change the code or the proposal {or_answer}"),
        ("turn", []) => "Call `turn`.".to_owned(),
        ("turn", names) => format!("Call `turn` with the participants {}.", names.join(" ")),
        ("revise", _) => format!("Edit the proposal {or_answer}"),
        _ => format!("A person must take the next step. Do not run it yourself; tell them: {line}"),
    }
}

/// Leaves out the keys that say nothing.
fn compact(mut value: Value) -> Value {
    fn prune(value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(prune),
            Value::Object(keys) => {
                keys.values_mut().for_each(prune);
                keys.retain(|_, value| {
                    !value.is_null() && value != "" && !value.as_array().is_some_and(Vec::is_empty)
                });
            }
            _ => {}
        }
    }
    prune(&mut value);
    value
}
