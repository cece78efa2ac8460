//! What the editor is asked to meet.

use crate::catalog::aliases::alias;
use crate::document::Vote;
use crate::error::{Error, Result};
use crate::rules::concerns::{Problem, Raised};
use crate::rules::{Standing, State};
use crate::text::one_line;

/// An open problem, or a vote against whose author has raised none.
pub struct Objection {
    pub id: String,
    pub text: String,
}

/// The named concerns' problems. With none named: all that is open, but for what a person disputes.
pub fn objections(state: &State<'_>, ids: &[String]) -> Result<Vec<Objection>> {
    let problems = state.concerns.open_problems();
    let of = |problem: &Problem<'_, '_>| Objection {
        id: problem.lead.id.clone(),
        text: problem.lead.text.clone(),
    };
    if !ids.is_empty() {
        let named: Vec<&Raised<'_>> =
            ids.iter().map(|id| Ok(state.concerns.open_group(id)?[0])).collect::<Result<_>>()?;
        let is_named = |problem: &&Problem<'_, '_>| {
            problem.concerns.iter().any(|concern| named.iter().any(|named| named.id == concern.id))
        };
        return Ok(problems.iter().filter(is_named).map(of).collect());
    }
    let has_concern = |vote: &Standing<'_>| {
        state.concerns.open().any(|concern| concern.entry.author.voter() == vote.entry.author.voter())
    };
    let standings = state.standings();
    let against =
        standings.iter().filter(|vote| vote.counts() && vote.vote != Vote::Ready && !has_concern(vote));
    let against = against.map(|vote| Objection {
        id: alias(&vote.entry.author.name).to_owned(),
        text: one_line(&vote.entry.body, 1000),
    });
    Ok(problems.iter().filter(|problem| !problem.is_disputed()).map(of).chain(against).collect())
}

/// Why [`objections`] found none.
pub fn nothing_to_revise(state: &State<'_>) -> Error {
    match state.concerns.open_problems().first() {
        Some(disputed) => {
            Error::new("a person has the last word on each open concern, so none is revised unasked")
                .hint(format!("Name those to meet, as in `git discuss revise {}`.", disputed.lead.id))
        }
        None => {
            Error::new("no concern is open and nobody has asked for changes, so there is nothing to revise")
                .hint("Say what to change with -m GUIDANCE.")
        }
    }
}
