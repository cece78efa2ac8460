//! What a turn would send, to whom, and at what price.

use serde::Serialize;

use super::calls::{self, TurnOptions};
use super::plan::{Setup, first_turn, plan};
use super::session::Session;
use super::subject::Topic;
use super::{draft, related};
use crate::error::Result;
use crate::panel::{Briefing, Input, Prepared};
use crate::providers::{Role, Usage, estimate_tokens};
use crate::store::Discussion;

#[derive(Debug, Clone, Serialize)]
pub struct DryRun {
    pub path: String,
    pub calls: Vec<PlannedCall>,
    /// Dollars with nothing cached, for the models whose price is known.
    pub cost: Option<f64>,
    pub budget: f64,
    /// The repository's files that the prompts hold.
    pub files: Vec<String>,
    pub notes: Vec<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct PlannedCall {
    pub participant: String,
    pub destination: String,
    pub callout: Option<String>,
    pub input_tokens: u64,
    pub cost: Option<f64>,
    /// The prompts that it takes. In `messages`, each starts with `system`.
    pub parts: usize,
    pub unread: Vec<String>,
    /// What would stop the call.
    pub problem: Option<String>,
    pub messages: Vec<Message>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Message {
    /// `system`, `user` or `assistant`; `stdin` for a program.
    pub role: &'static str,
    pub text: String,
}

pub(super) fn of_turn(session: &Session<'_>, path: &str, options: &TurnOptions) -> Result<DryRun> {
    of_discussion(session, &calls::preview(session, path, options.message.as_deref())?.discussion, options)
}

pub(super) fn of_open(session: &Session<'_>, topic: &Topic, setup: &Setup) -> Result<DryRun> {
    let plan = plan(session, &topic.subject(&session.store.repo)?, setup)?;
    let options = first_turn(session, &plan, setup)?;
    if plan.exists {
        let mut discussion = calls::preview(session, &plan.discussion.path, None)?.discussion;
        related::take_over(&mut discussion.document.settings, &plan.discussion);
        of_discussion(session, &discussion, &options)
    } else {
        of_discussion(session, &plan.discussion, &options)
    }
}

pub(super) fn of_draft(session: &Session<'_>, topic: &Topic, setup: &Setup) -> Result<DryRun> {
    let plan = draft::plan(session, topic, setup)?;
    of_discussion(session, &plan.discussion, &first_turn(session, &plan, setup)?)
}

fn of_discussion(session: &Session<'_>, discussion: &Discussion, options: &TurnOptions) -> Result<DryRun> {
    let path = &discussion.path;
    let saved = session.journal(discussion).replies();
    let mut calls = calls::route(session, discussion, options)?;
    let briefing = Briefing::new(session.panel, discussion)?;
    calls.retain(|call| !saved.iter().any(|pending| pending.answers(call, &briefing.state)));
    let calls = session
        .panel
        .prepare(&briefing, calls, options.occasion())?
        .iter()
        .map(|call| planned(session, call))
        .collect::<Result<Vec<_>>>()?;
    let cost = calls.iter().filter_map(|call| call.cost).reduce(|a, b| a + b);
    Ok(DryRun {
        path: path.to_owned(),
        calls,
        cost,
        budget: session.panel.runtime()?.budget.dollars(),
        files: briefing.files(),
        notes: briefing.notes(),
    })
}

fn planned(session: &Session<'_>, Prepared { panelist, call, sent, .. }: &Prepared) -> Result<PlannedCall> {
    let message = |role, text: &str| Message { role, text: text.to_owned() };
    let mut messages = Vec::new();
    let mut usage = Usage::default();
    for part in &sent.parts {
        match (&part.input, panelist.model()) {
            (Input::Prompt(request), Some(model)) => {
                messages.push(message("system", &request.system));
                messages.extend(request.blocks.iter().map(|block| {
                    message(if block.role == Role::User { "user" } else { "assistant" }, &block.text)
                }));
                usage += session.panel.runtime()?.estimate(model, request);
            }
            (Input::Markdown { markdown, .. }, _) => messages.push(message("stdin", markdown)),
            (Input::Prompt(_), None) => {}
        }
    }
    Ok(PlannedCall {
        participant: panelist.name().to_owned(),
        destination: panelist.destination(),
        callout: call.callout(),
        input_tokens: messages.iter().map(|message| estimate_tokens(&message.text)).sum(),
        cost: usage.cost,
        parts: sent.parts.len(),
        unread: sent.unread.clone(),
        problem: panelist
            .model()
            .and_then(|model| session.panel.runtime().ok()?.models.preflight(model).err())
            .map(|error| error.to_string()),
        messages,
    })
}
