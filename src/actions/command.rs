//! Everything that a way in can ask to have done to a discussion.

use super::act::Action;
use super::calls::TurnOptions;
use super::comment::Comment;
use super::debate::DebateOptions;
use super::plan::Setup;
use super::relay::Relayed;
use super::revise::ReviseOptions;
use super::subject::Topic;
use crate::archive::Archive;
use crate::error::Result;
use crate::rules::State;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Command {
    /// Starts a discussion of a title or a file, or adopts a folder, and calls nobody.
    New {
        subject: String,
        setup: Setup,
    },
    /// Starts a discussion unless it exists, and takes a turn.
    Open {
        topic: Topic,
        setup: Setup,
    },
    /// The same turn with nothing written, and in a code review with uncommitted changes.
    Draft {
        topic: Topic,
        setup: Setup,
    },
    Turn(TurnOptions),
    Run {
        may_revise: bool,
    },
    Revise(ReviseOptions),
    Debate(DebateOptions),
    Next,
    Stop,
    Consensus,
    /// A comment, a vote or a person's decision, with its text.
    Act(Action, String),
    Relay(Vec<Relayed>),
    /// The same, but refused unless the text still has the revision that the caller saw.
    ActOnSeen {
        revision: String,
        action: Action,
        text: String,
    },
    /// As `Run` with no revision, but a split panel does not answer each other.
    CatchUp,
    /// Reopens a decision whose text has changed, and counts again. It calls nobody.
    Recount,
}

/// The discussion that a command is for. `new` and `open` name their own.
#[derive(Debug, Clone, Copy)]
pub enum Target<'a> {
    /// From the repository's root.
    Path(&'a str),
    /// A path or a part of a name, as the user gave it; with None, the one that the command can only mean.
    Typed(Option<&'a str>),
}

impl Command {
    pub fn open(topic: Topic, setup: Setup, is_draft: bool) -> Self {
        if is_draft { Self::Draft { topic, setup } } else { Self::Open { topic, setup } }
    }

    /// A comment with no vote, about the whole proposal.
    pub fn say(text: String) -> Self {
        Self::Act(Action::Comment(Comment::default()), text)
    }

    /// The path of the discussion that it is for.
    pub(super) fn find(&self, archive: Archive<'_>, target: Target<'_>) -> Result<String> {
        let typed = match target {
            Target::Path(path) => return Ok(path.to_owned()),
            Target::Typed(typed) => typed,
        };
        let is_debating = |state: &State<'_>| state.debate.as_ref().is_some_and(|debate| debate.is_running());
        match self {
            Self::Next | Self::Stop => {
                archive.find_where(typed, is_debating).or_else(|_| archive.find(typed))
            }
            Self::Act(Action::Reopen, _) => archive.find_where(typed, |state| state.is_settled()),
            Self::Act(Action::Comment(Comment { on, .. }), _) => archive.find_with(typed, on.as_ref()),
            Self::Act(Action::Resolve(ids, _), _) | Self::Revise(ReviseOptions { ids, .. }) => {
                archive.find_with(typed, ids.first())
            }
            _ => archive.find(typed),
        }
    }
}
