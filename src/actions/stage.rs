//! The steps of a turn that `stage` cannot take from the rules alone: one call, and appending.

use serde::{Deserialize, Serialize};

use super::runner::Runner;
use crate::document::{Author, Entry, Event, Id, Kind, Spend, Vote};
use crate::error::{Error, ErrorKind, Result};
use crate::panel::reply::{PASS, Reply};
use crate::panel::{Briefing, Occasion, Replies, pending_reply};
use crate::rules::mentions::{ALL, is_name_char};
use crate::store::{Discussion, PendingReply, Store, Writer};
use crate::text::one_line;

/// One participant's reply, between `stage call` and `stage append`. Only `participant` is needed.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct StagedReply {
    pub participant: String,
    /// `comment` and `vote`, or `sentinel`; `concerns` and `resolved`.
    #[serde(flatten)]
    pub reply: serde_json::Map<String, serde_json::Value>,
    /// What it read, where that may differ from the file that it is appended to.
    pub revision: Option<String>,
    pub phase: Option<String>,
    pub answers: Option<Vec<Id>>,
    pub model: Option<String>,
    pub usage: Option<Spend>,
    /// The changed or linked files that it could not be sent.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unread: Vec<String>,
}

pub fn call_alone(
    runner: &Runner<'_>,
    discussion: &Discussion,
    name: &str,
    callout: Option<String>,
) -> Result<StagedReply> {
    let briefing = Briefing::new(&runner.panel, discussion)?;
    let names = runner.store.catalog.known_names(&[name.to_owned()])?;
    let mut calls = discussion.calls(&briefing.state, &names, &runner.store.catalog);
    let [call] = &mut calls[..] else {
        return Err(Error::new("one participant of an open discussion is called at a time").hint("Name one."));
    };
    call.callouts = callout.map_or(call.callouts.clone(), |callout| vec![callout]);
    let prepared = runner.panel.prepare(&briefing, calls, Occasion::Turn)?;
    let Replies { mut answered, failures, .. } = runner.panel.call(&briefing, &prepared, 0, |_| {})?;
    let failed = || {
        let causes = failures.iter().map(|failure| format!("@{}: {}", failure.participant, failure.error));
        Error::new(causes.collect::<String>()).of_kind(ErrorKind::Call)
    };
    let PendingReply { reply, resolves, .. } = answered.pop().ok_or_else(failed)?;
    let mut fields = serde_json::Map::from_iter([
        ("comment".to_owned(), reply.body.into()),
        ("vote".to_owned(), reply.vote.map(Vote::word).into()),
    ]);
    fields.extend(
        (!reply.concerns.is_empty()).then(|| ("concerns".to_owned(), serde_json::json!(reply.concerns))),
    );
    match resolves.and_then(|entry| entry.event) {
        Some(Event::Resolved { concerns, .. }) => fields.insert("resolved".to_owned(), concerns.into()),
        _ => reply.event.and_then(|_| fields.insert("sentinel".to_owned(), PASS.into())),
    };
    Ok(StagedReply {
        participant: reply.author.name,
        reply: fields,
        revision: Some(reply.revision),
        phase: Some(reply.phase),
        answers: Some(reply.answers),
        model: reply.model,
        usage: reply.usage,
        unread: reply.unread,
    })
}

/// The markdown with these replies appended. Nothing is promoted, written or committed.
pub fn append_to(store: &Store, path: &str, markdown: String, replies: Vec<StagedReply>) -> Result<String> {
    let mut discussion = Writer::new(store, None).draft_of(path, markdown)?.discussion;
    let state = discussion.state();
    let mut names = crate::document::settings::names(
        &replies.iter().map(|staged| staged.participant.clone()).collect::<Vec<_>>(),
    );
    names.retain(|name| name != ALL);
    let mut calls = discussion.calls(&state, &names, &store.catalog);
    let snapshot = store
        .repo
        .snapshot(discussion.range.as_ref().map(|range| range.head).or(store.repo.commit_id("HEAD").ok()))?;
    let turn = state.log.turn() + 1;
    let mut entries = Vec::new();
    for staged in replies {
        let name = staged.participant.trim_start_matches('@').to_lowercase();
        if name.is_empty()
            || !name.chars().all(is_name_char)
            || [Author::AGENT, Author::TOOL].contains(&name.as_str())
        {
            return Err(Error::new(format!("`{}` cannot be a participant's name", one_line(&name, 60)))
                .hint("Use letters, digits, `-` and `_`."));
        }
        let waiting =
            calls.iter_mut().find(|call| call.name == name).map(|call| std::mem::take(&mut call.answers));
        let author =
            Author::participant(&name, if staged.model.is_some() { Kind::Model } else { Kind::Program });
        let blank = Entry::new(
            author,
            staged.phase.as_deref().unwrap_or(state.phase_name()),
            staged.revision.as_deref().unwrap_or(state.log.revision),
        );
        let blank = Entry {
            answers: staged.answers.or(waiting).unwrap_or_default(),
            model: staged.model,
            usage: staged.usage,
            unread: staged.unread,
            turn: Some(turn),
            ..blank
        };
        let said = Reply::of(staged.reply.into()).and_then(|reply| {
            pending_reply(
                &discussion,
                &state,
                &snapshot,
                blank,
                reply,
                store.catalog.votes(&name) != Some(false),
            )
        });
        entries.extend(said.map_err(|error| error.about(format!("the response of {name}")))?.entries());
    }
    drop(state);
    let now = jiff::Timestamp::now();
    entries.into_iter().try_for_each(|entry| discussion.document.append(entry, now).map(drop))?;
    discussion.derive_header()?;
    discussion.document.render()
}
