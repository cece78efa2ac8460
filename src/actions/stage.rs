//! The steps of a turn that `stage` cannot take from the rules alone: one call, and appending.

use serde::{Deserialize, Serialize};

use super::Workspace;
use super::brief::Briefing;
use super::call::{Said, Sitting};
use super::draft::Draft;
use crate::archive::Discussion;
use crate::document::{Author, Entry, Event, Id, Kind, Spend, Vote};
use crate::error::{Error, Result};
use crate::participants::reply::{PASS, Reply};
use crate::participants::task::Occasion;
use crate::rules::mentions::{ALL, is_name_char};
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
}

impl Workspace {
    pub fn call_alone(
        &self,
        discussion: &Discussion,
        name: &str,
        callout: Option<String>,
    ) -> Result<StagedReply> {
        let (briefing, names) = (Briefing::new(self, discussion)?, self.known_names(&[name.to_owned()])?);
        let mut calls = discussion.calls(&briefing.state, &names, &self.catalog);
        let [call] = &mut calls[..] else {
            return Err(
                Error::new("one participant of an open discussion is called at a time").hint("Name one.")
            );
        };
        call.callouts = callout.map_or(call.callouts.clone(), |callout| vec![callout]);
        let sitting = Sitting { occasion: Occasion::Turn, turn: 0, opens: None, journal: None };
        let (mut replies, failures) =
            self.call(&briefing, &self.prepare(&briefing, calls, Occasion::Turn)?, &sitting)?;
        let failed = || {
            Error::new(
                failures
                    .iter()
                    .map(|failure| format!("@{}: {}", failure.participant, failure.error))
                    .collect::<String>(),
            )
        };
        let Said { reply, resolves, .. } = replies.pop().ok_or_else(failed)?;
        let mut fields = serde_json::Map::from_iter([
            ("comment".to_owned(), reply.body.into()),
            ("vote".to_owned(), reply.vote.map(Vote::word).into()),
        ]);
        match resolves.and_then(|entry| entry.event) {
            Some(Event::Resolved { concerns }) => fields.insert("resolved".to_owned(), concerns.into()),
            _ => reply.event.and_then(|_| fields.insert("sentinel".to_owned(), PASS.into())),
        };
        let (revision, phase, answers) = (Some(reply.revision), Some(reply.phase), Some(reply.answers));
        Ok(StagedReply {
            participant: reply.author.name,
            reply: fields,
            revision,
            phase,
            answers,
            model: reply.model,
            usage: reply.usage,
        })
    }

    /// The markdown with these replies appended. Nothing is promoted, written or committed.
    pub fn append_to(&self, path: &str, markdown: String, replies: Vec<StagedReply>) -> Result<String> {
        let mut discussion = Draft::of_source(self, path, markdown)?.discussion;
        let state = discussion.state();
        let mut names = crate::document::settings::names(
            &replies.iter().map(|staged| staged.participant.clone()).collect::<Vec<_>>(),
        );
        names.retain(|name| name != ALL);
        let mut calls = discussion.calls(&state, &names, &self.catalog);
        let (turn, mut entries) = (state.log.turn() + 1, Vec::new());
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
                turn: Some(turn),
                ..blank
            };
            let said = Reply::of(staged.reply.into())
                .and_then(|reply| Said::new(&state, blank, reply, self.catalog.votes(&name) != Some(false)));
            entries.extend(said.map_err(|error| error.about(format!("the response of {name}")))?.entries());
        }
        drop(state);
        let now = jiff::Timestamp::now();
        entries.into_iter().try_for_each(|entry| discussion.document.append(entry, now).map(drop))?;
        discussion.derive_header()?;
        discussion.document.render()
    }
}
