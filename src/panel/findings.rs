//! From a reply to its entries: its quotes and evidence checked, and nothing in it said again.

use std::cell::LazyCell;

use super::context::readable;
use super::departures;
use super::reply::Reply;
use crate::archive::citations::names;
use crate::document::{Concern, Entry, Event, Evidence, MAX_BODY, Settlement, in_full};
use crate::error::{Error, Result};
use crate::repo::Snapshot;
use crate::rules::State;
use crate::rules::concerns::{Raised, words_of};
use crate::store::{Discussion, PendingReply};
use crate::text::passage::{Words, line_holding};
use crate::text::path::joined;
use crate::text::{lines, one_line};

/// The most files that a name without its folders is tried on.
const NAMESAKES: usize = 20;

/// `blank` says who replied, and to what. `snapshot` is the commit that they read.
pub fn pending_reply(
    discussion: &Discussion,
    state: &State<'_>,
    snapshot: &Snapshot<'_>,
    blank: Entry,
    mut reply: Reply,
    may_vote: bool,
) -> Result<PendingReply> {
    let name = blank.author.name.clone();
    let is_met = |concern: &&Raised<'_>| reply.resolved.iter().any(|id| id.eq_ignore_ascii_case(&concern.id));
    let (met, kept): (Vec<_>, Vec<_>) = state.concerns.open_by(&name).partition(is_met);
    let words = LazyCell::new(|| Words::of(discussion.document.proposal()));
    let stands = |earlier: &&Raised<'_>| {
        let near =
            earlier.passage.as_ref().and_then(|passage| Some((&passage.quote, passage.near.as_ref()?)));
        near.is_none_or(|(quote, near)| words.follow(quote, near).is_some())
    };
    let dismissed = state.concerns.all().iter().filter(|earlier| earlier.is_dismissed());
    let known: Vec<(String, &Raised<'_>)> = kept
        .into_iter()
        .chain(dismissed.filter(stands))
        .map(|earlier| (words_of(&earlier.text), earlier))
        .collect();
    reply.concerns.retain(|concern| {
        let said = words_of(&concern.text);
        !known.iter().any(|(words, earlier)| {
            *words == said && concern.severity <= earlier.severity && is_same_file(concern, earlier)
        })
    });
    for concern in &mut reply.concerns {
        if let Some(passage) = &mut concern.passage {
            let places = words.find(&passage.quote);
            passage.near = places.first().map(|first| words.surroundings(first, places.len() > 1));
        }
        concern
            .evidence
            .iter_mut()
            .chain(&mut concern.at)
            .for_each(|evidence| verify(evidence, discussion, snapshot));
        concern.evidence.dedup();
        concern.at.iter_mut().for_each(|at| quote_its_line(at, snapshot));
        departures::check(concern, discussion, snapshot);
    }
    let resolves = (!met.is_empty()).then(|| withdrawal(&blank, &met));
    let on = concern_answered(state, &blank).filter(|_| !reply.comment.is_empty());
    let entry = Entry { concerns: reply.concerns, on, ..blank }
        .with_body(&reply.comment)
        .with_vote(reply.vote.filter(|_| may_vote));
    let entry = entry.with_typed_concerns();
    if in_full(&entry).len() > MAX_BODY {
        return Err(Error::new("its reply is larger than 1 MiB"));
    }
    let is_pass = !entry.says_something() && entry.vote.is_none();
    Ok(PendingReply {
        opens: None,
        reply: if is_pass { entry.with_event(Event::Pass) } else { entry },
        resolves,
    })
}

fn is_same_file(one: &Concern, other: &Concern) -> bool {
    one.at.as_ref().zip(other.at.as_ref()).is_none_or(|(one, other)| names(&one.path, &other.path))
}

/// The event by which a participant closes concerns of its own.
fn withdrawal(blank: &Entry, met: &[&Raised<'_>]) -> Entry {
    let texts: Vec<String> = met.iter().map(|concern| format!("{}: {}", concern.id, concern.text)).collect();
    let concerns = met.iter().map(|concern| concern.id.clone()).collect();
    Entry { model: blank.model.clone(), ..Entry::new(blank.author.clone(), &blank.phase, &blank.revision) }
        .with_event(Event::Resolved { concerns, settlement: Settlement::Fixed })
        .with_body(&texts.join("\n\n"))
}

/// The concern that a reply is on, where all that it answers is on one.
fn concern_answered(state: &State<'_>, reply: &Entry) -> Option<String> {
    let mut subjects = reply.answers.iter().map(|id| state.entry(*id).and_then(|asking| asking.on.as_ref()));
    let first = subjects.next()??;
    subjects.all(|other| other == Some(first)).then(|| first.clone())
}

/// Marks evidence that the commit bears out, with its path in full and the line that has its words.
fn verify(evidence: &mut Evidence, discussion: &Discussion, snapshot: &Snapshot<'_>) {
    let written = joined("", &evidence.path).unwrap_or_default();
    let paths: Vec<&String> = if written == discussion.path || snapshot.blob(&written).is_some() {
        vec![&written]
    } else {
        snapshot.all_files().iter().filter(|path| names(&written, path)).take(NAMESAKES).collect()
    };
    let borne_out = |path: &&String| {
        let is_own = **path == discussion.path;
        let text = if is_own {
            discussion.document.head().to_owned()
        } else {
            readable(snapshot, path).ok()?.ok()?
        };
        let line = match evidence.line {
            _ if !evidence.quote.is_empty() => {
                Some(line_holding(&text, &evidence.quote, evidence.line.unwrap_or(1))?)
            }
            Some(line) if line > lines(&text).count() => return None,
            line => line,
        };
        Some(((*path).clone(), line))
    };
    let found = paths.iter().find_map(borne_out);
    evidence.verified = found.is_some();
    if let Some((path, line)) = found {
        evidence.path = path;
        evidence.line = line;
    }
}

/// By its words, a line can be found again after new commits.
fn quote_its_line(at: &mut Evidence, snapshot: &Snapshot<'_>) {
    let text =
        (at.verified && at.quote.is_empty()).then(|| readable(snapshot, &at.path).ok()?.ok()).flatten();
    if let Some(line) = text.as_deref().zip(at.line).and_then(|(text, line)| lines(text).nth(line - 1)) {
        at.quote = one_line(line.text, 200);
    }
}
