//! A template: the phases that a discussion goes through, and the skeleton of a new proposal.

use serde::{Deserialize, Serialize};

use crate::document::front::{Front, KEY};
use crate::document::{OPEN, Threshold, settings};
use crate::error::{Error, Result};
use crate::text::{self, yaml};

pub const DEFAULT_TEMPLATE: &str = "review";
const DEFAULT_ROSTER: [&str; 3] = ["architect", "security", "pragmatist"];
/// The statuses that `close` may give.
pub const CLOSED_STATUSES: [&str; 4] = ["closed", "rejected", "withdrawn", "superseded"];

/// The status of a document that was settled before it was adopted.
pub const RECORDED: &str = "recorded";
/// The status of a record whose own cannot be read.
pub const UNKNOWN: &str = "unknown";
/// How the entry starts that files a record without a vote.
pub const AS_HISTORY: &str = "Adopted as history";

#[derive(Debug, Clone, Default, Serialize)]
pub struct Template {
    pub description: String,
    pub participants: Vec<String>,
    /// A key of the document that is kept in step with the status.
    pub status_key: Option<String>,
    /// That key's value while the discussion is open.
    pub status_open: String,
    pub phases: Vec<Phase>,
    #[serde(skip)]
    pub skeleton: String,
}

#[derive(Debug, Clone, Serialize)]
pub struct Phase {
    pub name: String,
    pub goal: String,
    pub instructions: String,
    pub voting: bool,
    /// Its voters review the text, and divide the grounds among them.
    pub grounds: bool,
    pub threshold: Threshold,
    pub human_required: bool,
    pub promote_to: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct WrittenTemplate {
    description: String,
    #[serde(deserialize_with = "yaml::words")]
    participants: Vec<String>,
    status_key: Option<String>,
    status_open: Option<String>,
    phases: Vec<WrittenPhase>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenPhase {
    name: String,
    goal: Option<String>,
    instructions: Option<String>,
    voting: Option<yaml::Switch>,
    grounds: Option<yaml::Switch>,
    threshold: Option<String>,
    human_required: Option<yaml::Switch>,
    promote_to: Option<String>,
}

impl Template {
    pub fn parse(source: &str) -> Result<Self> {
        let front = Front::find(source)?;
        let written: Option<WrittenTemplate> = front.parse(source)?;
        let written = written.unwrap_or_default();
        if written.phases.is_empty() {
            return Err(Error::new(
                "`phases` is missing: list one phase or more in the front matter, each with a `name`",
            ));
        }
        if let Some(key) =
            written.status_key.as_deref().filter(|key| !yaml::is_plain(key) || key.eq_ignore_ascii_case(KEY))
        {
            return Err(Error::new(format!(
                "`status_key` cannot be `{key}`: name one of the document's own keys, such as status"
            )));
        }
        let mut phases: Vec<Phase> = Vec::new();
        for (place, phase) in written.phases.into_iter().enumerate() {
            let phase = phase.checked(&phases).map_err(|error| error.about(format!("phases[{place}]")))?;
            phases.push(phase);
        }
        let participants = if written.participants.is_empty() {
            DEFAULT_ROSTER.map(String::from).to_vec()
        } else {
            settings::names(&written.participants)
        };
        Ok(Self {
            description: text::one_line(&written.description, 200),
            participants,
            status_key: written.status_key,
            status_open: written.status_open.unwrap_or_else(|| OPEN.to_owned()),
            phases,
            skeleton: text::clean(&source[front.end..]),
        })
    }

    pub fn phase(&self, name: &str) -> Option<&Phase> {
        self.phases.iter().find(|phase| phase.name == name)
    }

    pub fn phases_after<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a Phase> + use<'a> {
        let place = self.phases.iter().position(|phase| phase.name == name);
        self.phases.iter().skip(place.map_or(usize::MAX, |place| place + 1))
    }

    /// The statuses that only a vote can bring about.
    pub fn earned_statuses(&self) -> impl Iterator<Item = &str> {
        self.phases.iter().filter_map(|phase| phase.promote_to.as_deref())
    }
}

impl WrittenPhase {
    fn checked(self, earlier: &[Phase]) -> Result<Phase> {
        let word = |key: &str, value: &str| match text::one_line(value, 60).to_lowercase() {
            word if !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "-_ ".contains(c)) => {
                Ok(word)
            }
            word => Err(Error::new(format!(
                "`{key}` cannot be `{word}`: use letters, digits, spaces, `-` and `_`"
            ))),
        };
        let name = word("name", &self.name)?;
        if earlier.iter().any(|phase| phase.name == name) {
            return Err(Error::new(format!("`name` repeats `{name}`: give each phase its own")));
        }
        let promote_to = self.promote_to.map(|status| word("promote_to", &status)).transpose()?;
        let voting = self.voting.map_or(promote_to.is_some() || self.threshold.is_some(), |voting| voting.0);
        if promote_to.is_some() && !voting {
            return Err(Error::new("`promote_to` needs `voting: true`: only a vote changes the status"));
        }
        Ok(Phase {
            name,
            goal: text::clean(&self.goal.unwrap_or_default()),
            instructions: text::clean(&self.instructions.unwrap_or_default()),
            voting,
            grounds: voting && self.grounds.is_none_or(|grounds| grounds.0),
            threshold: self.threshold.map(|threshold| threshold.parse()).transpose()?.unwrap_or_default(),
            human_required: self.human_required.is_none_or(|required| required.0),
            promote_to,
        })
    }
}
