//! Asking one participant until it answers usably.

use std::sync::Arc;

use super::conversation::Conversation;
use super::panelist::Panelist;
use super::program;
use super::setup::Panel;
use crate::catalog::Source;
use crate::document::{Author, Entry, Kind, Spend, timestamp};
use crate::error::{Error, ErrorKind, Result};
use crate::providers::{ModelId, Request, Usage};

/// What a participant is sent.
#[derive(Debug, Clone)]
pub enum Input {
    Markdown { markdown: Arc<str>, callout: Option<String> },
    Prompt(Request),
}

pub struct Answer<T> {
    pub value: T,
    /// The model that answered, and what it used. None for a program.
    model: Option<(ModelId, Usage)>,
}

impl<T> Answer<T> {
    pub(super) fn of(conversation: &Conversation<'_>, value: T) -> Self {
        Self { value, model: Some((conversation.answered_by.clone(), conversation.usage)) }
    }

    /// An empty comment that records who answered and at what cost.
    pub fn entry(&self, name: &str, phase: &str, revision: &str) -> Entry {
        let kind = if self.model.is_some() { Kind::Model } else { Kind::Program };
        Entry {
            model: self.model.as_ref().map(|(model, _)| model.to_string()),
            usage: self.model.as_ref().map(|(_, usage)| Spend::from(*usage)),
            at: timestamp(jiff::Timestamp::now()),
            ..Entry::new(Author::participant(name, kind), phase, revision)
        }
    }
}

impl Panel<'_> {
    /// Refuses what would make these calls fail, as far as that is known before any is paid for.
    pub fn check_callable(&self, panelists: &[&Panelist]) -> Result<()> {
        for panelist in panelists {
            let checked = panelist.model().map_or(Ok(()), |model| self.runtime()?.models.preflight(model));
            checked.map_err(|error| error.about(format!("@{}", panelist.name())))?;
        }
        let mut choices = panelists.iter().filter_map(|panelist| panelist.choice.as_ref());
        choices.try_for_each(|choice| self.agree_on_download(choice))
    }

    /// One participant's answer. A model whose answer `read` refuses is asked once more.
    pub(super) async fn ask<T>(
        &self,
        panelist: &Panelist,
        input: &Input,
        read: impl Fn(&str) -> Result<T>,
    ) -> Result<Answer<T>> {
        let answer = match (input, &panelist.participant.source, panelist.model()) {
            (Input::Prompt(request), _, Some(model)) => {
                let mut conversation = self.conversation(panelist.name(), model, request)?;
                let value = conversation.next(read).await;
                value.map(|value| Answer::of(&conversation, value))
            }
            (Input::Markdown { markdown, callout }, Source::Program(path), _) => {
                let limit = self.runtime()?.program_limit;
                let printed =
                    program::run(path, self.store.repo.root(), markdown, callout.as_deref(), limit).await;
                let unusable = |cause: String| {
                    Error::new(format!("{} printed no usable reply: {cause}", path.display()))
                        .hint(r#"It must print one JSON object, such as {"comment": "…", "vote": "READY"}."#)
                };
                let value =
                    printed.and_then(|printed| read(&printed).map_err(|error| unusable(error.message)));
                value.map(|value| Answer { value, model: None })
            }
            _ => Err(Error::new("a program takes markdown, and a persona a prompt")),
        };
        answer.map_err(as_failed_call)
    }
}

pub(super) fn as_failed_call(error: Error) -> Error {
    match error.kind {
        ErrorKind::Refused | ErrorKind::Interrupted => error,
        _ => error.of_kind(ErrorKind::Call),
    }
}
