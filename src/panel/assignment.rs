//! One call for something other than a reply, such as a summary or a revision.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::brief::Briefing;
use super::setup::Panel;
use crate::document::Entry;
use crate::error::Result;
use crate::store::Discussion;

pub struct Assignment<'a> {
    /// The participant who does it.
    pub name: &'a str,
    pub task: &'a str,
    pub schema: Value,
}

/// An assignment's result, as the journal keeps it.
#[derive(Serialize, Deserialize)]
pub struct Done<T> {
    /// An empty entry by whoever did it.
    pub entry: Entry,
    pub result: T,
    pub notes: Vec<String>,
}

impl Panel<'_> {
    /// A model whose answer `read` refuses is asked once more.
    pub fn assign<T>(
        &self,
        discussion: &Discussion,
        Assignment { name, task, schema }: Assignment<'_>,
        read: impl Fn(&str) -> Result<T>,
    ) -> Result<Done<T>> {
        let briefing = Briefing::new(self, discussion)?;
        let panelist = self.panelist(name, &discussion.document.settings.participants)?;
        let input = briefing.for_assignment(&panelist, task, schema)?;
        self.check_callable(&[&panelist])?;
        self.announce(&[&panelist]);
        let answer = self.wait_for(self.ask(&panelist, &input, read))?;
        self.announce_answer(&panelist, if answer.is_ok() { "done" } else { "failed" });
        let answer = answer.map_err(|error| error.about(format!("@{name}")))?;
        let entry = answer.entry(name, briefing.state.phase_name(), briefing.state.log.revision);
        Ok(Done { entry, result: answer.value, notes: briefing.notes() })
    }
}
